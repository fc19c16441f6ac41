import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 optimises a function after a few calls, and again for each branch that it had not yet seen taken. Every
 * thread does so, which cost a large check a sixth of its time. Later releases of Node wait longer by themselves.
 */
export function tuneCompiler(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=500000 --no-parallel-scavenge');
}

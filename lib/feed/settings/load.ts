import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { messageOf, UserError } from '../errors.js';
import { resolveSettings } from './resolve.js';
import type { Settings } from './schema.js';

/** Reads a settings file and lays `overrides` on top. The file's `entities` path is relative to the file. */
export function loadSettings(path: string, overrides?: unknown): Settings {
  let written: { entities?: unknown } | null;
  try {
    written = parse(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new UserError(`Cannot read the settings in ${path}: ${messageOf(error)}`);
  }
  const entities = typeof written?.entities === 'string' ? resolve(dirname(path), written.entities) : undefined;
  return resolveSettings(written, { entities }, overrides);
}

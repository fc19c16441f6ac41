// `npm start` runs the demo, and `npm start -- PATH` checks the user's files.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const given = process.argv.slice(2);
const command = [resolve('dist/feedwatch.js'), ...(given.length > 0 ? ['check', ...given] : ['demo'])];
// npm moves to the project's root, but paths are meant from where the user typed them.
const { status } = spawnSync(process.execPath, command, { stdio: 'inherit', cwd: process.env.INIT_CWD });
process.exitCode = status ?? 2;

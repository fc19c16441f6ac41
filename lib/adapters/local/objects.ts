import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { writeFileSync } from 'atomically';
import type { Objects } from '../../runtime/ports.js';

/** Result files in a folder. A reader sees each whole or not at all. */
export const folderObjects = (root: string): Objects => ({
  put: async (key, body) => writeFileSync(join(root, key), body),
  get: async (key) => (existsSync(join(root, key)) ? readFileSync(join(root, key)) : undefined),
  async list(folder, from, to) {
    if (!existsSync(join(root, folder))) return [];
    const names = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
    const keys = names.map((name) => folder + name.replaceAll(sep, '/'));
    // This passes over folders, and over files that are being written.
    return keys.filter((key) => /\.\w+$/.test(key) && key > from && key <= to).sort();
  },
  link: (folder) => resolve(root, folder),
});

/** For a driver whose results go elsewhere. */
export const noObjects: Objects = {
  put: async () => {},
  get: async () => undefined,
  list: async () => [],
  link: () => undefined,
};

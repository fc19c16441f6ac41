import type { Objects } from '../../runtime/ports.js';

export function memoryObjects(bodies = new Map<string, string | Uint8Array>()): Objects {
  return {
    put: async (key, body) => void bodies.set(key, body),
    async get(key) {
      const body = bodies.get(key);
      return body === undefined ? undefined : Buffer.from(body);
    },
    list: async (folder, from, to) =>
      [...bodies.keys()].filter((key) => key.startsWith(folder) && key > from && key <= to).sort(),
    link: () => undefined,
  };
}

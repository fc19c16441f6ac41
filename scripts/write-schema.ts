// Writes the JSON Schema of the settings, for editors. usage: npm run schema
import { writeFileSync } from 'node:fs';
import { settingsJsonSchema } from '../lib/feed/settings/json-schema.js';

const path = new URL('../feedwatch.schema.json', import.meta.url);
writeFileSync(path, `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`);

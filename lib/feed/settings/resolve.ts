import { UserError } from '../errors.js';
import { MINUTE_BARS } from './presets.js';
import { brokenReferences } from './references.js';
import { type Settings, settingsSchema } from './schema.js';

type Layer = Record<string, unknown>;

const isLayer = (value: unknown): value is Layer => typeof value === 'object' && !!value && !Array.isArray(value);

/** Maps merge key by key, and rules add up; anything else is replaced. An empty key leaves what is under it. */
function merge(under: Layer, over: Layer): Layer {
  const merged = new Map(Object.entries(under));
  for (const [key, given] of Object.entries(over)) {
    if (given === undefined || given === null) continue;
    const old = merged.get(key);
    const value = key === 'calendar' && typeof given === 'string' ? { name: given } : given;
    if (isLayer(value)) merged.set(key, merge(isLayer(old) ? old : {}, value));
    else merged.set(key, key === 'rules' && Array.isArray(old) && Array.isArray(value) ? [...old, ...value] : value);
  }
  return Object.fromEntries(merged);
}

/** Lays settings over their preset, later layers over earlier ones, and validates the whole. */
export function resolveSettings(...layers: unknown[]): Settings {
  const given = layers.filter((layer) => layer !== undefined && layer !== null);
  if (!given.every(isLayer)) throw new UserError('Settings are a map of keys to values, such as `calendar: nyse`.');
  const own = given.reduce(merge, {});
  const preset = own.preset ?? (own.fields ? 'none' : 'minute-bars');
  const parsed = settingsSchema.safeParse({ ...merge(preset === 'minute-bars' ? MINUTE_BARS : {}, own), preset });
  const problems = parsed.success
    ? brokenReferences(parsed.data)
    : parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`);
  if (parsed.success && problems.length === 0) return parsed.data;
  throw new UserError(`The settings are not valid:\n${problems.map((problem) => `  ${problem}`).join('\n')}`);
}

import { UserError } from '../errors.js';
import { mistakesIn, wording } from './mistakes.js';
import { MINUTE_BARS } from './presets.js';
import { brokenReferences } from './references.js';
import { type Settings, settingsSchema } from './schema.js';

type Layer = Record<string, unknown>;

const isLayer = (value: unknown): value is Layer => typeof value === 'object' && !!value && !Array.isArray(value);

const nameOf = (rule: unknown): unknown => (isLayer(rule) ? rule.name : undefined);

/** Rules add up, and one takes the place of an earlier layer's rule of its name. */
const addRules = (under: unknown[], over: unknown[]): unknown[] => [
  ...under.filter((rule) => !over.some((other) => nameOf(other) === nameOf(rule))),
  ...over,
];

/** Maps merge key by key; anything else is replaced. An empty key leaves what is under it. */
function merge(under: Layer, over: Layer, parent?: string): Layer {
  const merged = new Map(Object.entries(under));
  for (const [key, given] of Object.entries(over)) {
    // A field needs no more than its name.
    let value = parent === 'fields' ? (given ?? {}) : given;
    if (value === undefined || value === null) continue;
    if (!parent && key === 'calendar' && typeof value === 'string') value = { name: value };
    const old = merged.get(key);
    if (isLayer(value)) {
      // A series has one definition, so it is replaced whole.
      const kept = isLayer(old) && parent !== 'series' ? old : {};
      merged.set(key, merge(kept, value, parent ? `${parent}.${key}` : key));
    } else
      merged.set(key, key === 'rules' && Array.isArray(old) && Array.isArray(value) ? addRules(old, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Fills in what one setting implies for another. */
function complete(settings: Settings, written: Layer): Settings {
  const compared = settings.rules.flatMap((rule) => ('reference' in rule ? [[rule.field, rule.reference]] : []));
  const reference = {
    ...settings.reference,
    fields: { ...settings.reference.fields, ...Object.fromEntries(compared) },
  };
  for (const [name, field] of Object.entries(settings.fields)) {
    // Baselines by group take the place of the one that would mix the groups.
    if (field.groupBy && !(written.fields as Record<string, Layer>)[name].behaves) field.behaves = 'other';
  }
  return { ...settings, reference };
}

/** A rule is easier to find by its name than by its place, which the preset's rules shift. */
const withRuleName = (problem: string, all: unknown, own: unknown): string =>
  problem.replace(/^rules\[(\d+)\]/, (_, index) => {
    const rule = (all as unknown[])[index];
    const name = nameOf(rule);
    return typeof name === 'string' && name ? `rules.${name}` : `rules[${(own as unknown[]).indexOf(rule)}]`;
  });

function refuse(problems: string[]): never {
  throw new UserError(`The settings are not valid:\n${problems.map((problem) => `  ${problem}`).join('\n')}`);
}

/** Lays settings over their preset, later layers over earlier ones, and validates the whole. */
export function resolveSettings(...layers: unknown[]): Settings {
  const given = layers.filter((layer) => layer !== undefined && layer !== null);
  if (!given.every(isLayer)) throw new UserError('Settings are a map of keys to values, such as `calendar: nyse`.');
  const own = given.reduce((under, over) => merge(under, over), {});
  const preset = own.preset ?? (own.fields ? 'none' : 'minute-bars');
  const written: Layer = { ...merge(preset === 'none' ? {} : MINUTE_BARS, own), preset };
  const parsed = settingsSchema.safeParse(written, { error: wording, reportInput: true });
  if (!parsed.success)
    refuse(mistakesIn(parsed.error.issues).map((problem) => withRuleName(problem, written.rules, own.rules)));
  const problems = brokenReferences(parsed.data);
  if (problems.length > 0) refuse(problems);
  return complete(parsed.data, written);
}

/** Settings that an earlier release completed, with the defaults of those that it did not have. */
export const withDefaults = (stored: Settings): Settings => ({
  ...settingsSchema.pick({ destinations: true, keepSessions: true }).parse({}),
  ...stored,
});

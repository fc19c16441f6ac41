import { ALWAYS_ON, builtInChecks } from './check-names.js';
import { Names } from './expression/names.js';
import { ExpressionError } from './expression/term.js';
import { type Attempt, need, tryRule } from './rule-mistakes.js';
import type { Settings } from './schema.js';
import { notAmong } from './suggest.js';

/** The settings that are well formed but do not fit the others, each as `key: what to do`. */
export function brokenReferences(settings: Settings): string[] {
  const { fields, series, rules } = settings;
  const names = new Names(settings);
  const problems: string[] = [];
  const attempt: Attempt = (key, test) => {
    try {
      test();
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      problems.push(`${key}: ${error.message}`);
    }
  };
  const among = (key: string, name: string, known: string[]) => {
    if (!known.includes(name)) problems.push(`${key}: ${notAmong(name, known)}`);
  };

  const numeric = Object.keys(fields).filter((name) => fields[name].type !== 'category');
  const leaders = numeric.filter((name) => fields[name].behaves === 'level' && !fields[name].follows);
  for (const [name, { type, follows, groupBy, min, above, max }] of Object.entries(fields)) {
    if (follows) among(`fields.${name}.follows`, follows, leaders);
    attempt(`fields.${name}`, () => {
      const isPlain = [min, above, max, groupBy].every((given) => given === undefined);
      need(type !== 'category' || isPlain, 'a category holds text: leave out `min`, `above`, `max` and `groupBy`');
      const most = max ?? Infinity;
      need((min ?? -Infinity) <= most && (above ?? -Infinity) < most, 'no value is valid: raise `max`');
    });
    attempt(`fields.${name}.groupBy`, () =>
      need(!groupBy || names.field(groupBy).type === 'text', `give ${groupBy} \`type: category\``),
    );
  }
  for (const name of Object.keys(series)) {
    attempt(`series.${name}`, () => {
      need(!Object.hasOwn(fields, name), 'a field has this name: choose another');
      names.term(name);
    });
  }

  const builtIn = builtInChecks(settings);
  const ruleNames = rules.map(({ name }) => name);
  for (const [index, rule] of rules.entries()) {
    const inRule: Attempt = (key, test) => attempt(`rules.${rule.name}.${key}`, test);
    inRule('name', () => {
      need(![...builtIn, ...ALWAYS_ON].includes(rule.name), 'a built-in check has this name: choose another');
      need(ruleNames.indexOf(rule.name) === index, 'another rule has this name: choose another');
    });
    tryRule(rule, names, settings, inRule);
  }
  for (const name of settings.disable) {
    if (!ALWAYS_ON.includes(name)) among('disable', name, [...ruleNames, ...builtIn]);
    else problems.push(`disable: ${name} accounts for data that was not checked, so it stays on: remove it`);
  }

  for (const name of Object.keys(settings.reference.fields)) among('reference.fields', name, numeric);
  for (const name of Object.keys(settings.tr.series)) among('tr.series', name, [...numeric, ...Object.keys(series)]);
  for (const [index, { field }] of settings.groups.entries()) among(`groups[${index}].field`, field, numeric);
  return problems;
}

import type { Settings } from './schema.js';

/** The settings that name a field which does not exist or cannot serve, each as `key: what to do`. */
export function brokenReferences(settings: Settings): string[] {
  const { fields } = settings;
  const numeric = Object.keys(fields).filter((name) => fields[name].type !== 'category');
  const problems: string[] = [];
  const need = (key: string, name: string, among: string[]) => {
    if (!among.includes(name)) problems.push(`${key}: "${name}" is not one of ${among.join(', ') || 'the fields'}`);
  };

  const leaders = numeric.filter((name) => fields[name].behaves === 'level' && !fields[name].follows);
  for (const [name, { follows }] of Object.entries(fields)) {
    if (follows) need(`fields.${name}.follows`, follows, leaders);
  }
  for (const [name, series] of Object.entries(settings.series)) {
    const sources = 'difference' in series ? series.difference : 'change' in series ? [series.change] : [];
    for (const source of sources) need(`series.${name}`, source, numeric);
  }
  for (const [index, rule] of settings.rules.entries()) {
    const key = `rules.${index} (${rule.name})`;
    if ('between' in rule)
      for (const name of [rule.field, ...rule.between]) if (typeof name === 'string') need(key, name, numeric);
    if ('implies' in rule) for (const name of [rule.field, rule.implies]) need(key, name, Object.keys(fields));
  }
  for (const name of Object.keys(settings.reference.fields)) need('reference.fields', name, numeric);
  for (const name of Object.keys(settings.tr.series)) {
    need('tr.series', name, [...numeric, ...Object.keys(settings.series)]);
  }
  for (const [index, { field }] of settings.groups.entries()) need(`groups.${index}.field`, field, numeric);
  return problems;
}

import type { InputSettings } from '../feed/settings/input.js';
import { resolveSettings } from '../feed/settings/resolve.js';
import { DAY, dateOf } from '../feed/time.js';
import { counted, withCommas } from '../feed/words.js';
import type { FileReport } from '../read/file-report.js';
import { FileSources } from '../read/sources.js';
import { most } from '../read/table.js';
import { type Columns, chooseColumns } from './columns.js';
import { type Setting, yamlOf } from './draft.js';
import { entityFromPaths } from './entities.js';
import { barEvidence, fieldSettings } from './fields.js';
import { barExceptions, learnedRules } from './rules.js';
import { Sample, unreadable } from './sample.js';
import { periodOf, scheduleOf } from './schedule.js';

/** What the user knows and a sample may not show. */
export interface Hints {
  readonly timezone?: string;
  readonly input?: object;
}

export interface Profile {
  /** Settings, each under a comment with its evidence. */
  readonly yaml: string;
  /** What the sample was, and what in it could not be read. */
  readonly remarks: readonly string[];
}

/** Settings that are enough to read the sample, with no constraints yet. */
function readingSettings(columns: Columns | undefined, input: InputSettings): object {
  if (!columns) return { preset: 'minute-bars', fields: { volume: { required: false } }, input };
  const fields = columns.fields.map(({ field, column, isCategory }) => [
    field,
    { column, type: isCategory ? 'category' : 'number', required: false },
  ]);
  const entity = columns.entity === undefined ? undefined : { column: columns.entity };
  return { fields: Object.fromEntries(fields), input: { time: columns.time, entity, ...input } };
}

function readingRemarks(reports: readonly FileReport[], accepted: number): string[] {
  const refused = reports.filter(({ refused }) => refused);
  // A question that one file leaves open would stop every check as well.
  const doubt = refused.find(({ isAmbiguous }) => isAmbiguous);
  if (doubt?.refused) throw unreadable(doubt.file, doubt.refused);
  const rejected = reports.reduce((sum, { rows }) => sum + rows, 0) - accepted;
  const [first] = reports.flatMap(({ rejections }) => rejections);
  return [
    ...refused
      .slice(0, 1)
      .map(({ file, refused: why }) => `Refused: ${counted(refused.length, 'file')}. In ${file}, ${why}.`),
    ...(first
      ? [`Rejected: ${counted(rejected, 'row')}. On line ${first.line} of ${first.file}, ${first.reason}.`]
      : []),
  ];
}

/** Learns a feed's settings from sample files. */
export async function profile(paths: string[], hints: Hints = {}, sources = new FileSources()): Promise<Profile> {
  const { input } = resolveSettings(hints);
  const given = new Set(Object.keys(hints.input ?? {}));
  const sample = new Sample(sources, await sources.list(paths));
  const surveys = await sample.survey(input);
  const isBars = most(surveys, ({ isBars }) => isBars);
  const alike = surveys.filter((survey) => survey.isBars === isBars);
  const columns = isBars ? undefined : chooseColumns(alike, input.entity === undefined);

  const reading = readingSettings(columns, input);
  let { evidence, reports } = await sample.read(reading);
  const { period, setting: periodSetting } = periodOf(evidence);
  // A daily feed's times are dates, which are read in a way of their own.
  if (period === DAY) ({ evidence, reports } = await sample.read({ ...reading, period: '1d' }));
  const read = reports.filter(({ rows, rejections }) => rows > rejections.length).map(({ file }) => file);
  const areInstants = await sample.hasInstants(read[0], { ...reading, period: periodSetting.value });
  const schedule = scheduleOf(evidence, { isBars, areInstants, period, timezone: hints.timezone });

  const learnedInput: Setting[] = [...schedule.input];
  if (columns) {
    const why = `It has ${counted(evidence.entities.size, 'value')}, and tells apart the rows of one time.`;
    const entity = { key: 'entity', value: { column: columns.entity }, why };
    learnedInput.unshift(
      { key: 'time', value: columns.time },
      columns.entity ? entity : entityFromPaths(read, evidence),
    );
  }
  const inputKeys = [
    ...learnedInput.filter(({ key = '' }) => !given.has(key)),
    ...Object.entries(hints.input ?? {}).map(([key, value]) => ({ key, value })),
  ];

  const { firstDay, lastDay } = schedule.hours;
  const files =
    reports.length < sample.files.length ? `the first ${counted(read.length, 'file')}` : counted(read.length, 'file');
  const entities = evidence.entities.size;
  const remarks = [
    `Learned from ${counted(evidence.rows, 'row')} in ${files}, from ${dateOf(firstDay)} to ${dateOf(lastDay)}` +
      (isBars ? `, of ${counted(entities, 'stock')}.` : '.'),
    ...readingRemarks(reports, evidence.rows),
    ...(columns?.remarks ?? []),
  ];
  const layouts = [...new Set(reports.flatMap(({ header }) => header ?? []))];
  const others = layouts.length > 1 ? `, and ${withCommas(layouts.length - 1)} more` : '';
  const assumptions = new Set(reports.flatMap(({ assumptions }) => (isBars ? assumptions : [])));
  const heading = [...remarks, `Layout: ${layouts[0]}${others}.`, ...assumptions];

  const settings: Setting[] = [
    ...(columns ? [] : [{ key: 'preset', value: 'minute-bars', why: barEvidence(evidence) }]),
    periodSetting,
    ...schedule.settings,
    { key: 'input', keys: inputKeys },
    ...(columns
      ? [{ key: 'fields', keys: fieldSettings(columns.fields, evidence) }, learnedRules(evidence)]
      : barExceptions(evidence)),
  ];
  return { yaml: yamlOf(heading, settings), remarks };
}

import type { InputSettings } from '../feed/settings/input.js';
import { counted } from '../feed/words.js';
import { entityInPath, folderOf, stemOf } from '../read/entity-path.js';
import { baseName } from '../read/non-data.js';
import type { Setting } from './draft.js';
import type { Evidence } from './evidence.js';

/** Whether no two entities have rows in the same stretch of time, as with january.csv and february.csv. */
function takeTurns({ entities }: Evidence): boolean {
  const spans = [...entities.values()].sort((a, b) => a.first - b.first);
  return spans.every((span, at) => at === 0 || span.first > spans[at - 1].last);
}

/** Where the entity is named, in a feed that has no column for it. */
export function entityFromPaths(
  files: readonly string[],
  evidence: Evidence,
): Setting & { value?: InputSettings['entity'] } {
  const names = [...evidence.entities.keys()];
  if (takeTurns(evidence)) {
    const why = 'No column names an entity, and no two files cover the same time, so the feed is one series.';
    return { key: 'entity', value: { name: names.length === 1 ? names[0] : 'all' }, why };
  }
  const why = (where: string) => `${counted(names.length, where)} cover the same times, so each is an entity.`;
  const isAlways = (nameOf: (path: string) => string | undefined) =>
    files.every((path) => nameOf(path) === entityInPath(path, [], false));
  if (isAlways((path) => stemOf(baseName(path))) && new Set(files.map(baseName)).size === files.length) {
    return { key: 'entity', value: 'file', why: why('file') };
  }
  return isAlways(folderOf) ? { key: 'entity', value: 'folder', why: why('folder') } : {};
}

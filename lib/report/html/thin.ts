import type { PageData } from './page-data.js';

const NOTE = 'Some detail was left out to keep the report small.';

const firstHalf = <T>(list: T[]): T[] => list.slice(0, Math.ceil(list.length / 2));

/** Half the detail, for a report that is within every limit on counts and still too large, as with very long paths. */
export function thinned(data: PageData): PageData {
  const detailed = new Set(firstHalf(data.entities.filter(({ daily, flags }) => daily || flags.length > 0)));
  return {
    ...data,
    entities: data.entities.map((entity) =>
      detailed.has(entity) ? entity : { ...entity, daily: undefined, reference: undefined, flags: [] },
    ),
    incidents: data.incidents.map((incident) => ({ ...incident, files: incident.files && firstHalf(incident.files) })),
    sketches: data.sketches.slice(Math.floor(data.sketches.length / 2)),
    omissions: [...new Set([...data.omissions, NOTE])],
  };
}

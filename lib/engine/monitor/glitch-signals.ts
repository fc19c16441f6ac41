import type { Feed } from '../../feed/feed.js';
import { median, pushTo } from '../../feed/lists.js';
import { counted, plural } from '../../feed/words.js';
import { gravePeriods } from '../adaptive/tuning.js';
import type { Violation } from '../findings.js';
import { isMoving, type Market } from './market.js';
import { fewestFeedWide, type Signal, severityOfShare } from './signal.js';
import { formatEntities } from './who.js';

/**
 * A jump that the market does not explain is feed-wide when `share` of the entities makes it. News can move part of a
 * feed by a little, so a jump under `slight` must reach `mostShare`.
 */
const JUMP = { share: 0.25, slight: 0.03, mostShare: 0.75 };
const JUMPS = ['bad-tick', 'level-shift', 'split'];
const REPEATS = ['duplicate', 'restated'];
/** These have their own say, from the uploads or at the close. */
const NO_SIGNAL = ['late', 'minimum-records'];

function groupOf({ check, score, severity, entity }: Violation): string | undefined {
  if (JUMPS.includes(check)) return 'jump';
  if (REPEATS.includes(check)) return 'duplicates';
  if (severity === 'info' || NO_SIGNAL.includes(check)) return undefined;
  if (severity) return `rule:${check}`;
  return score === undefined && (entity !== '' || check === 'unreadable') ? 'invalid' : undefined;
}

/** The signals in a period's glitches: splits, critical rules, and any breach that many entities share. */
export function glitchSignals(
  feed: Feed,
  glitches: readonly Violation[],
  live: number,
  markets: readonly Market[],
): Signal[] {
  const groups = new Map<string, Violation[]>();
  for (const glitch of glitches) {
    const group = groupOf(glitch);
    if (group) pushTo(groups, group, glitch);
  }
  return [...groups].flatMap(([group, members]): Signal[] => {
    const [{ time: since, file, check, severity, detail, field }] = members;
    const entities = [...new Set(members.map(({ entity }) => entity).filter(Boolean))];
    const affected = entities.length + members.filter(({ entity }) => !entity).length;
    const names = entities.length > 0 ? formatEntities(feed, entities) : 'the feed';
    const { record, entity } = feed.settings.words;
    const checks = [...new Set(members.map((glitch) => glitch.check))];
    const shared = {
      since,
      file,
      entities,
      checks,
      severity: severityOfShare(affected, live),
      calm: gravePeriods(feed),
    };
    if (group === 'jump') {
      const market = markets.find(({ time }) => time === since);
      const news = market !== undefined && isMoving(market) && members.every((glitch) => glitch.check !== 'split');
      const size = median(members.map(({ observed, expected }) => Math.abs(Number(observed) / Number(expected) - 1)));
      const share = size < JUMP.slight ? JUMP.mostShare : JUMP.share;
      if (news || affected < Math.max(3, share * live)) return members.flatMap((glitch) => splitSignal(feed, glitch));
      const cause =
        'No market moves this far at once: the source, the currency or the mapping of ids may have changed.';
      return [
        {
          ...shared,
          kind: 'jump',
          summary: `${names} jumped together`,
          cause,
          observed: detail,
          expected: 'ordinary moves',
        },
      ];
    }
    const wide = affected >= fewestFeedWide(live);
    if (!wide && severity !== 'critical') return [];
    const counts = { observed: `${counted(members.length, 'breach')} in one period`, expected: 'none' };
    if (group === 'duplicates') {
      const cause = `The same ${entity} and time came more than once: a file may have been sent twice.`;
      return [
        {
          ...shared,
          ...counts,
          kind: group,
          severity: 'warning',
          summary: `Repeated ${plural(record)} from ${names}`,
          cause,
        },
      ];
    }
    const cause = `The first is ${[check, field && `in ${field}`].filter(Boolean).join(' ')}${detail ? `: ${detail}` : ''}.`;
    if (!severity)
      return [{ ...shared, ...counts, kind: group, summary: `Invalid ${plural(record)} from ${names}`, cause }];
    const summary = `Rule ${check} is broken by ${names}`;
    return [{ ...shared, ...counts, kind: 'rule', key: check, severity, isolated: !wide, summary, cause }];
  });
}

function splitSignal(feed: Feed, { check, entity, time, detail, observed, expected, file }: Violation): Signal[] {
  if (check !== 'split') return [];
  return [
    {
      kind: 'split',
      key: entity,
      severity: 'warning',
      since: time,
      momentary: true,
      isolated: true,
      summary: `${feed.nameOf(entity)}: ${detail}`,
      cause: 'A probable split. Values before and after it are not comparable unless they are adjusted.',
      entities: [entity],
      observed: String(observed),
      expected: `about ${expected}`,
      file,
    },
  ];
}

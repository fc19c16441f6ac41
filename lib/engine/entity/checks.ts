import type { Feed } from '../../feed/feed.js';
import { adaptiveChecks, silenceCheck } from '../adaptive/detector.js';
import { categoryChecks } from '../categories/checks.js';
import { Summariser } from '../distances/summariser.js';
import { FitCheck } from '../paper/fit.js';
import { TrCheck } from '../paper/tr.js';
import { CellRules } from '../rules/cells.js';
import { ColumnCheck } from '../rules/columns.js';
import { GroupCarrier } from '../rules/groups.js';
import { MinimumRecords } from '../rules/minimum-records.js';
import { ruleChecks } from '../rules/user-rules.js';
import type { Check } from './check.js';
import { Sequence } from './sequence.js';

function detectorChecks(feed: Feed): Check[] {
  const { detector } = feed.settings;
  if (detector === 'adaptive') return adaptiveChecks(feed);
  // The paper's detectors see a gap by its lag. The monitor still needs to know who is silent.
  return [silenceCheck(feed, { flags: false }), detector === 'fit' ? new FitCheck(feed) : new TrCheck(feed)];
}

/** The feed's checks, in the order in which they run. */
export function checksFor(feed: Feed): Check[] {
  const { minimumRecords, groups } = feed.settings;
  const rules = ruleChecks(feed);
  return [
    new CellRules(feed),
    new ColumnCheck(),
    ...rules.early,
    new Sequence(feed),
    ...rules.late,
    ...(Object.keys(minimumRecords).length > 0 ? [new MinimumRecords(feed)] : []),
    ...detectorChecks(feed),
    ...categoryChecks(feed),
    ...(feed.settings.distortion.measure === 'glitches' ? [] : [new Summariser(feed)]),
    ...(groups.length > 0 ? [new GroupCarrier(feed)] : []),
  ];
}

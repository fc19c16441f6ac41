import type { Window } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import { dateOf, SECOND } from '../feed/time.js';
import { incidentJson } from '../report/tables.js';
import { isUnfinished } from '../runtime/overrides.js';
import { readStatus } from '../runtime/status.js';
import { onRunningFeed, type RunningFeedOptions } from './running-feed.js';
import { type FullStatus, statusText } from './status-text.js';

function statusJson(feed: Feed, status: FullStatus) {
  const { sealedTo, learnedThrough, totals, deadLetters = [], destinations, entities, overrides, now = 0 } = status;
  const windows = (all: Window[]) =>
    all
      .filter((window) => isUnfinished(window, now, sealedTo))
      .map((window) => ({ ...window, from: feed.zone.format(window.from), to: feed.zone.format(window.to) }));
  return {
    feed: feed.settings.name,
    shadow: feed.settings.deploy.shadow,
    sealedTo: sealedTo === undefined ? null : feed.zone.format(sealedTo),
    lagSeconds: Math.round(status.lag / SECOND),
    learnedThrough: learnedThrough === undefined ? null : dateOf(learnedThrough),
    totals,
    deadLetters,
    destinations,
    openIncidents: status.openIncidents.map((incident) => incidentJson(feed, incident)),
    muted: windows(overrides.muted),
    expected: windows(overrides.expected),
    entities,
  };
}

export const status = (options: RunningFeedOptions & { json?: boolean }): Promise<void> =>
  onRunningFeed(options, async (runtime, deployment) => {
    const full = { deadLetters: await deployment?.countDeadLetters(), ...(await readStatus(runtime)) };
    console.log(
      options.json ? JSON.stringify(statusJson(runtime.feed, full), null, 2) : statusText(runtime.feed, full),
    );
  });

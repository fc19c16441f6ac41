import type { Window } from '../engine/findings.js';
import type { Feed } from '../feed/feed.js';
import { dateOf, SECOND } from '../feed/time.js';
import { depthOf } from '../pipeline/operate/dead-letters.js';
import { readStatus } from '../pipeline/status.js';
import { incidentJson } from '../report/tables.js';
import { type DeployedOptions, onDeployment } from './deployed.js';
import { type FullStatus, statusText } from './status-text.js';

function statusJson(feed: Feed, status: FullStatus) {
  const { sealedTo, learnedThrough, totals, deadLetters, entities, overrides, now = 0 } = status;
  const windows = (all: Window[]) =>
    all
      .filter(({ to }) => to > now)
      .map((window) => ({ ...window, from: feed.zone.format(window.from), to: feed.zone.format(window.to) }));
  return {
    feed: feed.settings.name,
    shadow: feed.settings.deploy.shadow,
    sealedTo: sealedTo === undefined ? null : feed.zone.format(sealedTo),
    lagSeconds: Math.round(status.lag / SECOND),
    learnedThrough: learnedThrough === undefined ? null : dateOf(learnedThrough),
    totals,
    deadLetters,
    openIncidents: status.openIncidents.map((incident) => incidentJson(feed, incident)),
    muted: windows(overrides.muted),
    expected: windows(overrides.expected),
    entities,
  };
}

export const status = (options: DeployedOptions & { json?: boolean }): Promise<void> =>
  onDeployment(options, async ({ cloud, deadLetters }) => {
    const depths = deadLetters.map(async ({ name, from }) => ({ name, count: await depthOf(cloud.sqs, from) }));
    const full = { deadLetters: await Promise.all(depths), ...(await readStatus(cloud)) };
    console.log(options.json ? JSON.stringify(statusJson(cloud.feed, full), null, 2) : statusText(cloud.feed, full));
  });

import { CAUSE_NAMES } from '../engine/diagnose/causes.js';
import type { Alert } from '../engine/findings.js';
import { isAtLeast } from '../engine/findings.js';
import { UserError } from '../feed/errors.js';
import type { Feed } from '../feed/feed.js';
import type { DestinationSettings, RouteSettings } from '../feed/settings/destinations.js';
import { notAmong } from '../feed/settings/suggest.js';
import { pagerduty } from './pagerduty.js';
import type { Service } from './service.js';
import { slack } from './slack.js';
import { teams } from './teams.js';
import { webhook } from './webhook.js';

const SERVICES = new Map<string, Service>(Object.entries({ slack, teams, pagerduty, webhook }));

export interface Destination extends DestinationSettings {
  name: string;
  service: Service;
}

/** A route that could never match would lose alerts without a word. */
function routeMistakes({ table }: Pick<Feed, 'table'>, { causes = [], attributes = {} }: RouteSettings): string[] {
  const mistakes = causes.flatMap((cause) =>
    CAUSE_NAMES.some((known) => known === cause) ? [] : `causes: ${notAmong(cause, CAUSE_NAMES)}`,
  );
  for (const [name, wanted] of Object.entries(attributes)) {
    const values = [
      ...new Set(table.flatMap((row) => (Object.hasOwn(row.attributes, name) ? row.attributes[name] : []))),
    ];
    if (values.length === 0) mistakes.push(`attributes: the entity table has no column "${name}"`);
    else
      for (const value of [wanted].flat())
        if (!values.includes(value)) mistakes.push(`attributes.${name}: ${notAmong(value, values)}`);
  }
  return mistakes;
}

/** The destinations in a feed's settings. With `deployed`, `deploy.slack` is one more. */
export function destinationsOf(feed: Pick<Feed, 'settings' | 'table'>, deployed = false): Destination[] {
  const { destinations, deploy } = feed.settings;
  const all = Object.entries(destinations);
  if (deployed && deploy.slack) {
    const { secretName: secret, secretKeyArn: keyArn, minimumSeverity } = deploy.slack;
    all.push(['deploy.slack', { type: 'slack', url: { secret, keyArn }, routes: [{ minimumSeverity }] }]);
  }
  return all.map(([name, settings]) => {
    const refuse = (problem: string) => new UserError(`The settings are not valid:\n  destinations.${name}.${problem}`);
    const service = SERVICES.get(settings.type);
    if (!service) throw refuse(`type: ${notAmong(settings.type, [...SERVICES.keys()])}`);
    for (const [part, needed] of [
      ['url', !service.url],
      ['key', service.needsKey],
    ] as const) {
      if (needed && !settings[part]) throw refuse(`${part}: it is missing: write { env: NAME } or { secret: NAME }`);
      if (deployed && settings[part] && !settings[part].secret)
        throw refuse(`${part}: a stack reads it from Secrets Manager: add \`secret: NAME\``);
    }
    const [mistake] = (settings.routes ?? []).flatMap((route) => routeMistakes(feed, route));
    if (mistake) throw refuse(`routes.${mistake}`);
    return { ...settings, name, service };
  });
}

function matches(feed: Feed, { minimumSeverity, causes, attributes }: RouteSettings, alert: Alert): boolean {
  if (!isAtLeast(alert.severity, minimumSeverity)) return false;
  if (alert.phase === 'digest') return !causes && !attributes;
  const { kind, cause, entities } = alert.incident;
  // A test is to reach every team, and a broken monitor hides every cause.
  if (kind === 'test' || kind === 'monitor') return true;
  const fits = (entity: string) =>
    Object.entries(attributes ?? {}).every(([name, wanted]) =>
      [wanted].flat().some((value) => value === feed.rowOf(entity)?.attributes[name]),
    );
  // An incident that names no entity is about them all.
  return (!causes || causes.includes(cause)) && (entities.length === 0 || entities.some(fits));
}

export const isRouted = (feed: Feed, { service, routes }: Destination, alert: Alert): boolean =>
  !(service.incidentsOnly && alert.phase === 'digest') &&
  (routes?.some((route) => matches(feed, route, alert)) ?? true);

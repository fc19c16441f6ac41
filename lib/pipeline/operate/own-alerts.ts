// Alerts that are about the monitor, not about the feed.
import type { CloudWatchAlarmEvent } from 'aws-lambda';
import type { Alert, Incident, Severity } from '../../engine/findings.js';

type Gist = Pick<Incident, 'id' | 'kind' | 'severity' | 'started' | 'summary' | 'explanation' | 'observed' | 'file'>;

function alertOf(gist: Gist, resolved?: number): Alert {
  const { id, severity, started } = gist;
  const incident: Incident = { ...gist, cause: 'unknown', detected: started, alerted: true, entities: [] };
  return resolved === undefined
    ? { id: `${id}-opened`, phase: 'opened', time: started, severity, incident }
    : {
        id: `${id}-resolved`,
        phase: 'resolved',
        time: resolved,
        severity,
        incident: { ...incident, resolved, resolution: 'recovered' },
      };
}

/** The alert or the all-clear for a change in one of the stack's alarms. A new alarm's first OK is neither. */
export function alarmAlert({ alarmData }: CloudWatchAlarmEvent): Alert | undefined {
  const { alarmName, state, previousState, configuration } = alarmData;
  const raised = [state, previousState].find(({ value }) => value === 'ALARM');
  if (!raised) return undefined;
  const started = Date.parse(raised.timestamp);
  const [summary, runbook] = (configuration.description ?? alarmName).split('\n');
  return alertOf(
    {
      id: `${alarmName}-${started}`,
      kind: 'monitor',
      severity: 'critical',
      started,
      summary,
      explanation: 'A fault in the monitor, not in the feed.',
      observed: raised.reason,
      file: runbook,
    },
    raised === state ? undefined : Date.parse(state.timestamp),
  );
}

/** An alert and its all-clear, so that a pager is not left with an open incident. */
export function testAlerts(feed: string, severity: Severity, now: number): Alert[] {
  const gist = {
    id: `${feed}-test-${now}`,
    kind: 'test',
    severity,
    started: now,
    summary: 'This is a test. Nothing is wrong',
    explanation: 'Someone ran `feedwatch test-alert`.',
  };
  return [alertOf(gist), alertOf(gist, now)];
}

import type { CloudWatchAlarmEvent } from 'aws-lambda';
import type { Alert } from '../../engine/findings.js';
import { ownAlert } from '../../runtime/own-alerts.js';

/** The alert or the all-clear for a change in one of the stack's alarms. A new alarm's first OK is neither. */
export function alarmAlert({ alarmData }: CloudWatchAlarmEvent): Alert | undefined {
  const { alarmName, state, previousState, configuration } = alarmData;
  const raised = [state, previousState].find(({ value }) => value === 'ALARM');
  if (!raised) return undefined;
  const started = Date.parse(raised.timestamp);
  const [summary, runbook] = (configuration.description ?? alarmName).split('\n');
  return ownAlert(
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

import { expect, it } from 'vitest';
import { alarmAlert } from '../../lib/adapters/aws/alarm-alert.js';
import { alarmEvent } from './alarm-event.js';

it('turns an alarm into an alert and an all-clear of one incident', () => {
  const opened = alarmAlert(alarmEvent('OK', 'ALARM'));
  const resolved = alarmAlert(alarmEvent('ALARM', 'OK'));
  expect(opened).toMatchObject({
    phase: 'opened',
    severity: 'critical',
    time: Date.UTC(2024, 2, 4, 15, 0, 7, 123),
    incident: { summary: 'An upload has waited', file: 'feedwatch/docs/runbook.md#backlog' },
  });
  expect(resolved).toMatchObject({
    phase: 'resolved',
    time: Date.UTC(2024, 2, 4, 15, 20, 7),
    incident: { id: opened.incident.id },
  });
  expect(resolved.id).not.toBe(opened.id);
});

it("says nothing of a new alarm's first OK", () => {
  expect(alarmAlert(alarmEvent('INSUFFICIENT_DATA', 'OK'))).toBeUndefined();
});

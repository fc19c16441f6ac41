const RAISED = '2024-03-04T15:00:07.123+0000';
const stateOf = (value) => ({
  value,
  reason: `The alarm is in ${value}.`,
  timestamp: value === 'ALARM' ? RAISED : '2024-03-04T15:20:07.000+0000',
});

/** What CloudWatch sends to a Lambda action. */
export const alarmEvent = (before, after) => ({
  source: 'aws.cloudwatch',
  alarmData: {
    alarmName: 'feedwatch.us.backlog',
    previousState: stateOf(before),
    state: stateOf(after),
    configuration: { description: 'An upload has waited\nfeedwatch/docs/runbook.md#backlog' },
  },
});

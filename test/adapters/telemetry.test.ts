import { expect, it, vi } from 'vitest';
import { lambdaTelemetry } from '../../lib/adapters/aws/telemetry.js';

it('writes a metric under the one dimension that the alarms name', () => {
  const lines = [];
  const write = vi.spyOn(process.stdout, 'write').mockImplementation((line) => lines.push(line) > 0);
  const telemetry = lambdaTelemetry('bars');
  telemetry.measure({ lag: 3 });
  telemetry.measure({ records: 7, distortion: Number.NaN });
  write.mockRestore();
  const entries = lines.map((line) => JSON.parse(line));
  expect(entries).toMatchObject([
    { Feed: 'bars', SealLag: 3 },
    { Feed: 'bars', Records: 7 },
  ]);
  expect(entries.map(({ _aws }) => _aws.CloudWatchMetrics)).toMatchObject([
    [{ Namespace: 'feedwatch', Dimensions: [['Feed']], Metrics: [{ Name: 'SealLag' }] }],
    [{ Namespace: 'feedwatch', Dimensions: [['Feed']], Metrics: [{ Name: 'Records' }] }],
  ]);
});

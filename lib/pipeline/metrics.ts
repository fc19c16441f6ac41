import type { Cloud } from './cloud.js';
import { METRIC_DIMENSION, METRIC_NAMESPACE, METRICS } from './contract.js';

export type Measurements = Partial<Record<keyof typeof METRICS, number>>;

/** Writes metrics as one log line in CloudWatch's embedded format. */
export function measure({ feed, log, now }: Cloud, measurements: Measurements): void {
  const values = Object.entries(measurements).map(([key, value]) => [METRICS[key as keyof typeof METRICS], value]);
  const Metrics = values.map(([Name]) => ({ Name }));
  log({
    _aws: {
      Timestamp: now(),
      CloudWatchMetrics: [{ Namespace: METRIC_NAMESPACE, Dimensions: [[METRIC_DIMENSION]], Metrics }],
    },
    [METRIC_DIMENSION]: feed.settings.name,
    ...Object.fromEntries(values),
  });
}

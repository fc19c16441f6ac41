import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { Measurements, Telemetry } from '../../runtime/ports.js';
import { METRIC_DIMENSION, METRIC_NAMESPACE, METRICS } from './contract.js';

/** Logs as JSON, and metrics as log lines in CloudWatch's embedded format. */
export function lambdaTelemetry(feed: string): Telemetry {
  const logger = new Logger({ serviceName: feed });
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE });
  // Powertools adds a dimension for the service, which the alarms do not name.
  metrics.clearDefaultDimensions();
  metrics.setDefaultDimensions({ [METRIC_DIMENSION]: feed });
  return {
    warn: (message, details = {}) => logger.warn(message, details),
    measure(measurements) {
      for (const [key, value] of Object.entries(measurements))
        if (Number.isFinite(value)) metrics.addMetric(METRICS[key as keyof Measurements], MetricUnit.NoUnit, value);
      if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
    },
  };
}

import { Duration } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { Alarms } from './alarms.js';
import { Handler, ONE_CORE } from './handler.js';
import type { Site } from './site.js';
import type { Storage } from './storage.js';
import { WatchedBucket } from './watched-bucket.js';
import { WorkQueue } from './work-queue.js';

/** From an upload to records in the table's inbox. */
export class Ingestion extends Construct {
  readonly handler: Handler;
  readonly work: WorkQueue;
  readonly watched: WatchedBucket;

  constructor(scope: Construct, id: string, site: Site, { storage, alarms }: { storage: Storage; alarms: Alarms }) {
    super(scope, id);
    const handler = new Handler(this, 'Ingest', site, {
      bundle: 'ingest',
      description: 'reads uploaded files into the inbox',
      megabytes: ONE_CORE,
      seconds: 60,
    });
    this.handler = handler;
    this.work = new WorkQueue(this, 'Uploads', site, { handler, batchSize: 500, windowSeconds: 5, maxConcurrency: 20 });
    this.watched = new WatchedBucket(this, 'Watched', site, this.work);

    handler.locate({ table: storage.table.tableName, watchedBucket: this.watched.bucket.bucketName });
    this.watched.allowReading(handler);
    storage.allowTable(handler, ['BatchGetItem', 'BatchWriteItem']);

    alarms.add(this, 'dead-letters', {
      summary: 'Uploads could not be ingested, and are waiting in the dead-letter queue',
      ...this.work.anyDeadLetters,
    });
    alarms.add(this, 'backlog', {
      summary: 'An upload has waited over 10 minutes to be ingested',
      // Longer than one retry takes.
      metric: this.work.queue.metricApproximateAgeOfOldestMessage({ period: Duration.minutes(1) }),
      above: 600,
    });
  }
}

import { memoryObjects } from '../../../lib/adapters/memory/objects.js';
import { MemoryStore } from '../../../lib/adapters/memory/store.js';
import { destinationsOf } from '../../../lib/notify/destinations.js';
import { ingest } from '../../../lib/runtime/ingest/ingest.js';
import { Random } from '../../../lib/simulate/random.js';
import { Stack } from './stack.js';

/** The real handlers over the memory adapters. Nothing in it waits for real, so a seed fixes every interleaving. */
export class MemoryStack extends Stack {
  /** What the feed's destinations have taken. */
  sent = [];
  private ids = 0;

  /** Starts as a copy of `from`, if that is given. */
  constructor(feed, from?) {
    super();
    // Small limits, so that values go into blobs and blobs into chunks.
    this.store = new MemoryStore(from?.store.items.values(), { inlineBytes: 2000, chunkBytes: 20_000 });
    this.objects = new Map(from?.objects);
    Object.assign(this, { time: from?.time ?? 0, ids: from?.ids ?? 0, generator: new Random(1) });
    this.deploy(feed);
  }

  /** A cold process. `wrap` may put faults between it and each port. */
  lambda(wrap = (ports) => ports) {
    const ports = wrap({
      store: this.store,
      results: memoryObjects(this.objects),
      notifier: {
        destinations: destinationsOf(this.feed),
        publish: async (json) => void this.published.push({ json }),
        send: async (_, message) => void this.sent.push(message),
      },
      scheduler: {
        startHourly: async () => void Object.assign(this, { started: true }),
        backlog: async () => this.queued,
      },
    });
    const clock = {
      now: () => this.time,
      sleep: async () => {},
      random: () => this.generator.uniform(),
      newId: () => `id${++this.ids}`,
    };
    return { ...ports, feed: this.feed, clock, telemetry: this.telemetry };
  }

  async put(key, body, uploaded = this.time) {
    const bytes = Buffer.from(body);
    return {
      delivery: [`upload${++this.ids}`, key, uploaded, ''],
      bytes: bytes.length,
      isReference: key.startsWith('reference/'),
      read: async () => ({ bytes }),
    };
  }

  async deliver(uploads, runtime = this.cloud) {
    return (await ingest(runtime, uploads)).failed;
  }
}

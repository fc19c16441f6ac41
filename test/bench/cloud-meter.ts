// Counts what AWS would bill for, from the calls that a handler makes.
const KB = 1024;

const sizeOf = (item) =>
  Object.entries(item).reduce(
    (bytes, [name, { S, B, N }]) =>
      bytes + name.length + (B?.length ?? (N ? 1 + Math.ceil(N.length / 2) : Buffer.byteLength(S))),
    0,
  );
const readUnits = (bytes) => Math.max(1, Math.ceil(bytes / (4 * KB)));
const only = (byTable) => Object.values(byTable ?? {})[0] ?? [];
const write = (item, bytes, factor = 1) => ({
  pk: item.pk.S,
  sk: item.sk.S,
  bytes,
  factor,
  expires: Number(item.expires?.N),
});

/** Every read is consistent, and one that finds nothing is billed too. */
function noteDynamo(usage, operation, input, output) {
  if (operation === 'Query') {
    usage.readUnits += readUnits(output.Items.reduce((bytes, item) => bytes + sizeOf(item), 0));
  } else if (operation === 'BatchGetItem') {
    const items = only(output.Responses);
    usage.readUnits += only(input.RequestItems).Keys.length - items.length;
    for (const item of items) usage.readUnits += readUnits(sizeOf(item));
  } else if (operation === 'BatchWriteItem') {
    for (const { PutRequest: put, DeleteRequest: remove } of only(input.RequestItems)) {
      usage.writes.push(put ? write(put.Item, sizeOf(put.Item)) : write(remove.Key, 0));
    }
  } else if (operation === 'TransactWriteItems') {
    const writes = input.TransactItems.map(({ Put }) => write(Put.Item, sizeOf(Put.Item), 2));
    usage.writes.push(...writes);
    usage.transactionItems = Math.max(usage.transactionItems, writes.length);
    usage.transactionBytes = Math.max(
      usage.transactionBytes,
      writes.reduce((bytes, one) => bytes + one.bytes, 0),
    );
  } else throw new Error(`${operation} is not metered.`);
}

export const noUsage = () => ({
  calls: {},
  readUnits: 0,
  writes: [],
  objects: [],
  logBytes: 0,
  transactionItems: 0,
  transactionBytes: 0,
});

/** Adds each call of a cloud's clients to whatever `current` returns. */
export function meter(cloud, current) {
  for (const service of ['dynamo', 's3', 'sns', 'sqs', 'sfn']) {
    cloud[service].middlewareStack.add(
      (next, { commandName }) =>
        async (args) => {
          const [usage, operation] = [current(), commandName.replace(/Command$/, '')];
          usage.calls[`${service}:${operation}`] = (usage.calls[`${service}:${operation}`] ?? 0) + 1;
          const result = await next(args);
          if (service === 'dynamo') noteDynamo(usage, operation, args.input, result.output);
          if (operation === 'PutObject') usage.objects.push([args.input.Key, Buffer.byteLength(args.input.Body)]);
          return result;
        },
      { step: 'initialize' },
    );
  }
}

/** The table as billing sees it: replacing or deleting an item costs as much as the larger of old and new. */
export class TableLedger {
  items = new Map();
  largestItem = 0;

  /** Returns the write units by partition. */
  apply(writes) {
    const units = new Map();
    for (const one of writes) {
      const key = `${one.pk} ${one.sk}`;
      const billed = Math.max(1, one.bytes, this.items.get(key)?.bytes ?? 0);
      units.set(one.pk, (units.get(one.pk) ?? 0) + one.factor * Math.ceil(billed / KB));
      if (one.bytes > 0) this.items.set(key, one);
      else this.items.delete(key);
      this.largestItem = Math.max(this.largestItem, one.bytes);
    }
    return units;
  }
}

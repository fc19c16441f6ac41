// Turns one measured session into a month's bill. docs/cost.md gives the assumptions.
import { DAY, SECOND } from '../../lib/feed/time.js';
import { SAMPLE } from './cloud-session.js';

/** US dollars in us-east-1, for one of each. */
const PRICE = {
  s3Put: 0.005e-3,
  s3Get: 0.0004e-3,
  s3GbMonth: 0.023,
  sqsRequest: 0.4e-6,
  event: 1e-6,
  lambdaRequest: 0.2e-6,
  gbSecond: 0.0000133334,
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  tableGbMonth: 0.25,
  recoveryGbMonth: 0.2,
  transition: 0.025e-3,
  metric: 0.3,
  alarm: 0.1,
  dashboard: 3,
  logGb: 0.5,
  secret: 0.4,
  key: 1,
};

const MONTH = { sessions: 21, minutes: 43_800, hours: 730, days: 30.4 };
const GB = 2 ** 30;
const ASSUMED = {
  /** Lambda's arm64 core against this machine's, with TLS on top. */
  slowdown: 2,
  callMs: 20,
  downloadMs: 40,
  downloadsAtOnce: 48,
  messagesPerReceive: 5,
  /** Five long polls of 20 s on the queue. */
  idlePollsPerMinute: 15,
  logBytesPerInvocation: 400,
  monthsOfResults: 12,
};

export const sum = (items, value = (item) => item) => [...items].reduce((total, item) => total + value(item), 0);
const callsOf = ({ calls }, pattern) => sum(Object.entries(calls), ([name, count]) => (pattern.test(name) ? count : 0));

function secondsOf(invocation) {
  const downloads = invocation.name === 'ingest' ? callsOf(invocation, /^s3:/) : 0;
  const waits =
    ASSUMED.callMs * (callsOf(invocation, /./) - downloads) +
    ASSUMED.downloadMs * Math.ceil(downloads / ASSUMED.downloadsAtOnce);
  return (ASSUMED.slowdown * invocation.cpu + waits) / SECOND;
}

/** `layout` is `single` or `perStock`. `stack` holds the Lambdas' sizes and the counts of alarms and metrics. */
export function billOf({ invocations, table, files, periods, evening }, layout, stack) {
  const sampled = SAMPLE.to - SAMPLE.from;
  const minutes = (MONTH.sessions * periods) / (layout === 'perStock' ? sampled : periods - sampled);
  const idleTicks = invocations.filter(({ part, name }) => part === 'idle' && name === 'seal').length;
  // How many times a month each measured invocation happens.
  const timesOf = ({ part, name, cold }) => {
    if (part === 'idle') return name === 'seal' ? (MONTH.minutes - MONTH.sessions * periods) / idleTicks : MONTH.hours;
    if (part === 'hourly' || (cold && name === 'seal')) return MONTH.sessions;
    return part === layout ? minutes : 0;
  };
  const monthly = (value) => sum(invocations, (invocation) => timesOf(invocation) * value(invocation));
  const calls = (pattern) => monthly((invocation) => callsOf(invocation, pattern));

  const uploads = files[layout] * minutes;
  const receives = uploads / (layout === 'perStock' ? ASSUMED.messagesPerReceive : 1);
  // An item that expires is kept beside those of later sessions. DynamoDB adds 100 bytes to each.
  const copies = ({ expires }) =>
    expires ? Math.max(1, (((expires * SECOND - evening) / DAY) * MONTH.sessions) / MONTH.days) : 1;
  const held = (item) => (item.pk.startsWith('counted/') ? 0 : (item.bytes + 100) * copies(item));
  // The ids of counted files are the one thing held that depends on the layout.
  const counted = [...table.items.values()].filter(({ pk }) => pk.startsWith('counted/'));
  const idBytes = layout === 'perStock' ? (sum(counted, (item) => item.bytes * copies(item)) * periods) / sampled : 0;
  const tableGb = (sum(table.items.values(), held) + idBytes) / GB;
  const objects = invocations.flatMap((invocation) => invocation.objects);
  // A month of replaced versions, and a year of current ones.
  const resultBytes =
    MONTH.sessions * (sum(objects, ([, bytes]) => bytes) + ASSUMED.monthsOfResults * sum(new Map(objects).values()));

  const lines = {
    'S3 reads of uploads': uploads * PRICE.s3Get,
    SQS: (uploads + 2 * receives + ASSUMED.idlePollsPerMinute * MONTH.minutes + calls(/^sqs:/)) * PRICE.sqsRequest,
    Lambda: monthly(
      (one) => PRICE.lambdaRequest + (secondsOf(one) * stack.megabytes[one.name] * PRICE.gbSecond) / 1024,
    ),
    'DynamoDB writes': monthly(({ units }) => sum(units.values())) * PRICE.writeUnit,
    'DynamoDB reads': monthly(({ readUnits }) => readUnits) * PRICE.readUnit,
    'DynamoDB storage and recovery': tableGb * (PRICE.tableGbMonth + PRICE.recoveryGbMonth),
    'S3 results': calls(/^s3:(Put|List)/) * PRICE.s3Put + (resultBytes / GB) * PRICE.s3GbMonth,
    'Step Functions': monthly(({ name }) => ({ hours: 5, learn: 1, close: 2 })[name] ?? 0) * PRICE.transition,
    Logs: (monthly(({ logBytes }) => logBytes + ASSUMED.logBytesPerInvocation) / GB) * PRICE.logGb,
    'Dashboard, metrics, alarms, secret':
      PRICE.dashboard + stack.metrics * PRICE.metric + stack.alarms * PRICE.alarm + PRICE.secret,
  };
  return {
    ...lines,
    Total: sum(Object.values(lines)),
    'EventBridge adds': uploads * PRICE.event,
    'A customer key adds': PRICE.key,
  };
}

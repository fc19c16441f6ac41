import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { systemClock } from '../adapters/system.js';
import { DAY, MINUTE, SECOND } from '../feed/time.js';
import { watchFiles } from '../local/watch.js';
import { Random } from '../simulate/random.js';
import { withState } from './state.js';
import { printMessage, stopSignal } from './watch.js';

const FOLDER = 'demo';
const SENSORS = ['boiler', 'chiller', 'dryer', 'kiln', 'oven', 'press'];
const HISTORY = 7 * DAY;

/** A minute of the feed passes in this many milliseconds, so that a fault comes and goes in under a minute. */
const MINUTE_LASTS = 600;
/** The minutes, from the start, in which no file comes, and in which the demo ends at the latest. */
const PLAN = { silentFrom: 6, silentTo: 14, end: 60 };

const SETTINGS = {
  name: 'plant',
  words: { entity: 'sensor', record: 'reading' },
  fields: { celsius: { behaves: 'level', max: 400 } },
};

/** Writes a file of readings each minute into a folder that is watched, and stops for a while. */
export async function demoLive(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const root = mkdtempSync(join(FOLDER, 'live-'));
  const [readings, state, config] = ['readings', 'state', 'feedwatch.yaml'].map((name) => join(root, name));
  mkdirSync(readings);
  writeFileSync(config, stringify(SETTINGS));

  const random = new Random(1);
  const write = (name: string, from: number, to: number) => {
    const lines = ['sensor,time,celsius'];
    for (let time = from; time < to; time += MINUTE)
      for (const [i, sensor] of SENSORS.entries())
        lines.push(`${sensor},${new Date(time).toISOString()},${(60 + 20 * i + random.normal()).toFixed(2)}`);
    writeFileSync(join(readings, name), `${lines.join('\n')}\n`);
  };
  const start = Math.floor(Date.now() / MINUTE) * MINUTE - PLAN.end * MINUTE;
  write('history.csv', start - HISTORY, start);

  console.log(`$ feedwatch watch ${readings} --config ${config} --state ${state}`);
  console.log(`For the demo, the clock starts an hour ago and runs ${MINUTE / MINUTE_LASTS} times as fast.\n`);
  let began: number | undefined;
  const now = () =>
    start + 5 * SECOND + (began === undefined ? 0 : ((performance.now() - began) * MINUTE) / MINUTE_LASTS);
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, stopSignal()]);
  const produce = async () => {
    for (let minute = 0; minute < PLAN.end && !signal.aborted; minute++) {
      const from = start + minute * MINUTE;
      await sleep(Math.max(0, ((from + MINUTE - now()) * MINUTE_LASTS) / MINUTE));
      const clock = new Date(from).toISOString().slice(11, 16);
      if (minute === PLAN.silentFrom) console.log(`${clock}  The producer stops.`);
      if (minute === PLAN.silentTo) console.log(`\n${clock}  The producer is back.`);
      if (minute < PLAN.silentFrom || minute >= PLAN.silentTo)
        write(`${clock.replace(':', '')}.csv`, from, from + MINUTE);
    }
    done.abort();
  };

  let producing: Promise<void> | undefined;
  await withState(state, { config }, (feed, folder) =>
    watchFiles(feed, folder, [readings], {
      signal,
      clock: { ...systemClock, now, sleep: (milliseconds) => sleep((milliseconds * MINUTE_LASTS) / MINUTE) },
      onNews: (text) => console.log(text),
      onMessage(message) {
        printMessage(message);
        if (message.phase === 'resolved') done.abort();
      },
      onReady() {
        began = performance.now();
        producing = produce();
      },
    }),
  );
  await producing;
  console.log(`\nThe demo is over. Try: feedwatch status --state ${state}`);
}

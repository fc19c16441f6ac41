import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BarWriter, DAY_FILE_HEADER } from '../../lib/simulate/csv.js';
import { Simulation } from '../../lib/simulate/simulation.js';
import { check, scratch } from '../support/command.js';

describe('one large file gives the same results on one thread and on three', () => {
  const simulation = new Simulation({ stocks: 200, sessions: 2, faults: [] });
  const writer = new BarWriter(simulation.feed.zone);
  const rows = simulation.stocks
    .flatMap(({ id }, stock) => [0, 1].map((session) => writer.write(simulation.bars(stock, session), id)))
    .join('');
  // The last row is there twice, so that a glitch gives its line.
  const last = rows.slice(rows.lastIndexOf('\n', rows.length - 2) + 1);

  it.each([
    ['with the line ends of Windows', (DAY_FILE_HEADER + rows + last).replaceAll('\n', '\r\n')],
    [
      'whose columns change',
      `${DAY_FILE_HEADER}symbol,time,open,low,high,close,volume\n${rows.replace(/^((?:[^,]*,){3})([^,]*,)([^,]*,)/gm, '$1$3$2')}${last}`,
    ],
  ])('%s', (_, text) => {
    const path = join(scratch(), 'bars.csv');
    writeFileSync(path, text);
    const [one, three] = ['1', '3'].map((workers) => check(path, '--workers', workers));
    expect([text.length > 6 * 2 ** 20, one.glitches.length > 0]).toEqual([true, true]);
    expect([three.summary, [...three.glitches]]).toEqual([one.summary, [...one.glitches]]);
  });
});

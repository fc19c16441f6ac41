import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { percentilesMoved } from '../../lib/repair/repair-distortion.js';
import { Random } from '../../lib/simulate/random.js';
import { check, feedwatch, scratch } from '../support/command.js';
import { repair } from './support.js';

function fileOf(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

describe('rows and their keys', () => {
  const bars = fileOf(
    'bars.csv',
    [
      'symbol,time,open,high,low,close,volume',
      'A,2024-03-04 09:30,10,11,9,10,100',
      'A,2024-03-04 09:32,10,11,9,10,300',
      'A,2024-03-04 09:31,10,11,9,10,200',
      'A,2024-03-04 09:30,10,11,9,10,100',
      'A,2024-03-04 09:33,10,11,9,10,400',
      'A,2024-03-04 09:33,10,11,9,10,401',
      'A,2024-03-04 09:34,10,eleven,9,10,500',
      'A,2024-03-04 17:00,10,11,9,10,600',
      'A,2024-03-09 10:00,10,11,9,10,700',
      'A,2024-03-02 10:00,10,11,9,10,50',
      '=1+1/../../x,2024-03-04 09:30,10,11,9,10,100',
    ].join('\n'),
  );
  const marksOf = (result) => result.rowsOf('A').map((row) => `${row.volume} ${row.dq_repair}${row.dq_flags}`.trim());

  it('are put in order, and each is in the copy or in the log', () => {
    const result = repair(bars);
    expect(marksOf(result)).toEqual([
      ...['50 out-of-session', '100', '200 reorder', '300', '400 restated', '401 restated'],
      ...['600 out-of-session', '700 out-of-session'],
    ]);
    const removed = result.log.filter(({ policy }) => ['drop', 'deduplicate'].includes(policy));
    expect(removed.map(({ check, line }) => `${check} ${line}`)).toEqual(['unreadable 8', 'duplicate 5']);
    expect(result.summary).toMatchObject({ rowsIn: 11, removed: 2, rowsOut: 9 });
  });

  it('keep the last version, and lose what is out of session, only when asked', () => {
    const result = repair(bars, '--correct', '--policy', 'out-of-session=drop');
    expect(marksOf(result)).toEqual(['100', '200 reorder', '300', '401']);
    expect(result.log.filter(({ check }) => check === 'out-of-session').map((e) => e.old_volume)).toHaveLength(3);
  });

  it('cannot leave the folder or become a formula by their name', () => {
    const { out, files } = repair(bars);
    expect(files).toEqual(['A.csv', expect.stringMatching(/^entity-\w+\.csv$/)]);
    expect(readFileSync(join(out, 'data', files[1]), 'utf8')).toContain("\n'=1+1/../../x,");
  });

  it('are not lost in silence with a file that cannot be read', () => {
    const { stdout, log } = repair(bars, fileOf('broken.csv.gz', Buffer.from([0x1f, 0x8b, 8, 0, 1, 2, 3])));
    expect(stdout).toMatch(/WARNING: the copy lacks some or all of .*broken\.csv\.gz/);
    expect(log[0].check).toBe('unreadable-file');
  });

  it('warn of a policy that met nothing, and of cleaning that distorts', () => {
    const { stdout } = repair(bars, '--policy', 'bad_tick=pull', '--policy', 'out-of-session=drop');
    expect(stdout).toContain('The policy for "bad_tick" met no glitch');
    expect(stdout).toContain('over the limit of 1%');
    expect(repair(bars, '--policy', 'out-of-session=drop', '--limit', '50').stdout).not.toContain('WARNING');
  });

  it.each([
    [['--policy', 'gap'], /CHECK=POLICY/],
    [['--policy', 'gap=mend'], /repair\.policies\.gap/],
    [['--policy', 'duplicate=pull'], /cannot be pull/],
    [['--limit', 'much'], /limit/i],
    [
      ['--timezone', 'UTC', '--config', fileOf('late.yaml', 'calendar: { open: "20:00", close: "21:00" }')],
      /no row in session/,
    ],
  ])('refuse %j and leave nothing behind', (args, message) => {
    const out = scratch();
    const { status, stderr } = feedwatch(['repair', bars, '--out', out, ...args]);
    expect([status, readdirSync(out)]).toEqual([2, []]);
    expect(stderr).toMatch(message);
  });

  it('never overwrite a file', () => {
    const mine = fileOf('changes.csv', 'mine');
    expect(feedwatch(['repair', bars, '--out', join(mine, '..')]).stderr).toMatch(/already exists/);
    expect([readFileSync(mine, 'utf8'), existsSync(join(mine, '../data'))]).toEqual(['mine', false]);
  });
});

describe('a feed of sensors that never closes', () => {
  const STEP = 15 * 60_000;
  const START = Date.parse('2024-01-01T00:00Z');
  const [SPIKE, GAP] = [96 * 20 - 1, 96 * 22 - 3];
  const random = new Random(5);
  const lines = ['sensor,time,celsius,count,state'];
  for (let i = 0, celsius = -3; i < 96 * 24; i++) {
    celsius += 0.1 * random.normal();
    const values = [(celsius - (i === SPIKE ? 40 : 0)).toFixed(1), random.integer(80, 120), '"on, idle"'];
    if (i < GAP || i >= GAP + 6) lines.push(['s1', new Date(START + i * STEP).toISOString(), ...values].join());
  }
  const data = fileOf('sensors.csv', lines.join('\n'));
  const settings = (more) =>
    fileOf(
      'feedwatch.yaml',
      `period: 15m
input: { entity: { column: sensor } }
fields: { celsius: { behaves: level }, count: { type: integer }, state: { type: category } }
repair: { policies: { gap: fill, bad-tick: pull } }
${more}`,
    );

  it('has a spike pulled and a gap filled across midnight, below zero, with whole counts and its categories', () => {
    const rows = repair(data, '--config', settings('')).rowsOf('s1');
    expect(rows).toHaveLength(96 * 24);
    expect(rows[SPIKE].dq_repair).toBe('pull');
    expect(Math.abs(rows[SPIKE].celsius - rows[SPIKE - 1].celsius)).toBeLessThan(1);
    for (const row of rows.slice(GAP, GAP + 6)) {
      expect(row).toMatchObject({ dq_repair: 'fill', state: 'on, idle', count: expect.stringMatching(/^\d+$/) });
    }
  });

  it("is corrected only as far as the user's own rules allow, which the copy's settings keep", () => {
    const rules = (except) => `rules:
  - { name: known, field: state, pattern: "on.*" }
  - { name: small, assert: "count < 50", except: { entities: [${except}] } }
  - { name: once, unique: count, scope: entity, severity: info, except: { entities: [s1] } }`;
    const exempt = repair(data, '--config', settings(rules('s1')));
    expect(exempt.summary.added).toBeGreaterThanOrEqual(6);
    expect(check(join(exempt.out, 'data'), '--config', join(exempt.out, 'feedwatch.yaml')).summary.rejected).toBe(0);
    expect(repair(data, '--config', settings(rules('s2'))).summary.added).toBe(0);
  });

  it("is left alone where the user's own event explains the violation", () => {
    const event = 'events: [{ name: freezer test, date: 2024-01-20, lastDate: 2024-01-21 }]';
    expect(repair(data, '--config', settings(event)).rowsOf('s1')[SPIKE]).toMatchObject({
      dq_repair: '',
      dq_flags: '',
    });
  });
});

describe('a correction that would break a rule', () => {
  it('is declined', () => {
    const bars = fileOf(
      'A.csv',
      'time,open,high,low,close,volume\n2024-03-04 09:30,10,10,10,10,1\n2024-03-04 09:31,,13,12,12,1\n' +
        '2024-03-04 09:32,12,12,12,12,1\n2024-03-04 09:33,12,12,12,12,\n2024-03-04 09:34,12,12,12,12,3\n',
    );
    const result = repair(bars, '--policy', 'missing=fill');
    const [, open, , volume] = result.rowsOf('A');
    expect(open).toMatchObject({ open: '', dq_repair: '', dq_flags: 'missing' });
    expect(volume).toMatchObject({ volume: '2', dq_repair: 'fill' });
    expect(result.log.map(({ note }) => note)).toContain('left as it is: the result would break a rule');
  });
});

describe('the distortion that cleaning causes', () => {
  it('is nothing for the same shape, and half the share of a tail that is cut off', () => {
    const even = Array(100).fill(10);
    expect(percentilesMoved(even, Array(100).fill(7))).toBeCloseTo(0, 9);
    expect(percentilesMoved(even, even.toSpliced(90, 10, ...Array(10).fill(0)))).toBeCloseTo(5, 6);
  });
});

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeSimulation } from '../../lib/simulate/write.js';
import { check, feedwatch, resultsIn, scratch } from '../support/command.js';

const RESULTS = [
  'alerts.jsonl',
  'entities.csv',
  'explained.csv',
  'glitches.csv',
  'hours.csv',
  'incidents.jsonl',
  'report.html',
  'summary.json',
];
const HEADER = 'time,open,high,low,close,volume';
const UNTIL = ['--until', '2024-03-04 09:31'];
const bar = (clock, close = 10, date = '2024-03-04') => `${date} ${clock},10,11,9,${close},100`;

function folderWith(files) {
  const folder = scratch();
  for (const [name, lines] of Object.entries(files)) writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  return folder;
}

describe('rows', () => {
  it('are each counted once, and the last version of a bar wins', () => {
    const lines = [
      HEADER,
      bar('09:31'),
      bar('09:30', 99),
      bar('09:31'),
      bar('09:30'),
      bar('08:00'),
      bar('09:32', 'oops'),
      bar('09:33'),
    ];
    const folder = folderWith({ 'HAL.csv': lines });
    const { summary, glitches } = check(folder);
    expect(summary).toMatchObject({
      files: 1,
      entities: 1,
      rows: 7,
      accepted: 3,
      duplicate: 1,
      restated: 1,
      late: 0,
      outOfSession: 1,
      rejected: 1,
    });
    expect(glitches.map(({ time, type, check: name, line, score }) => [time, type, name, line, score])).toEqual([
      ['2024-03-04T09:30:00-05:00', '3', 'restated', '3', ''],
      ['2024-03-04T09:31:00-05:00', '3', 'duplicate', '2', ''],
      ['2024-03-04T09:32:00-05:00', '1', 'unreadable', '7', ''],
    ]);
    expect(glitches[0].file).toBe(join(folder, 'HAL.csv'));
  });
});

it('rejects a row from the future, and does not replay the years until then', () => {
  const { summary, glitches } = check(
    folderWith({ 'HAL.csv': [HEADER, bar('09:30'), bar('09:31', 10, '2124-03-06')] }),
  );
  expect(summary).toMatchObject({ rows: 2, accepted: 1, rejected: 1, sessions: 1 });
  expect([...glitches]).toMatchObject([{ check: 'unreadable', line: '3', detail: 'its time is in the future' }]);
});

it('says what to do when the temporary folder cannot be used', () => {
  const folder = folderWith({ 'HAL.csv': [HEADER, bar('09:30')] });
  const env = { ...process.env, TMPDIR: join(folder, 'absent') };
  const { status, stderr } = feedwatch(['check', folder, '--out', scratch()], { env });
  expect(status).toBe(2);
  expect(stderr).toMatch(/^Cannot keep the rows in .*absent: .* Set TMPDIR to a folder with room\.\n$/);
});

describe('a mistyped date', () => {
  const clockOf = (minute) => new Date((570 + minute) * 60_000).toISOString().slice(11, 16);
  const day = (date) => Array.from({ length: 390 }, (_, minute) => bar(clockOf(minute), 10, date));

  it.each(['2014-03-04', '2025-03-04'])('such as %s is rejected, and the years between are no outage', (date) => {
    const { summary, glitches, incidents } = check(
      folderWith({ 'HAL.csv': [HEADER, bar('09:31', 10, date), ...day('2024-03-04')] }),
    );
    expect(summary).toMatchObject({ rows: 391, accepted: 390, rejected: 1, sessions: 1 });
    expect([...glitches]).toMatchObject([{ line: '2', detail: 'its date is far from those of the other rows' }]);
    expect(incidents.map(({ kind }) => kind)).not.toContain('outage');
  });

  it('on an unreadable row does not start the replay early', () => {
    const { summary } = check(
      folderWith({ 'HAL.csv': [HEADER, bar('09:31', 'x', '2014-03-04'), ...day('2024-03-04')] }),
    );
    expect(summary).toMatchObject({ rows: 391, rejected: 1, sessions: 1, glitches: 1 });
  });

  it('is not what a whole session before a long outage is taken for', () => {
    const { summary, incidents } = check(
      folderWith({ 'HAL.csv': [HEADER, ...day('2024-01-08'), ...day('2024-03-04')] }),
    );
    expect(summary).toMatchObject({ accepted: 780, rejected: 0 });
    expect(incidents.map(({ kind }) => kind)).toContain('outage');
  });
});

describe('a simulated feed', () => {
  const options = { seed: 2, stocks: 12, sessions: 9, warmUp: 6, stockFaults: 12, feedFaults: 2 };
  const written = {};
  const run = (layout, ...more) => {
    const { bars, config, reference } = written[layout].paths;
    return check(bars, '--config', config, '--reference', reference, ...more);
  };
  beforeAll(async () => {
    for (const layout of ['stock', 'day'])
      written[layout] = await writeSimulation({ ...options, layout, out: scratch() });
  });

  it('gives the files and columns of the contract', () => {
    const { out, incidents, glitches, explained, hours, entities } = run('stock');
    expect(readdirSync(out).sort()).toEqual(RESULTS);
    const violation = 'entity,time,type,check,field,score,observed,expected,low,high,detected,file,line';
    expect(`${glitches.columns}`.startsWith(violation)).toBe(true);
    expect(`${explained.columns}`.startsWith(`${violation},explanation`)).toBe(true);
    expect(`${hours.columns}`.startsWith('hour,records,g1,g2,g3,g4,distortion,expected,low,high,anomalous')).toBe(true);
    expect(`${entities.columns}`.startsWith('entity,name,records,glitches,distortion,suspect')).toBe(true);
    expect(
      `${Object.keys(incidents[0])}`.startsWith(
        'id,kind,severity,started,detected,resolved,alerted,summary,explanation,entities',
      ),
    ).toBe(true);
    expect(hours.reduce((sum, { g1, g2, g3, g4 }) => sum + +g1 + +g2 + +g3 + +g4, 0)).toBe(glitches.length);
  });

  it('gives the same bytes whatever the number of workers', () => {
    const [one, three] = [run('stock', '--workers', '1'), run('stock', '--workers', '3')];
    for (const name of RESULTS)
      expect(readFileSync(join(three.out, name), 'utf8')).toBe(readFileSync(join(one.out, name), 'utf8'));
  });

  it('gives the same findings from a file for each day as from a file for each stock', () => {
    const findings = ({ glitches, hours }) => [glitches.map(({ file, line, ...rest }) => rest), [...hours]];
    expect(findings(run('day'))).toEqual(findings(run('stock')));
  });
});

describe('the exit status', () => {
  const statusOf = (lines, ...more) =>
    feedwatch(['check', folderWith({ 'HAL.csv': lines }), '--out', scratch(), ...UNTIL, ...more]).status;
  const duplicated = [HEADER, bar('09:30'), bar('09:30')];

  it('is 1 only when --fail-on is met', () => {
    const statuses = [[], ['--fail-on', 'warning'], ['--fail-on', 'critical']].map((more) =>
      statusOf(duplicated, ...more),
    );
    expect(statuses).toEqual([0, 1, 0]);
    expect(statusOf([HEADER, bar('09:30')], '--fail-on', 'info')).toBe(0);
  });

  it.each([
    [['nowhere'], /nowhere does not exist/],
    [['.', '--detector', 'magic'], /adaptive, fit, tr/],
    [['.', '--timezone', 'Mars/Base'], /timezone: name an IANA time zone/],
    [['.', '--config', 'missing.yaml'], /Cannot read the settings in missing.yaml/],
    [['.', '--entities', 'missing.csv'], /Cannot read the entity table/],
  ])('is 2, with the reason and no stack, for %j', (args, reason) => {
    const { status, stderr } = feedwatch(['check', ...args], { cwd: folderWith({ 'HAL.csv': duplicated }) });
    expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  it('is 2 when nothing could be scored', () => {
    const { status, stdout, stderr } = feedwatch([
      'check',
      folderWith({ 'HAL.csv': [HEADER, bar('03:00')] }),
      '--out',
      scratch(),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/Nothing was checked: the rows are out of session/)]);
    expect(stdout).not.toContain('0 glitches');
  });
});

describe("the user's files", () => {
  it('are not overwritten by results of the same name', () => {
    const folder = folderWith({ 'HAL.csv': [HEADER, bar('09:30')], 'entities.csv': ['id,name', 'HAL,Halliburton'] });
    expect(feedwatch(['check', folder, '--out', folder]).status).toBe(2);
    expect(readFileSync(join(folder, 'entities.csv'), 'utf8')).toContain('Halliburton');
    expect(existsSync(join(folder, 'summary.json'))).toBe(false);
  });

  it('are told from earlier results in the same folder', () => {
    const cwd = folderWith({ 'HAL.csv': [HEADER, bar('09:30')] });
    for (const _ of [1, 2]) expect(feedwatch(['check', '.'], { cwd }).status).toBe(0);
    expect(resultsIn(join(cwd, 'feedwatch-results')).summary).toMatchObject({ files: 1, rows: 1, skipped: [] });
  });

  it('are a glitch and an alert when one cannot be read, and the others are still checked', () => {
    const folder = folderWith({ 'HAL.csv': [HEADER, bar('09:30')] });
    mkdirSync(join(folder, 'more'));
    writeFileSync(join(folder, 'more', 'XOM.csv.gz'), Buffer.from([0x1f, 0x8b, 8, 0, 0]));
    const { summary, glitches, alerts } = check(folder, ...UNTIL);
    expect(summary.accepted).toBe(1);
    expect([glitches[0].check, glitches[0].file, alerts[0].kind]).toEqual([
      'file',
      join(folder, 'more', 'XOM.csv.gz'),
      'files',
    ]);
  });
});

it('runs a demo that finds the planted feed-wide faults', () => {
  const cwd = scratch();
  const { status, stdout } = feedwatch(['demo'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toMatch(/No bars from any stock \(recovered/);
  expect(existsSync(join(cwd, /Start with (.*)/.exec(stdout)[1]))).toBe(true);
});

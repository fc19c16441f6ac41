import { appendFileSync } from 'node:fs';
import type { Feed } from '../feed/feed.js';
import type { Policy } from '../feed/settings/repair.js';
import { csvLine } from '../report/tables.js';
import type { cellWriter } from './copy.js';
import type { Finished } from './track.js';

const BUFFERED_CHARACTERS = 2 ** 20;

export interface Entry {
  entity: string;
  time?: number;
  policy: Policy;
  check: string;
  file?: string;
  line?: number;
  note?: string;
  before?: readonly number[];
  after?: readonly number[];
}

/** How many entries the log has for a check and policy. */
export interface Tally {
  check: string;
  policy: Policy;
  count: number;
}

/** changes.csv: every change with the values before and after, and every flag. */
export class ChangeLog {
  private readonly counts = new Map<string, Tally>();
  private text: string;

  constructor(
    private readonly feed: Feed,
    private readonly path: string,
    private readonly cellsOf: ReturnType<typeof cellWriter>,
  ) {
    const columns = ['old', 'new'].flatMap((age) => feed.fields.map(({ name }) => `${age}_${name}`));
    this.text = csvLine(['entity', 'time', 'policy', 'check', 'file', 'line', 'note', ...columns]);
  }

  /** The commonest first. */
  get tallies(): Tally[] {
    return [...this.counts.values()].sort((a, b) => b.count - a.count);
  }

  addFinished(entity: string, { rows, flagged }: Finished): void {
    for (const { stamp, file, line, changes } of rows) {
      if (changes) for (const change of changes) this.add({ entity, time: stamp, file, line, ...change });
    }
    for (const { glitch, declined } of flagged) {
      const { time, check, file, line, detail } = glitch;
      const note = declined ? `left as it is: ${declined}` : detail;
      this.add({ entity, time, policy: 'flag', check, file, line, note });
    }
  }

  add({ entity, time, policy, check, file, line, note, before, after }: Entry): void {
    const tally = this.counts.get(`${policy} ${check}`) ?? { check, policy, count: 0 };
    tally.count++;
    this.counts.set(`${policy} ${check}`, tally);
    const when = time === undefined ? undefined : this.feed.zone.format(time);
    const cells = [before, after].map((values) => (values ? this.cellsOf(values) : ','.repeat(this.feed.width)));
    this.text += `${csvLine([entity, when, policy, check, file, line || undefined, note]).slice(0, -1)}${cells.join('')}\n`;
    if (this.text.length > BUFFERED_CHARACTERS) this.flush();
  }

  flush(): void {
    appendFileSync(this.path, this.text);
    this.text = '';
  }
}

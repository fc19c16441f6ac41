import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../feed/errors.js';

const RESULT_FILES = [
  ...['glitches.csv', 'explained.csv', 'hours.csv', 'entities.csv'],
  ...['incidents.jsonl', 'alerts.jsonl', 'report.html', 'summary.json'],
];
const UNFINISHED = '.unfinished';

/** The folder that results go to. Earlier results are replaced only once a run is complete, and other files never. */
export class OutFolder {
  private readonly descriptors = new Map<string, number>();
  private readonly paths: Set<string>;

  constructor(readonly path: string) {
    const taken = RESULT_FILES.find((name) => existsSync(join(path, name)));
    if (taken && !this.holdsResults()) {
      throw new UserError(`${join(path, taken)} exists and is not from feedwatch. Name another folder with --out.`);
    }
    this.paths = new Set(RESULT_FILES.flatMap((name) => [resolve(path, name), resolve(path, name + UNFINISHED)]));
  }

  /** Whether a file is one of the results, and so no input. */
  owns(file: string): boolean {
    return this.paths.has(resolve(file));
  }

  append(name: string, text: string | Uint8Array): void {
    try {
      if (this.descriptors.size === 0) mkdirSync(this.path, { recursive: true });
      const descriptor = this.descriptors.get(name) ?? openSync(join(this.path, name + UNFINISHED), 'w');
      this.descriptors.set(name, descriptor);
      writeFileSync(descriptor, text);
    } catch (error) {
      throw new UserError(`Cannot write the results to ${this.path}: ${messageOf(error)}`);
    }
  }

  /** What has been written and is not committed yet, by name. */
  contents(): [name: string, bytes: Buffer][] {
    return [...this.descriptors.keys()].map((name) => [name, readFileSync(join(this.path, name + UNFINISHED))]);
  }

  commit(): void {
    this.finish((unfinished, name) => renameSync(unfinished, join(this.path, name)));
  }

  /** Removes whatever is not committed. */
  discard(): void {
    this.finish((unfinished) => rmSync(unfinished));
  }

  private finish(settle: (unfinished: string, name: string) => void): void {
    for (const [name, descriptor] of this.descriptors) {
      closeSync(descriptor);
      this.descriptors.delete(name);
      settle(join(this.path, name + UNFINISHED), name);
    }
  }

  private holdsResults(): boolean {
    const summary = join(this.path, 'summary.json');
    return existsSync(summary) && readFileSync(summary, 'utf8').includes('"outOfSession"');
  }
}

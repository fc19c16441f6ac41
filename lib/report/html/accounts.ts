import { rankEntities } from '../../engine/monitor/ledger.js';
import type { Feed } from '../../feed/feed.js';
import { sum } from '../../feed/lists.js';
import { cut } from '../../feed/words.js';
import { rounded } from '../numbers.js';
import { type Flag, gravest, gravestFirst } from './flags.js';
import { LIMITS } from './limits.js';
import type { PageEntity } from './page-data.js';
import type { ReportData } from './report-data.js';

interface Account {
  entity: string;
  place: number;
  records: number;
  /** Those of closed sessions, whose records are known. */
  glitches: number;
  warmingUp: boolean;
  checks: Map<string, number>;
  compared: number;
  differing: number;
  flags: Flag[];
}

/** One session's figures by the entity's place, with NaN for none. */
export interface DayColumns {
  records: Float32Array;
  glitches: Float32Array;
  ours?: Float32Array;
  theirs?: Float32Array;
}

const ATTRIBUTES = { most: 6, longest: 60 };

/** Running totals for each entity. */
export class Accounts {
  private readonly accounts = new Map<string, Account>();

  constructor(private readonly feed: Feed) {}

  add({ days, counts, flags }: ReportData): DayColumns {
    const own = days.entity.map((entity) => this.accountOf(entity));
    for (const [entity] of counts) this.accountOf(entity);
    const blank = () => new Float32Array(this.accounts.size).fill(Number.NaN);
    const columns: DayColumns = { records: blank(), glitches: new Float32Array(this.accounts.size) };
    const tolerance = this.feed.settings.reference.tolerancePercent / 100;
    for (const [i, account] of own.entries()) {
      account.records += days.records[i];
      account.warmingUp = days.warmingUp[i] === 1;
      columns.records[account.place] = days.records[i];
      const [ours, theirs] = [days.ours?.[i], days.theirs?.[i]];
      if (typeof ours !== 'number' || !theirs) continue;
      columns.ours ??= blank();
      columns.theirs ??= blank();
      columns.ours[account.place] = ours;
      columns.theirs[account.place] = theirs;
      account.compared++;
      if (Math.abs(ours / theirs - 1) > tolerance) account.differing++;
    }
    for (const [entity, check, glitches] of counts) {
      const account = this.accountOf(entity);
      account.checks.set(check, (account.checks.get(check) ?? 0) + glitches);
      columns.glitches[account.place] += glitches;
      if (own.length > 0) account.glitches += glitches;
    }
    const { flagsEach } = this;
    for (const flag of flags) {
      const account = flag.entity ? this.accountOf(flag.entity) : undefined;
      if (account && account.flags.push(flag) > 2 * flagsEach) account.flags = gravest(account.flags, flagsEach);
    }
    return columns;
  }

  /** The entities, the worst first, with their figures for some sessions. Those in `needed` are kept before others. */
  finish(sessions: readonly DayColumns[], needed: ReadonlySet<string>) {
    const { entities: ranked, suspectAbove } = rankEntities(this.feed, [...this.accounts.values()]);
    const byNeed = [...ranked].sort((a, b) => Number(needed.has(b.entity)) - Number(needed.has(a.entity)));
    const kept = byNeed.slice(0, LIMITS.entities).map(({ entity }) => this.accountOf(entity));
    const listed = new Set(kept);
    const charted = new Set(kept.slice(0, LIMITS.entityDays / Math.max(1, sessions.length)));
    const referenced = worstAndBest(kept, Math.floor(LIMITS.referenceDays / Math.max(1, sessions.length)));
    const entities = ranked.flatMap(({ entity, name, distortion, suspect }): PageEntity[] => {
      const account = this.accountOf(entity);
      if (!listed.has(account)) return [];
      const { records, warmingUp, compared, differing, place } = account;
      const daily = (name: keyof DayColumns) => sessions.map((columns) => rounded(columns[name]?.[place], 6));
      const attributes = Object.entries(this.feed.rowOf(entity)?.attributes ?? {}).slice(0, ATTRIBUTES.most);
      return [
        {
          id: entity,
          name,
          records,
          suspect,
          warmingUp,
          compared,
          differing,
          attributes: attributes.map(([column, value]) => [column, cut(value, ATTRIBUTES.longest)]),
          glitches: sum([...account.checks.values()]),
          distortion: records > 0 ? rounded(distortion, 4) : null,
          checks: [...account.checks].sort((a, b) => b[1] - a[1]),
          flags: gravest(account.flags, this.flagsEach).sort(gravestFirst),
          daily: charted.has(account)
            ? { records: daily('records'), glitches: sessions.map(({ glitches }) => glitches[place] ?? 0) }
            : undefined,
          reference: referenced.has(account) ? { ours: daily('ours'), theirs: daily('theirs') } : undefined,
        },
      ];
    });
    const count = (trait: 'suspect' | 'warmingUp') => ranked.filter((row) => row[trait]).length;
    return { entities, suspectAbove, total: ranked.length, suspects: count('suspect'), warmingUp: count('warmingUp') };
  }

  private get flagsEach(): number {
    return Math.max(1, Math.min(LIMITS.flagsEach, Math.floor(LIMITS.flags / this.accounts.size)));
  }

  private accountOf(entity: string): Account {
    let account = this.accounts.get(entity);
    if (!account) {
      const totals = { records: 0, glitches: 0, compared: 0, differing: 0 };
      account = { entity, place: this.accounts.size, ...totals, warmingUp: false, checks: new Map(), flags: [] };
      this.accounts.set(entity, account);
    }
    return account;
  }
}

/** Those that disagree most with the reference, and the one that agrees best to set beside them. */
function worstAndBest(accounts: readonly Account[], most: number): Set<Account> {
  const compared = accounts.filter((account) => account.compared > 0);
  compared.sort((a, b) => b.differing - a.differing || a.compared - b.compared);
  return new Set([...compared.slice(0, Math.max(0, most - 1)), ...compared.slice(-1)]);
}

import type { Feed } from '../../feed/feed.js';
import { Names } from '../../feed/settings/expression/names.js';
import { constraintType, looksBack, type Term } from '../../feed/settings/expression/term.js';
import type { RuleSettings } from '../../feed/settings/rules.js';
import { textOf } from '../categories/texts.js';
import type { Check } from '../entity/check.js';
import { type EntityFrame, type Finding, Presence } from '../entity/frame.js';
import { compile, type Values } from './evaluate.js';

type Exception = NonNullable<RuleSettings['except']>[number];

/** Whether an exception's entities and dates include an entity's session. */
export const coversDay = (
  feed: Feed,
  { entities, dates, from, to }: Exception,
  entity: string,
  date: string,
): boolean =>
  (!entities || entities.includes(entity) || entities.includes(feed.nameOf(entity))) &&
  (!dates || dates.includes(date)) &&
  date >= (from ?? date) &&
  date <= (to ?? date);

/** A worked-out number without the noise of binary fractions. */
export const rounded = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(12)));

/** What every kind of rule has: its terms, its type, its exceptions and its way of reporting a breach. */
export class RuleParts {
  private readonly names: Names;
  private readonly exceptions: { exception: Exception; condition?: Values }[];
  private readonly touched: Term[] = [];
  private readonly exceptionsLookBack: boolean;
  private inferred?: Finding['type'];

  constructor(
    readonly feed: Feed,
    private readonly rule: RuleSettings,
    /** Whether the kind of rule compares records, whatever its terms are. */
    private readonly comparesRecords: boolean,
  ) {
    this.names = new Names(feed.settings);
    const conditions = (rule.except ?? []).map(({ when }) => (when ? this.names.read(when, 'condition') : undefined));
    this.exceptionsLookBack = conditions.some((term) => term && looksBack(term));
    this.exceptions = (rule.except ?? []).map((exception, i) => ({
      exception,
      condition: conditions[i] && compile(feed, conditions[i]),
    }));
  }

  /** Known once the rule has asked for all its terms. */
  get type(): Finding['type'] {
    this.inferred ??= constraintType(this.touched, this.comparesRecords);
    return this.inferred;
  }

  /** Whether it needs other records, and so runs after the rules on single records have sorted out the invalid ones. */
  get isLate(): boolean {
    return this.type > 2 || this.exceptionsLookBack;
  }

  term(name: string): Term {
    return this.touch(this.names.term(name));
  }

  condition(source: string): Term {
    return this.touch(this.names.read(source, 'condition'));
  }

  values(name: string): Values {
    return compile(this.feed, this.term(name));
  }

  isExcepted(frame: EntityFrame, period: number): boolean {
    for (const { exception, condition } of this.exceptions) {
      if (condition && condition.of(frame)[period] !== 1) continue;
      if (coversDay(this.feed, exception, frame.entity, frame.session.date)) return true;
    }
    return false;
  }

  /** Reads a term's value as people see it: a number, a text, or nothing for an empty cell. */
  cellReader(term: Term): (frame: EntityFrame, period: number) => number | string | undefined {
    if (term.op === 'entity') return (frame) => this.feed.nameOf(frame.entity);
    const values = compile(this.feed, term);
    return (frame, period) => {
      const value = values.of(frame)[period];
      if (Number.isNaN(value)) return undefined;
      return term.type === 'text' ? textOf(frame, value) : term.op === 'field' ? value : rounded(value);
    };
  }

  /** Reports a breach. A record that is wrong in itself is kept from the checks that follow, unless the rule is `info`. */
  flag(frame: EntityFrame, period: number, finding: Omit<Finding, 'type' | 'check'>): void {
    const { name: check, severity } = this.rule;
    frame.flag(period, { type: this.type, check, severity, ...finding });
    if (severity !== 'info' && !this.isLate && !('implies' in this.rule)) frame.presence[period] = Presence.invalid;
  }

  /** What a rule remembers is kept until its meaning changes, which neither its severity nor its exceptions do. */
  check(stateSize: number, scan: Check['scan']): Check {
    const { severity: _, except: __, ...meaning } = this.rule;
    const id = stateSize > 0 ? `rule:${JSON.stringify(meaning)}` : `rule:${meaning.name}`;
    return { id, sizes: { state: stateSize }, scan };
  }

  /** For a rule that goes from one record to the next, and so starts afresh after time that nobody watched. */
  unbrokenCheck(stateSize: number, scan: Check['scan']): Check {
    return { ...this.check(stateSize, scan), resume: ({ state }) => state.fill(0) };
  }

  private touch(term: Term): Term {
    this.touched.push(term);
    return term;
  }
}

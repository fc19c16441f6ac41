import { Calendar } from './calendar.js';
import type { FieldSettings } from './settings/fields.js';
import type { Settings } from './settings/schema.js';
import { durationOf } from './time.js';
import { Zone } from './zone.js';

export interface Field extends FieldSettings {
  readonly name: string;
  /** Its place among a record's values. */
  readonly index: number;
}

/** The entities that the user expects, with what is known of each. Plain JSON. */
export type EntityTable = { id: string; name: string; attributes: Record<string, string> }[];

/** Settings, made ready for use. */
export class Feed {
  readonly zone: Zone;
  readonly calendar: Calendar;
  /** The length of a period, in milliseconds. */
  readonly period: number;
  readonly fields: readonly Field[];
  /** How many values a record has. */
  readonly width: number;
  private readonly rows: Map<string, EntityTable[number]>;
  private readonly ids: Map<string, string>;

  constructor(
    readonly settings: Settings,
    readonly table: EntityTable = [],
  ) {
    this.zone = new Zone(settings.timezone);
    this.period = durationOf(settings.period);
    this.calendar = new Calendar(settings.calendar, this.zone, this.period);
    this.fields = Object.entries(settings.fields).map(([name, field], index) => ({ ...field, name, index }));
    this.width = this.fields.length;
    this.rows = new Map(table.map((row) => [row.id, row]));
    this.ids = new Map(table.map((row) => [row.name, row.id]));
  }

  field(name: string): Field {
    const field = this.fields.find((candidate) => candidate.name === name);
    if (!field) throw new Error(`The feed has no field "${name}".`);
    return field;
  }

  /** What people call an entity: its ticker, where the table has one. */
  nameOf(entity: string): string {
    return this.rows.get(entity)?.name ?? entity;
  }

  /** The entity that a user means by an id or a name. */
  idOf(idOrName: string): string {
    return this.rows.has(idOrName) ? idOrName : (this.ids.get(idOrName) ?? idOrName);
  }

  /** The entity's row of the table, if the table expects it. */
  rowOf(entity: string): EntityTable[number] | undefined {
    return this.rows.get(entity);
  }

  isEnabled(check: string): boolean {
    return !this.settings.disable.includes(check);
  }
}

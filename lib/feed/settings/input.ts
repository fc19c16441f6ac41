import * as z from 'zod';
import { entityName, zoneName } from './scalars.js';

const column = z.union([z.string().min(1), z.int().min(1)]);

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const pattern = z
  .string()
  .refine((text) => text.split('{entity}').length === 2, 'write {entity} once, as in "{entity}/*.csv"');

const entity = z.union(
  [
    z.enum(['file', 'folder']),
    z.strictObject({ column: column.describe('By name, or by position from 1.') }),
    z.strictObject({ pattern: pattern.describe("The end of the file's path, with {entity} and *.") }),
    z.strictObject({ name: entityName.describe('The name of the only entity.') }),
  ],
  'write file, folder, { column: NAME }, { pattern: "{entity}/*.csv" } or { name: NAME }',
);

const fileSettings = z.strictObject({
  entity: entity.optional().describe('Where the entity is named. The default is a usual column, or else the path.'),
  time: z
    .union([column, z.tuple([column, column])])
    .optional()
    .describe('The time column, or the date column and the time-of-day column, by name or by position from 1.'),
  columns: z.array(z.string()).min(2).optional().describe('Names for the columns of files that have no header.'),
  timezone: zoneName.optional().describe("The zone of times without an offset. The default is the feed's."),
  stamp: z.enum(['start', 'end']).default('start').describe('Which end of its period a record is stamped with.'),
  dateOrder: z.enum(['day-first', 'month-first', 'year-first']).optional().describe('How to read 01/02/03.'),
  repeatedHour: z
    .enum(['first', 'second', 'both'])
    .optional()
    .describe('Which hour is meant when the clocks go back. `both`: files hold the two, in order of time.'),
  decimal: z.enum(['point', 'comma']).optional().describe('The decimal mark.'),
  delimiter: z
    .string()
    .regex(/^[^"\r\n]$/, 'write one character, such as ";" or "\\t"')
    .optional()
    .describe('What separates cells. The default is a comma, tab, semicolon or bar, whichever the file uses.'),
  encoding: z
    .string()
    .refine(isEncoding, 'name an encoding, such as utf-16le or windows-1252')
    .optional()
    .describe('The encoding of text files. The default is UTF-8.'),
  priceScale: z.number().positive().optional().describe('What open, high, low and close are divided by.'),
});

/** How files are read. Whatever is left out is taken from the file itself. */
export const inputSettings = fileSettings.extend({
  reference: fileSettings.omit({ stamp: true }).optional().describe('The same keys, for the files of the reference.'),
});

export type InputSettings = z.output<typeof inputSettings>;

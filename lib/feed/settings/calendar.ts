import * as z from 'zod';
import { clock, date } from './scalars.js';

const calendarName = z.enum(['nyse', 'weekdays', 'always']);

const calendarDetail = z
  .strictObject({
    name: calendarName.default('nyse').describe('Which days are open.'),
    open: clock.optional().describe('When a session opens: 09:30, or 00:00 for `always`.'),
    close: clock.optional().describe('When a session closes: 16:00, or 24:00 for `always`.'),
    extendedHours: z.boolean().default(false).describe('Also watch 5.5 hours before the open and 4 after the close.'),
    closed: z.array(date).default([]).describe('More days on which the feed is closed.'),
    opened: z.array(date).default([]).describe('Days with a full session, whatever the named calendar says.'),
    earlyClose: z.record(date, clock).default({}).describe('Days that close early, with the time.'),
  })
  .refine(
    ({ name, open, close }) =>
      (open ?? (name === 'always' ? '00:00' : '09:30')) < (close ?? (name === 'always' ? '24:00' : '16:00')),
    'set `close` later than `open`',
  );

export const calendarSettings = z.preprocess(
  (value) => (typeof value === 'string' ? { name: value } : value),
  calendarDetail,
);

export type CalendarSettings = z.output<typeof calendarDetail>;

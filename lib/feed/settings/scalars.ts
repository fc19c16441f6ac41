import * as z from 'zod';
import { isZone } from '../zone.js';

const text = (pattern: RegExp, advice: string) => z.string(advice).regex(pattern, advice);

export const duration = text(/^\d+[smhd]$/, 'write a duration such as 90s, 15m, 2h or 1d');
export const clock = text(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, 'write a time of day such as "09:30"');
export const date = z.iso.date('write a date such as 2024-07-04');
export const zoneName = z.string().refine(isZone, 'name an IANA time zone, such as America/New_York or UTC');
export const severity = z.enum(['info', 'warning', 'critical']);
export const identifier = z.string().regex(/^[A-Za-z_]\w*$/, 'use letters, digits and _, starting with a letter');

/** An id or a name from the entity table. YAML reads an id such as 968 as a number. */
export const entityName = z.union([z.string(), z.int()]).transform(String);

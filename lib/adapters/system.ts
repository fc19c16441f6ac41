// The ports that a process has of its own.
import { randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { oneLine } from '../report/alerts.js';
import type { Clock, Telemetry } from '../runtime/ports.js';

export const systemClock: Clock = {
  now: Date.now,
  sleep: (milliseconds) => setTimeout(milliseconds),
  random: Math.random,
  newId: () => randomBytes(9).toString('base64url'),
};

/** For a command: warnings go to the terminal, and metrics nowhere. */
export const consoleTelemetry: Telemetry = {
  warn(message, { key, reason } = {}) {
    console.error(oneLine(`Warning: ${message}${key ? ` (${key})` : ''}${reason ? `: ${reason}` : ''}`));
  },
  measure() {},
};

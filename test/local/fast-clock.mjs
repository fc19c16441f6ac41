// Loaded ahead of the command. Its clock starts at CLOCK_FROM when the real one reads CLOCK_AT, and runs CLOCK_SPEED times as fast.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const [from, at, speed] = ['FROM', 'AT', 'SPEED'].map((name) => Number(process.env[`CLOCK_${name}`]));
const { now } = Date;
const { setTimeout } = timers;
Date.now = () => from + (now() - at) * speed;
timers.setTimeout = (milliseconds, ...rest) => setTimeout(milliseconds / speed, ...rest);
syncBuiltinESMExports();

export const isNear = (ratio: number, target: number, tolerance: number): boolean =>
  Math.abs(Math.log(ratio / target)) < tolerance;

/** No unit is further off than nanos are from ones. A value that is, is a bad tick. */
const MOST_DIGITS = 9;

/** The power of ten that a ratio is close to, if it is close to one other than 1. */
export function unitOf(ratio: number): number | undefined {
  const digits = Math.round(Math.log10(ratio));
  const unit = Number(`1e${digits}`);
  return digits !== 0 && Math.abs(digits) <= MOST_DIGITS && isNear(ratio, unit, 0.15) ? unit : undefined;
}

const CONVERSIONS: [unit: string, convert: (value: number) => number][] = [
  ['Fahrenheit', (celsius) => 1.8 * celsius + 32],
  ['Celsius', (fahrenheit) => (fahrenheit - 32) / 1.8],
  ['kelvins', (celsius) => celsius + 273.15],
  ['Celsius', (kelvins) => kelvins - 273.15],
];
/** A converted temperature may have moved by this share of its step, counted up to `step`, and lies in this range. */
const TEMPERATURE = { leeway: 0.15, unnamedLeeway: 0.04, leastStep: 28, step: 50, least: -60, most: 330 };

/** The unit of temperature that a level has changed to, if its step is such a change. A price is never taken for one. */
export function temperatureUnitOf(field: string, relative: boolean, from: number, to: number): string | undefined {
  const isNamed = /temp|dew|degree|celsius|fahrenheit/i.test(field);
  if ((relative && !isNamed) || from < TEMPERATURE.least || from > TEMPERATURE.most) return undefined;
  if (Math.abs(to - from) < TEMPERATURE.leastStep) return undefined;
  const leeway =
    (isNamed ? TEMPERATURE.leeway : TEMPERATURE.unnamedLeeway) * Math.min(TEMPERATURE.step, Math.abs(to - from));
  const unit = CONVERSIONS.find(([, convert]) => Math.abs(to - convert(from)) <= leeway)?.[0];
  // Many a fall looks like a conversion to Celsius.
  return unit !== 'Celsius' || isNamed ? unit : undefined;
}

/** A factor in words: `100 times` or `1/20 of`. */
export function factorText(ratio: number): string {
  const round = (x: number) => Number(x.toPrecision(x < 10 ? 2 : 3));
  return ratio >= 1
    ? `${round(ratio)} times`
    : ratio > 0.5
      ? `${Math.round(ratio * 100)}% of`
      : `1/${round(1 / ratio)} of`;
}

// Values that are there and fresh, and wrong.
import { counted, plural } from '../../feed/words.js';
import { factorText, isNear, temperatureUnitOf, unitOf } from '../adaptive/ratios.js';
import { type Episode, hasTrait, type Symptom, Trait } from '../episodes/episode.js';
import { isAtLeast } from '../findings.js';
import { countBy } from '../monitor/order.js';
import { presetOf } from '../presets/preset.js';
import { type Diagnoser, fieldsOf, listed, mostly, numberText, ratioOf, typical } from './diagnosis.js';

/** From these factors, a change of a level or of an amount is called one of scale. */
const SCALE = { level: 2, amount: 8 };
/** Steps whose ratios lie within this log ratio have one factor. */
const ONE_FACTOR = 0.15;

/** Values that have shrunk may be rounded to one another or to nothing. Values that have grown are not. */
const OF_ROUNDING: Symptom[] = ['frozen', 'zero'];

const UNIT_ADVICE = 'Ask the producer whether the unit has changed, and convert the values before they are used.';

export const temperatureUnit: Diagnoser = ({ of }) => {
  const unitOfStep = (step: Episode) =>
    temperatureUnitOf(step.field, hasTrait(step, Trait.relative), step.expected, step.observed);
  const converted = mostly(of('shift'), (step) => unitOfStep(step) !== undefined);
  if (converted.length === 0) return undefined;
  const fields = fieldsOf(converted);
  const step = typical(converted, ({ observed }) => observed);
  return {
    cause: 'scale',
    kind: 'wrong-unit',
    fields,
    headline: ['', `: ${listed(fields)} ${fields.length > 1 ? 'look' : 'looks'} like ${unitOfStep(step)}`],
    observed: numberText(step.observed),
    expected: `about ${numberText(step.expected)}`,
    explanation: 'A change of unit.',
    advice: UNIT_ADVICE,
  };
};

export const levelShift: Diagnoser = ({ feed, of, isShared }) => {
  const steps = of('shift');
  if (steps.length === 0) return undefined;
  const step = typical(steps, ({ observed, expected }) => (observed > 0 === expected > 0 && observed / expected) || 0);
  const { field, observed, expected } = step;
  const ratio = ratioOf(step);
  const unit = unitOf(ratio);
  const alike = steps.filter((other) => other.field === field && isNear(ratioOf(other), ratio, ONE_FACTOR)).length;
  const hasFactor = 2 * alike > steps.filter((other) => other.field === field).length;
  const isRelative = hasTrait(step, Trait.relative);
  const isScale =
    hasFactor && (unit !== undefined || (isRelative && !isNear(ratio, 1, Math.log(SCALE.level) - ONE_FACTOR)));
  const change = isRelative
    ? `${Math.abs(100 * (ratio - 1)).toFixed(1)}%`
    : Number(Math.abs(observed - expected).toPrecision(3));
  const stepped = hasTrait(step, Trait.crept)
    ? `is ${change} ${observed > expected ? 'above' : 'below'} its usual value`
    : hasFactor || !isRelative
      ? `has ${observed > expected ? 'risen' : 'fallen'} by ${change} at once`
      : 'has jumped';
  const isUnit = isScale && unit !== undefined;
  const alone = 'The source may have been replaced or recalibrated, or its unit changed.';
  return {
    cause: isScale ? 'scale' : 'shift',
    kind: isUnit ? 'wrong-unit' : 'jump',
    fields: fieldsOf(steps),
    headline: [
      isUnit ? 'Wrong unit in ' : '',
      `: ${field} ${isScale ? `is ${factorText(unit ?? ratio)} its ${hasTrait(step, Trait.crept) ? 'usual' : 'last'} value` : stepped}`,
    ],
    observed: `${numberText(observed)}${steps.length > 1 ? ` in ${feed.nameOf(step.entity)}` : ''}`,
    expected: `about ${numberText(expected)}`,
    explanation: isUnit
      ? 'A change of unit or a slipped decimal point.'
      : isShared
        ? presetOf(feed).words.sharedStep
        : alone,
    advice: isScale ? UNIT_ADVICE : 'Compare the values with another source.',
    severity: isUnit && isShared ? 'critical' : undefined,
    rulesOut: ratio > 1 ? OF_ROUNDING : undefined,
  };
};

export const cumulative: Diagnoser = ({ of }) => {
  const fields = fieldsOf(mostly(of('high'), (episode) => hasTrait(episode, Trait.runningTotal)));
  if (fields.length === 0) return undefined;
  return {
    cause: 'cumulative',
    kind: `${fields[0]}-surge`,
    fields,
    headline: ['', `: ${listed(fields)} has become a running total`],
    observed: 'values that only rise',
    expected: "each period's own amount",
    explanation: 'The source is sending its total so far.',
    advice: "Take the differences between records, or ask the feed's producer for them.",
  };
};

export const amountShift: Diagnoser = ({ of }) => {
  const [low, high] = [of('low'), of('high')];
  const drifts = low.length >= high.length ? low : high;
  if (drifts.length === 0) return undefined;
  const drift = typical(drifts, ratioOf);
  const ratio = ratioOf(drift);
  const isScale = !isNear(ratio, 1, Math.log(SCALE.amount));
  const size = factorText(ratio);
  return {
    cause: isScale ? 'scale' : 'shift',
    kind: drift.check,
    fields: fieldsOf(drifts),
    headline: ['', `: ${drift.field} is ${size} ${size.endsWith('of') ? '' : 'the '}usual`],
    observed: `${size} the usual ${drift.field}`,
    expected: `the usual ${drift.field} for the time`,
    explanation:
      ratio < 1
        ? 'It may be counted in another unit or only in part, or something outside has quietened it.'
        : 'It may be counted in another unit or more than once, or something outside has raised it.',
    advice: isScale ? UNIT_ADVICE : 'Look for a holiday or another event, and otherwise compare with another source.',
    severity: 'warning',
    rulesOut: ratio > 1 ? OF_ROUNDING : undefined,
  };
};

export const precision: Diagnoser = ({ of }) => {
  const coarse = of('precision');
  if (coarse.length === 0) return undefined;
  const fields = fieldsOf(coarse);
  const { observed, expected } = typical(coarse, (episode) => episode.expected - episode.observed);
  // Rounding moves a value by less than its last digit, so a larger step is the cause and not the effect.
  if (of('shift').some((step) => Math.abs(step.observed - step.expected) > 2 * 10 ** -observed)) return undefined;
  const lost = counted(expected - observed, observed >= 0 ? 'decimal' : 'digit');
  return {
    cause: 'precision',
    kind: 'precision',
    fields,
    headline: ['', `: ${listed(fields)} ${fields.length > 1 ? 'have' : 'has'} lost ${lost}`],
    observed: `multiples of ${Number(`1e${-observed}`)}`,
    expected: `multiples of ${Number(`1e${-expected}`)}`,
    explanation: 'The values are being rounded on their way.',
    advice: "Check the export's number format and the column's type.",
  };
};

export const invalid: Diagnoser = ({ feed, of }) => {
  const breaches = of('invalid');
  if (breaches.length === 0) return undefined;
  const checks = countBy(breaches, ({ check }) => check).map(([check]) => check);
  const first = breaches.find(({ check }) => check === checks[0]) ?? breaches[0];
  const { check, field, detail, severity } = first;
  const isCritical = breaches.some((breach) => isAtLeast(breach.severity ?? 'info', 'critical'));
  const rules = checks.length > 1 ? `Rules ${listed(checks)} are` : `Rule ${check} is`;
  return {
    cause: 'invalid',
    kind: severity ? 'rule' : 'invalid',
    fields: fieldsOf(breaches),
    headline: [severity ? `${rules} broken by ` : `Invalid ${field || plural(feed.settings.words.record)} from `, ''],
    explanation: `The first is ${[check, field && `in ${field}`].filter(Boolean).join(' ')}${detail ? `: ${detail}` : ''}.`,
    advice: severity
      ? `See the rows in glitches.csv. If they are right, give ${check} an \`except\`.`
      : `See the rows in glitches.csv. If they are right, change \`${field ? `fields.${field}` : 'input'}\`.`,
    severity: isCritical ? 'critical' : severity,
  };
};

export const spike: Diagnoser = ({ of }) => {
  const spikes = of('spike');
  if (spikes.length === 0) return undefined;
  const { field, observed, expected } = typical(spikes, (episode) => episode.observed);
  return {
    cause: 'spike',
    kind: 'spike',
    fields: fieldsOf(spikes),
    headline: ['', `: ${field} is ${numberText(observed)}, far from its expected ${numberText(expected)}`],
    explanation: 'A value this far out is seldom real.',
    advice: 'Compare it with another source.',
    severity: 'warning',
  };
};

export const spread: Diagnoser = ({ of }) => {
  const [wide, narrow] = [of('wide'), of('narrow')];
  const fields = fieldsOf(wide.length > 0 ? wide : narrow);
  if (fields.length === 0) return undefined;
  const isWide = wide.length > 0;
  if (!isWide && narrow[0].check === 'faint') {
    return {
      cause: 'frozen',
      kind: 'spread',
      fields,
      headline: ['', `: ${listed(fields)} ${fields.length > 1 ? 'have' : 'has'} all but stopped moving`],
      explanation: 'The source may be stuck, with only its last digits changing.',
      advice: "Ask the feed's producer to check the source.",
    };
  }
  return {
    cause: isWide ? 'noise' : 'unknown',
    kind: 'spread',
    fields,
    headline: [
      '',
      `: ${listed(fields)} ${isWide ? `${fields.length > 1 ? 'keep' : 'keeps'} moving far more than usual` : 'has no range within its periods'}`,
    ],
    explanation: isWide
      ? 'The source may be noisy, or several may be mixed.'
      : 'One value may be copied into several columns.',
    advice: 'Compare the values with another source.',
    severity: 'warning',
  };
};

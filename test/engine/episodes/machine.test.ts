import { describe, expect, it } from 'vitest';
import {
  confirm,
  improve,
  isReported,
  isScattered,
  newEpisodeState,
  Phase,
  Slot,
  snapshot,
  worsen,
} from '../../../lib/engine/episodes/machine.js';

const SESSION = 100;

/** Plays periods: `x` shows the symptom, `.` is sound, and `!` confirms. The first period's time is 1. */
function played(periods, evidence = 2) {
  const state = newEpisodeState();
  let time = 0;
  for (const mark of periods) {
    if (mark === '!') confirm(state);
    else if (mark === 'x') worsen(state, ++time, evidence);
    else if (++time && state[Slot.phase] !== Phase.healthy) improve(state, 0.5, 3, SESSION);
  }
  return state;
}

const phaseAfter = (periods, evidence) => Phase[played(periods, evidence)[Slot.phase]];

describe('an episode', () => {
  it.each([
    ['x', 'suspect'],
    ['x...', 'suspect'],
    ['x....', 'healthy'],
    ['xx!', 'faulty'],
    ['xx!..', 'recovering'],
    ['xx!...', 'healthy'],
    ['xx!..x', 'faulty'],
  ])('after %s is %s', (periods, phase) => expect(phaseAfter(periods)).toBe(phase));

  it('does not relapse on a symptom that sound data often has', () => {
    expect(phaseAfter('xx!..x', 0.5)).toBe('recovering');
  });

  it('that came and went takes longer to end', () => {
    const ragged = `${'x..'.repeat(4)}x!`;
    expect(phaseAfter(`${ragged}${'.'.repeat(15)}`)).toBe('recovering');
    expect(phaseAfter(`${ragged}${'.'.repeat(20)}`)).toBe('healthy');
  });

  it('is a fault by its scattered runs only if they come often', () => {
    expect(isScattered(played('x.'.repeat(10)), 8)).toBe(true);
    expect(isScattered(played('x....'.repeat(10)), 8)).toBe(false);
  });

  it('is reported as a suspect only while it shows, and from the start of that run', () => {
    expect(isReported(played('xx.'))).toBe(false);
    expect(snapshot(played('x.xx'), {})).toMatchObject({ state: 'suspect', since: 3, evidence: 4 });
    expect(snapshot(played('x.xx!'), {})).toMatchObject({ state: 'faulty', since: 1 });
  });
});

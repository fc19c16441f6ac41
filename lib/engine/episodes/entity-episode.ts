import type { Check, CheckState } from '../entity/check.js';
import { type EntityFrame, Presence } from '../entity/frame.js';
import { type Episode, episodeKey, type Symptom } from './episode.js';
import { close, improve, isCurrent, isReported, Phase, Slot, snapshot, worsen } from './machine.js';
import { Recovery } from './thresholds.js';

interface Watched {
  field: string;
  /** Both may depend on the episode's numbers. */
  check: string | ((episode: Float64Array) => string);
  symptom: Symptom | ((episode: Float64Array) => Symptom);
  /** Whether a suspect has lasted long enough to be counted with others. By default one period is enough. */
  hasLasted?(checkState: CheckState): boolean;
  /** Whether sound data could be like this, so that it may become the new normal. By default it cannot. */
  canBeRight?(checkState: CheckState): boolean;
  /** Set where a change of the field's scale brings it about. It then ends when that change is accepted. */
  goesByScale?: boolean;
  /** The checks that must learn afresh once the change is accepted. */
  outdates?(checkState: CheckState): Check[];
  /** Takes a lasting change into the baseline. */
  accept?(frame: EntityFrame, checkState: CheckState): 'retired' | undefined;
}

/**
 * The episode of one check, for the entity being scanned. It reports the episode in each period that it is open,
 * those that the check skips included. So a check calls `at` before it changes the episode's numbers.
 */
export class EntityEpisode {
  /** The first period that has not been reported, or -1 for the frame's first. */
  private next = -1;
  private latest: Episode | undefined = undefined;

  constructor(readonly watched: Watched) {}

  /** Reports the periods before `period` as the episode stands, and returns its numbers. */
  at(frame: EntityFrame, period: number, checkState: CheckState): Float64Array {
    const { episode } = checkState;
    if (this.isReported(checkState)) this.report(frame, period, episode);
    else this.latest = undefined;
    this.next = period;
    return episode;
  }

  worsen(
    frame: EntityFrame,
    period: number,
    checkState: CheckState,
    evidence: number,
    scattered = evidence,
  ): Float64Array {
    const episode = this.at(frame, period, checkState);
    worsen(episode, frame.session.starts[period], evidence, scattered);
    return episode;
  }

  improve(
    frame: EntityFrame,
    period: number,
    checkState: CheckState,
    decay = Infinity,
    least = +Recovery.periods,
  ): void {
    improve(this.at(frame, period, checkState), decay, least, frame.session.due);
  }

  /** Ends the episode as the new normal, in the frame's first period. */
  accept(frame: EntityFrame, checkState: CheckState): void {
    const { episode } = checkState;
    if (this.isReported(checkState)) {
      frame.results[0].episodes.push({ ...this.snapshot(frame, episode, frame.lastSource.file), state: 'accepted' });
    }
    close(episode);
  }

  finish(frame: EntityFrame, checkState: CheckState): void {
    if (checkState.episode[Slot.phase] !== Phase.healthy) this.at(frame, frame.to, checkState);
    this.next = -1;
    this.latest = undefined;
  }

  private isReported(checkState: CheckState): boolean {
    const { episode } = checkState;
    return (
      isReported(episode) && (episode[Slot.phase] !== Phase.suspect || (this.watched.hasLasted?.(checkState) ?? true))
    );
  }

  private report(frame: EntityFrame, end: number, episode: Float64Array): void {
    const { from, results, presence, row, records } = frame;
    const first = Math.max(from, this.next);
    if (first >= end) return;
    // One object serves while nothing changes, and is then sent between threads once.
    let latest =
      this.latest && isCurrent(this.latest, episode)
        ? this.latest
        : this.snapshot(frame, episode, this.latest?.file ?? frame.sourceBefore(first).file);
    for (let p = first; p < end; p++) {
      const file = presence[p] === Presence.valid ? records.files[records.file[row[p]]] : latest.file;
      if (file !== latest.file) latest = { ...latest, file };
      results[p - from].episodes.push(latest);
    }
    this.latest = latest;
  }

  private snapshot({ entity }: EntityFrame, episode: Float64Array, file: string): Episode {
    const { watched } = this;
    const { field } = watched;
    const symptom = typeof watched.symptom === 'string' ? watched.symptom : watched.symptom(episode);
    const check = typeof watched.check === 'string' ? watched.check : watched.check(episode);
    const key = this.latest?.symptom === symptom ? this.latest.key : episodeKey(entity, symptom, field);
    return snapshot(episode, { key, entity, symptom, field, check }, file);
  }
}

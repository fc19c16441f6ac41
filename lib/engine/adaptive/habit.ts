import { RunLearning } from './thresholds.js';

enum Model {
  longest,
  second,
  periods,
  size,
}

/** The longest run that an entity has had in two different sessions, fading. So no single day makes a habit. */
export class Habit {
  static readonly SIZE = Model.size;

  /** `at` is its place in a check's model. */
  constructor(private readonly at: number) {}

  of(model: Float32Array): number {
    return Math.round(this.exactly(model));
  }

  exactly(model: Float32Array): number {
    return model[this.at + Model.second];
  }

  /** How many periods it has learned from. */
  periods(model: Float32Array): number {
    return model[this.at + Model.periods];
  }

  learn(model: Float32Array, longest: number, periods: number): void {
    const { at } = this;
    const first = model[at + Model.longest] * RunLearning.habitRetention;
    model[at + Model.second] = Math.max(
      model[at + Model.second] * RunLearning.habitRetention,
      Math.min(first, longest),
    );
    model[at + Model.longest] = Math.max(first, longest);
    model[at + Model.periods] += periods;
  }
}

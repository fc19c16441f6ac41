import { sum } from '../../feed/lists.js';
import { weightOf } from './flags.js';
import { LIMITS } from './limits.js';
import type { ReportData } from './report-data.js';
import type { Sketch } from './sketch.js';

/** A flag takes about as much room as this many numbers. */
const FLAG_SIZE = 15;

const sizeOf = ({ panels, flags }: Sketch): number =>
  sum(panels.map(({ values, band }) => values.length * (band ? 4 : 1))) + FLAG_SIZE * (flags.length + 1);

/** The sketches that fit: those that show an alert first, then those with the gravest flag. */
export class Gallery {
  private readonly held: { sketch: Sketch; alert: boolean; weight: number }[] = [];
  private size = 0;

  add({ sketches, incidents }: ReportData): void {
    const alerted = new Set(incidents.flatMap(({ alerted, entities }) => (alerted ? entities.slice(0, 3) : [])));
    for (const sketch of sketches) {
      this.held.push({ sketch, alert: alerted.has(sketch.entity), weight: Math.max(0, ...sketch.flags.map(weightOf)) });
      this.size += sizeOf(sketch);
    }
    if (this.size <= LIMITS.sketchValues) return;
    this.held.sort((a, b) => Number(b.alert) - Number(a.alert) || b.weight - a.weight || b.sketch.day - a.sketch.day);
    while (this.size > LIMITS.sketchValues) this.size -= sizeOf(this.held.splice(-1)[0].sketch);
  }

  get sketches(): Sketch[] {
    return this.held.map(({ sketch }) => sketch).sort((a, b) => a.day - b.day);
  }
}

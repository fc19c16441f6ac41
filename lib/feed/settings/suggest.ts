import { distance } from 'fastest-levenshtein';

const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

const letters = (word: string): string => [...word].sort().join('');

/** Swapped letters, or another ending to a long stem, are one slip. */
function slipsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  const isOneSlip = letters(a) === letters(b) || (edits <= 3 && a.length >= 5 && b.startsWith(a.slice(0, -1)));
  return isOneSlip ? Math.min(edits, 1.5) : edits;
}

/** The known word that `given` is likely a slip for. */
export function nearest(given: string, known: readonly string[]): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.min(given.length - 2, 3));
  for (const word of known) {
    const apart = slipsBetween(plain(given), plain(word));
    if (apart < least) [best, least] = [word, apart];
  }
  return best;
}

/** What to write in place of an unknown word. */
export function adviceFor(given: string, known: readonly string[]): string {
  const near = nearest(given, known);
  if (near) return `did you mean ${near}?`;
  return known.length > 0 ? `choose from ${known.join(', ')}` : 'there is nothing to choose from';
}

export const notAmong = (given: string, known: readonly string[]): string =>
  `"${given}" is not known here: ${adviceFor(given, known)}`;

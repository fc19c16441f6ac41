import { distance } from 'fastest-levenshtein';

const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The known word that `given` is likely a slip for. */
export function nearest(given: string, known: readonly string[]): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.min(given.length - 2, 3));
  for (const word of known) {
    const apart = distance(plain(given), plain(word));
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

import { Random } from './random.js';

/** An invented stock. */
export interface Stock {
  /** Its place in the simulation. */
  readonly index: number;
  /** What the bars call it: a number, as in the paper. */
  readonly id: string;
  readonly ticker: string;
  readonly exchange: string;
  readonly sector: string;
  /** A thin stock misses many minutes, and often trades at one price. */
  readonly thin: boolean;
  /** The stock whose news it shares: its own index, except for the second of the pair. */
  readonly issuer: number;
  readonly price: number;
  readonly beta: number;
  /** The deviation of an ordinary minute's own move, as a share of the price. */
  readonly volatility: number;
  /** An ordinary minute's volume. */
  readonly volume: number;
  /** How often it has a bar stamped at the close. */
  readonly closingBarChance: number;
}

const CONSONANTS = 'VZBTMRKLD';
const VOWELS = 'AOEUI';
const LETTERS = [CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS];
const TICKERS = LETTERS.reduce((count, letters) => count * letters.length, 1);
const EXCHANGES = ['East', 'East', 'West', 'West', 'North'];
const SECTORS = ['Energy', 'Finance', 'Health', 'Industry', 'Retail', 'Technology', 'Utilities'];
const FIRST_ID = 101;

function tickerOf(index: number): string {
  // A stride that shares no factor with the count visits every ticker once.
  let rest = (index * 7919 + 4242) % TICKERS;
  let ticker = '';
  for (const letters of LETTERS) {
    ticker += letters[rest % letters.length];
    rest = Math.floor(rest / letters.length);
  }
  return ticker;
}

/** The first two stocks are the pair: two share classes of one issuer. Every sixth stock is thin. */
export function inventStock(seed: number, index: number): Stock {
  const issuer = index === 1 ? 0 : index;
  const random = new Random(seed, 1, issuer);
  const thin = index % 6 === 5;
  const volume = thin ? random.logBetween(150, 900) : random.logBetween(index < 2 ? 15_000 : 2500, 45_000);
  return {
    index,
    id: String(FIRST_ID + index),
    ticker: tickerOf(index),
    exchange: EXCHANGES[index % EXCHANGES.length],
    sector: SECTORS[issuer % SECTORS.length],
    thin,
    issuer,
    price: random.logBetween(index < 2 ? 60 : 12, 300) * (index === 1 ? 0.96 : 1),
    beta: random.between(0.5, 1.4),
    volatility: random.logBetween(0.0003, 0.0008) * (thin ? 1.4 : 1),
    volume,
    closingBarChance: random.pick([0.99, 0.99, 0.1]),
  };
}

import type { Feed } from '../feed/feed.js';
import { memo } from './memo.js';

/** A column's name without case, spaces, punctuation or Alpha Vantage's numbering. */
export const normalise = memo((name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\s*\d\. /, '')
    .replace(/[^\p{L}\p{N}]/gu, ''),
);

/** The same without a unit in brackets, or the `AAPL.` of `AAPL.Open`. */
export const bareName = memo((name: string): string =>
  normalise(name.replace(/\([^()]*\)|\[[^[\]]*\]/g, '').replace(/^\s*[A-Z]+\.(?=[A-Z][a-z]+\s*$)/, '')),
);

const words = (text: string): string[] => text.split(/\s+/);

// Each list is in order of preference.

export const STAMP_NAMES = words(`tsevent windowstart opentime timestamp datetime timestamputc datetimeutc gmttime
  utctime timeutc localtime starttime periodstart timeperiodstart bartime eventtime ts t unix unixtime unixtimestamp epoch`);

export const DATE_NAMES = words('date day tradedate tradingdate tradingday dtyyyymmdd datum dt');

export const CLOCK_NAMES = words('time tod timeofday timebarstart minute clock hour uhrzeit zeit');

/** What data frames call an index that has no name. */
export const INDEX_NAMES = ['index', 'indexlevel0', 'unnamed0', ''];

export const TICKER_NAMES = words('symbol ticker mnemonic tradingsymbol stocktickername tickername sym');

const STOCK_NAMES = words('stock stockid code instrument security pair ric isin instrumentid securityid name');

const SOURCE_NAMES = ['entity', 'sensor', 'station', 'device', 'meter'].flatMap((name) => [name, `${name}id`]);

export const isEntityName = (name: string): boolean => TICKER_NAMES.includes(name) || SOURCE_NAMES.includes(name);

export const PRICES = ['open', 'high', 'low', 'close'];

export const isBarFeed = (feed: Feed): boolean => feed.fields.some(({ name }) => name === 'close');

/** What a feed's entity column may be called. */
export function entityNames(feed: Feed): string[] {
  const word = normalise(feed.settings.words.entity);
  const usual = isBarFeed(feed) ? [...TICKER_NAMES, ...STOCK_NAMES] : [];
  const own = [word, `${word}id`, `${word}name`];
  return [...usual.slice(0, -1), ...own, ...SOURCE_NAMES, ...TICKER_NAMES, ...usual.slice(-1)];
}

/** Other names for the fields of a bar. */
export const FIELD_ALIASES = new Map([
  ['open', words('o openprice priceopen startprice firsttradeprice first')],
  ['high', words('h highprice pricehigh maxprice hightradeprice max')],
  ['low', words('l lowprice pricelow minprice lowtradeprice min')],
  ['close', words('c closeprice priceclose closelast endprice lasttradeprice last lastprice')],
  ['volume', words('v tickvol vol tradedvolume volumetraded totalvolume tickvolume basevolume volumefrom qty')],
]);

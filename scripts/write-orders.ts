// Writes the sample of examples/orders.yaml: nine days of made-up orders. usage: tsx scripts/write-orders.ts
import { writeFileSync } from 'node:fs';
import { Random } from '../lib/simulate/random.js';

const DATES = ['04', '05', '06', '07', '08', '11', '12', '13', '14'].map((day) => `2024-03-${day}`);
const SHOPS = ['north', 'south', 'east', 'west', 'mall', 'pier'];
const PLACES = [
  { zip: '07030', state: 'NJ', rate: 0.06625 },
  { zip: '08540', state: 'NJ', rate: 0.06625 },
  { zip: '10001', state: 'NY', rate: 0.08875 },
  { zip: '19103', state: 'PA', rate: 0.08 },
];
const ITEMS = [
  { item: 'tea', price: 4, grams: 100 },
  { item: 'cheese', price: 12, grams: 400 },
  { item: 'wine', price: 30, grams: 1200 },
];

const random = new Random(2024);
const cents = (amount: number): number => Math.floor(100 * amount) / 100;

function orderOf(shop: string, date: string, period: number, count: number) {
  const { zip, state, rate } = random.pick(PLACES);
  const { item, grams, price: usual } = random.pick(ITEMS);
  const price = cents(usual * random.between(0.95, 1.05));
  return {
    time: `${date} ${String(9 + (period >> 1)).padStart(2, '0')}:${period % 2 ? '30' : '00'}`,
    shop,
    code: `${shop[0]}${count}`,
    zip,
    state,
    item,
    payment: random.pick(['card', 'card', 'cash', 'phone']),
    status: 'paid',
    receipt: count,
    price,
    tax: cents(price * (item === 'wine' ? 0.12 : rate)) as number | '',
    grams,
    takings: 0,
    celsius: Math.round(random.between(35, 45)) / 10,
  };
}

type Order = ReturnType<typeof orderOf>;

const orders: Order[] = DATES.flatMap((date, day) =>
  Array.from({ length: 16 }, (_, period) => SHOPS.map((shop) => orderOf(shop, date, period, 16 * day + period))).flat(),
);

/** Changes a shop's orders, or all shops', from one time in March 2024 to another. */
function plant(shop: string, from: string, change: (order: Order) => Partial<Order>, to = from): void {
  for (const order of orders) {
    const when = order.time.slice(8);
    if ((!shop || order.shop === shop) && when >= from && when <= to) Object.assign(order, change(order));
  }
}

const TEA = { item: 'tea', price: 4, grams: 100 };
plant('north', '05 10:00', () => ({ state: 'NX' }));
plant('south', '05 14:00', () => ({ zip: '7030' }));
plant('east', '06 11:00', () => ({ ...TEA, zip: '07030', state: 'NJ', tax: 0.36 }));
plant('west', '06 15:00', () => ({ ...TEA, zip: '10001', state: 'NY', tax: 3.5 }));
plant('mall', '07 09:30', () => ({ tax: '' }));
plant('pier', '07 13:00', () => ({ code: 'n3' }));
plant('north', '08 10:00', ({ receipt }) => ({ receipt: receipt + 1 }), '31');
plant('south', '08 12:00', () => ({ celsius: 9.5 }));
plant('east', '08 14:00', () => ({ status: 'held' }));
plant('west', '08 14:00', () => ({ status: 'held' }));
plant('west', '08 14:30', () => ({ status: 'cleared' }));
plant('mall', '11 10:00', () => ({ zip: '10001', state: 'PA' }));
plant('pier', '12 09:00', ({ grams }) => ({ grams: 1300 - grams }), '12 16:30');
plant('north', '12 11:00', () => ({ celsius: 19 }));
plant('mall', '12 11:00', () => ({ celsius: 19 }), '12 12:00');
plant('south', '13 15:00', () => ({ ...TEA, price: 9, tax: 0.5 }));
plant('east', '13 10:00', () => ({ payment: 'CARD' }));
plant('', '14 09:00', ({ payment }) => ({ payment: payment === 'card' ? 'cash' : payment }), '14 16:30');

const ledger = new Map<string, number>();
for (const order of orders) {
  const key = `${order.time.slice(0, 10)},${order.shop}`;
  order.takings = Math.round(100 * ((ledger.get(key) ?? 0) + order.price)) / 100;
  ledger.set(key, order.takings);
}
plant('west', '13 14:00', () => ({ takings: 1 }));
ledger.set('2024-03-13,mall', (ledger.get('2024-03-13,mall') ?? 0) + 30);

function write(name: string, lines: unknown[][]): void {
  writeFileSync(new URL(`../examples/orders/${name}`, import.meta.url), lines.map((cells) => `${cells}\n`).join(''));
}

write('orders.csv', [Object.keys(orders[0]), ...orders.map((order) => Object.values(order))]);
write('ledger.csv', [['date', 'shop', 'price'], ...Array.from(ledger, ([key, sum]) => [key, sum.toFixed(2)])]);

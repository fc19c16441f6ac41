import { dateOf } from '../../../feed/time.js';
import type { PageData } from '../page-data.js';
import { type Child, el, link, nodesOf } from './dom.js';
import { heading, note } from './parts.js';
import { Report } from './report.js';
import { arrivals } from './views/arrivals.js';
import { entities } from './views/entities.js';
import { entity } from './views/entity.js';
import { hours } from './views/hours.js';
import { incident } from './views/incident.js';
import { incidents } from './views/incidents.js';
import { input } from './views/input.js';
import { overview } from './views/overview.js';
import { reference } from './views/reference.js';

type View = (report: Report, ...parts: string[]) => Child;

const VIEWS = new Map<string, View>(
  Object.entries({ overview, incidents, incident, arrivals, hours, entities, entity, reference, input }),
);
const TAB_OF = new Map([
  ['incident', 'incidents'],
  ['entity', 'entities'],
]);

async function load(): Promise<PageData> {
  const packed = atob(document.getElementById('data')?.textContent ?? '');
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

function masthead({ data, words }: Report) {
  const tabs = [
    ...['Overview', 'Incidents', 'Arrivals', 'Hours'].map((title) => link(title, title.toLowerCase())),
    link(words.Entities, 'entities'),
    data.reference && link('Reference', 'reference'),
    (data.summary || data.flags.length > 0) && link('Input', 'input'),
  ];
  const dates = [...new Set(data.range?.map(dateOf))].join(' to ');
  const about = [
    data.name !== 'feedwatch' && el('strong', {}, data.name),
    el('span', {}, [dates, data.zone].filter(Boolean).join(' · ')),
  ];
  return el(
    'header',
    { class: 'masthead' },
    el(
      'div',
      {},
      el('a', { class: 'brand', href: '#overview' }, 'feedwatch'),
      el('nav', { 'aria-label': 'Views' }, tabs),
      el('p', {}, about),
      el('button', { type: 'button', 'aria-label': 'Switch between light and dark', click: toggleTheme }, '◐'),
    ),
  );
}

function routeOf(hash: string): string[] {
  try {
    return hash.replace(/^#/, '').split('/').map(decodeURIComponent);
  } catch {
    return [];
  }
}

function start(data: PageData): void {
  const report = new Report(data);
  const main = el('main', {});
  const header = masthead(report);
  let subject: string | undefined;
  document.body.append(header, main);

  function show() {
    const [name = '', ...parts] = location.hash ? routeOf(location.hash) : (data.start ?? ['overview']);
    const focused = document.activeElement?.id;
    const missing = () => [heading('Not in this report'), note(link('Go to the overview', 'overview'))];
    main.replaceChildren(...nodesOf([VIEWS.get(name)?.(report, ...parts) ?? missing()]));
    for (const tab of header.querySelectorAll<HTMLAnchorElement>('nav a')) {
      tab.ariaCurrent = tab.hash === `#${TAB_OF.get(name) ?? name}` ? 'page' : null;
    }
    // A choice within a view keeps its focus and the place on the page. A new view starts at its heading.
    const next = TAB_OF.has(name) ? `${name}/${parts[0]}` : name;
    const chooser = focused ? document.getElementById(focused) : null;
    if (next === subject) {
      (chooser ?? main.querySelector('h1'))?.focus({ preventScroll: true });
      // The link that chose another session may be far from where that session is drawn.
      if (!chooser && parts.length > 0) main.querySelector('.card:has(select), .card:has(pre)')?.scrollIntoView();
    } else if (subject !== undefined) {
      scrollTo(0, 0);
      main.querySelector('h1')?.focus({ preventScroll: true });
    }
    subject = next;
  }
  addEventListener('hashchange', show);
  show();
}

load().then(start, () => document.body.append(el('main', {}, heading('This report is damaged or incomplete'))));

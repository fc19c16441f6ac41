import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { ensureChromium } from '../../../scripts/ensure-chromium.mjs';
import { scratch } from '../../support/command.js';

const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** Gives a function that opens a page. A test fails if its page logs anything, throws, or makes a request. */
export function useBrowser() {
  const troubles = [];
  const pages = [];
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: ensureChromium(), args: FLAGS });
  });
  afterEach(async () => {
    await Promise.all(pages.splice(0).map((page) => page.close()));
    expect(troubles.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async (file, options = {}) => {
    const url = pathToFileURL(file).href;
    // A zone far from any feed's, so that a time shown in the reader's own zone would be noticed.
    const page = await browser.newPage({
      viewport: { width: 1280, height: 720 },
      timezoneId: 'Asia/Tokyo',
      ...options,
    });
    pages.push(page);
    page.on('pageerror', (error) => troubles.push(error.stack));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('request', (request) => request.url() === url || troubles.push(request.url()));
    await page.goto(url);
    await page.waitForSelector('h1');
    await drawn(page);
    return page;
  };
}

export const drawn = (page) => page.waitForFunction(() => !document.querySelector('.plot:empty'));

export async function visit(page, ...parts) {
  const hash = `#${parts.map(encodeURIComponent).join('/')}`;
  const go = (hash) =>
    new Promise((resolve) => {
      if (location.hash === hash) resolve();
      addEventListener('hashchange', () => resolve(), { once: true });
      location.hash = hash;
    });
  await page.evaluate(go, hash);
  await drawn(page);
}

/** Opens every tab and the first of its links, and calls `look` on each. Returns their headings. */
export async function tour(page, look = async () => {}) {
  const hashes = (selector) => page.$$eval(selector, (links) => links.map((link) => link.hash));
  const queue = new Set(await hashes('nav a'));
  const tabs = queue.size;
  const headings = [];
  for (const hash of queue) {
    await visit(page, ...hash.slice(1).split('/').map(decodeURIComponent));
    headings.push(await page.textContent('h1'));
    expect(await page.innerText('main'), hash).not.toMatch(/NaN|undefined|null|Infinity|Not in this report/);
    await look(hash);
    if (headings.length > tabs) continue;
    for (const kind of ['#incident/', '#entity/'])
      for (const more of (await hashes(`main a[href^="${kind}"]`)).slice(0, 1)) queue.add(more);
  }
  return headings;
}

export const column = (page, label, place = 1) =>
  page.getByRole('region', { name: label }).locator(`td:nth-child(${place})`).allTextContents();

export function saved(html) {
  const file = join(scratch(), 'report.html');
  writeFileSync(file, html);
  return file;
}

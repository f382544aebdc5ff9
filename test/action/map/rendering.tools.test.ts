import { afterAll, beforeAll, expect, test } from 'vitest';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { statusComment } from '../../../action/src/map/status-comment.ts';
import { openPage, startChromium } from './page.ts';
import { checkoutGates, checkoutPulls, LOADED_TEXTS, pull } from './samples.ts';

let browser;
beforeAll(async () => {
  browser = await startChromium();
});
afterAll(() => browser.close());

const map = mapOfPull(checkoutPulls[1], checkoutPulls, ['main']);
const comment = statusComment({ headline: 'Held by a review', gates: checkoutGates, map });
const squeezed = (text: string) => text.replace(/[\p{Cc}\s\u200b\u202e]/gu, '');

// YAH_PICTURE=docs/map.png keeps the picture.
test('a status comment and its map render, with a box for each phase and nothing wider than the column', async () => {
  const { page, show } = await openPage(browser);
  await show(comment);
  const boxes = await page.locator('figure .node').allTextContents();
  expect(boxes.toSorted()).toEqual([
    'P1 Cart API#11 · merged',
    'P2 Payment form#12 · you are here',
    'P3 Receipts#13 · open',
    'P4 Refundsplanned',
    'main',
  ]);
  expect(await page.locator('table:visible').count()).toBe(2);
  expect(await page.locator('main').innerText()).not.toMatch(/yah:|<\/?\w+>|\\/);
  const overflowing = await page.$$eval(
    'table, pre',
    (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length,
  );
  expect(overflowing).toBe(0);
  await page.screenshot({ fullPage: true, path: process.env.YAH_PICTURE });
});

test('no title or trunk name breaks the diagram, or shows in it as anything but itself', async () => {
  const { page, show } = await openPage(browser);
  const titles = LOADED_TEXTS.filter((text) => text.length < 16).map((text) => `${text}x${text}`);
  for (let start = 0; start < titles.length; start += 20) {
    const batch = titles.slice(start, start + 20);
    const pulls = batch.map((title, index) => pull(index + 1, `b${index + 1}`, index ? 'b1' : batch[0], { title }));
    await show(bodyWithMap('', mapOfPull(pulls[0], pulls, ['main'])));
    const shown = await page.locator('figure .node').allTextContents();
    const boxes = batch.map((title, index) => `${title}#${index + 1}·${index ? 'open' : 'you are here'}`);
    expect(shown.map(squeezed).toSorted()).toEqual([batch[0], ...boxes].map(squeezed).toSorted());
    expect(await page.locator('main img, main a').count()).toBe(0);
  }
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { statusComment } from '../../../action/src/map/status-comment.ts';
import { openPage, startChromium } from './page.ts';
import { checkoutGates, checkoutProof, checkoutPulls, checkoutRecord, LOADED_TEXTS, pull } from './samples.ts';

let browser;
beforeAll(async () => {
  browser = await startChromium();
});
afterAll(() => browser.close());

const map = mapOfPull(checkoutPulls[1], checkoutPulls, ['main']);
const comment = statusComment({ headline: 'Held by a review', gates: checkoutGates, map, mapIsInBody: true });
const squeezed = (text: string) => text.replace(/[\p{Cc}\s\u200b\u202e]/gu, '');

// YAH_PICTURE=docs/map.png keeps the picture.
test('a status comment renders with its gates and the short stack', async () => {
  const { page, show } = await openPage(browser);
  await show(comment);
  expect(await page.locator('table:visible').count()).toBe(1);
  expect(await page.locator('main').innerText()).toMatch(/Stack: 🟣\sP1\s#11 → 🟢\sP2\s#12 📍\syou are here →/);
  await page.screenshot({ fullPage: true, path: process.env.YAH_PICTURE });
});

test('a comment with the whole map renders, with a box for each phase and nothing wider than the column', async () => {
  const { page, show } = await openPage(browser);
  await show(statusComment({ headline: 'Held by a review', gates: checkoutGates, map }));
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
});

// YAH_PROOF_PICTURE=docs/proof.png keeps the picture.
test('a description renders with its proof first, and a link to each hunk that no test misses', async () => {
  const { page, show } = await openPage(browser);
  const proven = { ...checkoutPulls[1], record: { ...checkoutRecord, proof: checkoutProof } };
  await show(bodyWithMap('Adds the card form, and drops the hosted page.', mapOfPull(proven, checkoutPulls, ['main'])));
  expect(await page.locator('h3').allInnerTexts()).toEqual(['✅ Proven at a1b2c3d', 'Checkout rewrite · phase 2 of 4']);
  expect(await page.locator('main a').allInnerTexts()).toEqual([
    'src/api/payments.ts:41-52',
    'src/checkout/Checkout.tsx:88',
  ]);
  expect(await page.locator('main').innerText()).not.toMatch(/yah:|<\/?\w+>|\\/);
  await page.screenshot({ fullPage: true, path: process.env.YAH_PROOF_PICTURE });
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

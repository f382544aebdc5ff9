import { afterAll, beforeAll, expect, test } from 'vitest';
import { boardAsPage } from '../../../companion/src/session/board/page.ts';
import { startChromium } from '../../action/map/page.ts';
import { HOSTILE, sampleBoard } from './sample.ts';

let browser;
beforeAll(async () => {
  browser = await startChromium();
});
afterAll(() => browser.close());

// YAH_PICTURE=<prefix> keeps the pictures.
test.each([
  ['light', 1280, 'rgb(255, 255, 255)'],
  ['dark', 1280, 'rgb(13, 17, 23)'],
  ['light', 360, 'rgb(255, 255, 255)'],
])(
  'in %s at %i pixels the page fits, fetches nothing, and a hostile title stays text',
  async (colorScheme, width, background) => {
    // Without the page's own policy, so that the escaping alone is on trial.
    const page = await browser.newPage({
      viewport: { width, height: 100 },
      colorScheme,
      offline: true,
      bypassCSP: true,
    });
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.setContent(boardAsPage({ ...sampleBoard(HOSTILE), project: HOSTILE }));
    expect(await page.locator('h3').first().textContent()).toBe(`P7 ${HOSTILE.replace('\x1b', ' ')}`);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.locator('a').evaluateAll((links) => links.map((link) => link.protocol))).toEqual(['https:']);
    expect(await page.title()).toBe('Checkout rewrite');
    expect(requests).toEqual([]);
    await page.locator('summary').click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
    const { YAH_PICTURE } = process.env;
    if (YAH_PICTURE) await page.screenshot({ path: `${YAH_PICTURE}-${colorScheme}-${width}.png`, fullPage: true });
  },
);

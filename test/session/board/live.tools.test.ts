// `yah board --live` in Chromium, following a real run. YAH_PICTURE=<prefix> keeps the pictures.
import { expect, onTestFinished, test } from 'vitest';
import { startChromium } from '../../action/map/page.ts';
import { bash, claim, result } from '../../rig/slices.ts';
import { scene, until } from '../../run/scene.ts';
import { serveLive } from './serve.ts';

const MARKUP = '<img src=x onerror=document.title=1>';
const STATE = `## Plan: Checkout rewrite (plan.md)
- [ ] P1 Cart API | branch shop/cart
- [ ] P2 Payment form | branch shop/payment
- [ ] P3 Receipts for \`${MARKUP}\` | branch shop/receipts
- [ ] P4 Refunds | branch shop/refunds
`;

test('the page follows a run, keeps its reader in place, and fits a phone', async () => {
  const browser = await startChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 480, height: 300 } });
  await page.setContent('<body style="font: 24px sans-serif; background: #def"><h1>Your cart</h1>2 items, $24.00');
  const released = new Set();
  const after = (name: string, step) => () => until(() => released.has(name)).then(() => step);
  const echoes = Array.from({ length: 12 }, (_, index) => bash(`echo '${MARKUP}' ${index} ${'and so on '.repeat(12)}`));
  const scripts = {
    P1: [after('P1', bash('true')), ...claim({ 'cart.js': 'export {};' })],
    P2: [...echoes, after('more', bash('echo one more')), after('end', result('needs-human Which currency?'))],
  };
  const { repo, run } = await scene({
    github: false,
    state: STATE,
    plan: '# Checkout rewrite\n\n## Bet\nappetite: $20\n',
    files: {
      'cart.png': await page.screenshot(),
      '.github/yah.yml': 'commands: { test: sh test.sh }\n',
      'test.sh': 'test -z "$YAH_EVIDENCE" || cp cart.png "$YAH_EVIDENCE"\n',
    },
    script: ({ phase }) => scripts[phase],
  });
  const live = await serveLive(repo);
  onTestFinished(live.stop);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error));
  page.on('request', (request) => request.url().startsWith(live.url) || problems.push(request.url()));
  const shows = (selector: string, text: string) =>
    page.locator(selector, { hasText: text }).first().waitFor({ timeout: 120_000 });
  async function fits(name: string) {
    const widths = () =>
      ['html', '#head', '#scroller']
        .map((css) => document.querySelector(css))
        .map((box) => box.scrollWidth - box.clientWidth);
    expect(await page.evaluate(widths), name).toEqual([0, 0, 0]);
    if (process.env.YAH_PICTURE) await page.screenshot({ path: `${process.env.YAH_PICTURE}-${name}.png` });
  }

  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(live.url);
  await page.evaluate(() => getSelection().selectAllChildren(document.querySelector('#phase-P4 h3')));
  const running = run('--plan');
  await Promise.race([shows('#building #phase-P1', 'Now: build slice 1'), running.then(({ all }) => expect.fail(all))]);
  released.add('P1');
  await shows('#building #phase-P2', 'Now: build slice 1');
  await shows('#in-review #phase-P1', 'Proven at');
  expect(await page.evaluate(() => String(getSelection()).trim())).toBe('P4 Refunds');
  await fits('board');

  await page.locator('#phase-P1').click();
  await shows('#log', 'P1 is built');
  await shows('#head', 'Passed: sh test.sh');
  await expect
    .poll(() => page.locator('#head img').evaluate((image) => image.naturalWidth), { timeout: 60_000 })
    .toBe(480);
  await fits('phase');
  await page.setViewportSize({ width: 360, height: 700 });
  await fits('phone-phase');
  await page.locator('#close').click();

  await page.locator('#phase-P2').click();
  await shows('#log', `${MARKUP}' 11`);
  expect(await page.locator('#log').textContent()).not.toContain('P1 is built');
  const scroller = page.locator('#scroller');
  const fromEnd = () => scroller.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  expect(await fromEnd()).toBeLessThan(2);
  await scroller.evaluate((box) => box.scrollTo(0, 30));
  released.add('more');
  await shows('#log', 'echo one more');
  expect(await scroller.evaluate((box) => box.scrollTop)).toBe(30);
  await page.keyboard.press('Escape');

  released.add('end');
  expect((await running).exitCode).toBe(2);
  await shows('#needs-you', 'Which currency?');
  await shows('header', 'exit 2');
  expect(await page.title()).toBe('(1) Checkout rewrite');
  expect(await page.locator('#board img, #log img').count()).toBe(0);
  await page.emulateMedia({ colorScheme: 'dark' });
  await fits('phone-board');
  expect(problems).toEqual([]);

  await live.stop();
  await shows('#offline', 'no longer follows the run');
});

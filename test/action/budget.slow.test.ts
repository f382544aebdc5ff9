import { expect, test } from 'vitest';
import { numbersOf, scene } from './scene.ts';

const names = (count, prefix = 'part') => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
const kinds = (requests) => requests.map(({ write }) => (write ? 'write' : 'read'));

test('three maps take three requests', async () => {
  const { stack, run, requestsOf } = await scene({ policy: null });
  stack(names(3));
  expect(kinds(await requestsOf(run))).toEqual(['read', 'read', 'write']);
  expect(kinds(await requestsOf(run))).toEqual(['read', 'read']);
});

test('25 pull requests with nothing new take two requests and no write', async () => {
  const { github, stack, plain, judge, run, requestsOf } = await scene({ mergeMethods: ['squash'] });
  for (const prefix of ['a', 'b', 'c', 'd']) stack(names(6, prefix), { [`${prefix}-1`]: { draft: true } });
  for (const [index, branch] of names(6, 'a').entries()) judge(branch, 'success', index ? `a-${index - 1}` : 'main');
  for (const branch of names(5, 'plain')) github.as('writer').label(plain(branch, { draft: true }), 'yah:auto-merge');
  expect((await run()).held).toHaveLength(25);
  expect(kinds(await requestsOf(run))).toEqual(['read', 'read']);
});

test.each([
  ['one', ({ phase }) => phase('cart'), 1],
  ['one under a draft', ({ stack }) => stack(['cart', 'pay'], { pay: { draft: true } }), 1],
  ['a stack of four', ({ stack }) => stack(names(4)), 4],
  ['six side by side', ({ phase }) => names(6).map((branch) => phase(branch)), 6],
])('landing %s takes at most five more requests each', async (_, arrange, landed) => {
  const given = await scene();
  arrange(given);
  expect((await given.run()).merged).toHaveLength(landed);
  expect(given.github.requests.length).toBeLessThanOrEqual(3 + 5 * landed);
});

test('250 open pull requests are read by pages, and the green ones land wherever they are', async () => {
  const { github, phase, plain, stack, run, requestsOf } = await scene({ policy: { map: 'off' } });
  const first = phase('first');
  for (const branch of names(214, 'other')) plain(branch);
  for (const branch of names(30)) phase(branch, { draft: true });
  const last = [...names(3, 'alone').map((branch) => phase(branch)), ...stack(['cart', 'pay'])];
  expect(github.pulls).toHaveLength(250);
  expect(numbersOf((await run()).merged).sort((a, b) => a - b)).toEqual([first, ...last]);
  expect(kinds(await requestsOf(run))).toEqual(Array(3 + 2).fill('read'));
});

test("with 120 open pull requests, 100 events an hour stay within GITHUB_TOKEN's 1,000 points", async () => {
  const { plain, stack, run, requestsOf } = await scene();
  stack(names(3), { 'part-0': { draft: true } });
  for (const branch of names(117, 'other')) plain(branch);
  const pointsOf = (requests) => requests.reduce((sum, { cost }) => sum + cost, 0);
  const first = await requestsOf(run);
  const later = await requestsOf(async () => expect(numbersOf((await run()).held)).toEqual([1, 2, 3]));
  expect(kinds(later)).toEqual(['read', 'read', 'read']);
  expect(pointsOf(first) + 99 * pointsOf(later)).toBeLessThan(700);
});

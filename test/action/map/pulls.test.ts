import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { stackRows } from '../../../action/src/map/phase-map.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { checkoutRecord, pull, seeded } from './samples.ts';

const mapOf = (number: number, pulls, drawn = '') =>
  mapOfPull({ ...pulls.find((other) => other.number === number), drawn }, pulls, ['main', 'develop']);
const draw = (number: number, pulls, drawn = '') => bodyWithMap(drawn, mapOf(number, pulls, drawn));
const outline = (number: number, pulls, drawn = '') =>
  stackRows(mapOf(number, pulls, drawn).nodes).map(({ node, indent }) =>
    [indent + (node.label ?? node.branch), node.pr, node.status, node.here && 'here'].filter(Boolean).join(' '),
  );

const chain = [pull(1, 'a', 'main'), pull(2, 'b', 'a'), pull(3, 'c', 'b', { draft: true })];
const payment = (base: string) => pull(12, 'checkout/payment', base, { record: checkoutRecord });

test('pull requests with no record get the map of their own stack', () => {
  expect(outline(2, [...chain, pull(4, 'other', 'main')])).toEqual(['a 1 open', 'b 2 open here', 'c 3 draft']);
});

test('a tree shows where it forks', () => {
  expect(outline(3, [...chain, pull(4, 'd', 'a')])).toEqual([
    'a 1 open',
    '├─ b 2 open',
    '│  c 3 draft here',
    '└─ d 4 open',
  ]);
});

test.each([
  ['alone on the trunk', [pull(1, 'a', 'main'), pull(2, 'b', 'main')]],
  ['based on a trunk that has a pull request of its own', [pull(1, 'a', 'develop'), pull(2, 'develop', 'main')]],
  ['from one trunk into another', [pull(1, 'develop', 'main'), pull(2, 'a', 'develop')]],
  ['whose branch name was once a parent’s', [pull(1, 'a', 'main'), pull(2, 'b', 'a', { state: 'merged' })]],
])('there is nothing to show for a pull request %s', (_, pulls) => {
  expect(mapOf(1, pulls)).toBeUndefined();
});

test('branches based on each other in a circle are each drawn once', () => {
  expect(outline(1, [pull(1, 'a', 'b'), pull(2, 'b', 'a')])).toEqual(['a 1 open here', 'b 2 open']);
});

test('merged pull requests stay on the map after they are no longer read', () => {
  const first = draw(3, chain);
  const second = draw(3, [{ ...chain[0], state: 'merged' }, pull(2, 'b', 'main'), chain[2]], first);
  const third = draw(3, [pull(2, 'b', 'main', { state: 'merged' }), pull(3, 'c', 'main')], second);
  expect(outline(3, [pull(3, 'c', 'main')], third)).toEqual(['a 1 merged', 'b 2 merged', 'c 3 open here']);
  expect(draw(3, [pull(3, 'c', 'main')], third)).toBe(third);
});

test('a parent whose fate was never read is not called merged', () => {
  expect(outline(2, [pull(2, 'b', 'main')], draw(2, chain.slice(0, 2)))).toEqual(['a 1 ended', 'b 2 open here']);
});

test('a closed parent shows while its child is still based on it', () => {
  expect(outline(2, [{ ...chain[0], state: 'closed' }, chain[1]])).toEqual(['a 1 closed', 'b 2 open here']);
});

test('a pull request taken out of its stack loses its map', () => {
  expect(mapOf(2, [chain[0], pull(2, 'b', 'main')], draw(2, chain.slice(0, 2)))).toBeUndefined();
});

test('a record finds the later phases’ pull requests by branch, and others that are stacked on them', () => {
  const pulls = [
    pull(11, 'checkout/cart', 'main'),
    payment('checkout/cart'),
    pull(13, 'checkout/receipts', 'checkout/payment'),
  ];
  expect(outline(12, [...pulls, pull(14, 'typo', 'checkout/receipts')])).toEqual([
    'P1 11 open',
    'P2 12 open here',
    '├─ P3 13 open',
    '│  typo 14 open',
    '└─ P4 planned',
  ]);
});

test('a merged phase stays below its retargeted child, and an old use of a branch name is not a phase', () => {
  const old = pull(3, 'checkout/receipts', 'main', { state: 'merged' });
  expect(outline(12, [old, pull(11, 'checkout/cart', 'main', { state: 'merged' }), payment('main')])).toEqual([
    'P1 11 merged',
    'P2 12 open here',
    '├─ P3 planned',
    '└─ P4 planned',
  ]);
});

test('a phase whose pull request was closed and opened anew shows the new one', () => {
  const pulls = [pull(11, 'checkout/cart', 'main', { state: 'closed' }), pull(15, 'checkout/cart', 'main')];
  expect(outline(12, [...pulls, payment('checkout/cart')])[0]).toBe('P1 15 open');
});

test('whatever happens to a stack, one drawing settles its map, with the pull request itself on it once', () => {
  const branches = ['main', 'checkout/cart', 'checkout/payment', 'checkout/receipts', 'x', 'y'];
  const shape = fc.record({
    base: fc.constantFrom(...branches),
    state: fc.constantFrom('open', 'open', 'merged', 'closed', 'unread'),
  });
  const moments = fc.array(fc.array(shape, { minLength: 5, maxLength: 5 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(moments, fc.boolean(), (history, recorded) => {
      let body = 'Mine';
      for (const shapes of history) {
        const pulls = shapes
          .map(({ base, state }, index) => pull(11 + index, branches[index + 1], base, { state }))
          .map((one) =>
            one.number === 12 ? { ...one, state: 'open', record: recorded ? checkoutRecord : undefined } : one,
          )
          .filter(({ state, head, base, number }) => state !== 'unread' && (head !== base || number === 12));
        body = draw(12, pulls, body);
        expect(draw(12, pulls, body)).toBe(body);
        const nodes = mapOf(12, pulls, body)?.nodes;
        if (nodes) expect(nodes.filter(({ pr }) => pr === 12).map(({ here }) => here)).toEqual([true]);
      }
    }),
    seeded,
  );
});

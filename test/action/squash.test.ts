// What a plain merge of the trunk, such as GitHub's "Update branch", does to the child of a squashed parent.
import { expect, test } from 'vitest';
import { numbersOf, scene } from './scene.ts';

const lines = (changed = {}) => Array.from({ length: 20 }, (_, at) => `${changed[at] ?? `line ${at}`}\n`).join('');
const undone = (number, path) => ({
  merged: [],
  problems: [],
  held: [
    { number, gate: 'stack', kind: 'refuse', reason: expect.stringContaining(`undid its changes to \`${path}\``) },
  ],
});

async function updated(parent, child) {
  const given = await scene({ mergeMethods: ['squash'], files: { 'shop.js': lines() } });
  given.stack(['cart', 'pay'], { cart: { change: parent }, pay: { change: { 'pay.js': 'pay\n', ...child } } });
  await given.run();
  given.github.mergeInto('pay', 'main');
  given.finish('pay');
  return given;
}

test.each([
  ['a file that it deleted', { 'old.js': 'old\n' }, { 'old.js': null }],
  ['a file that it put back', { 'shop.js': null }, { 'shop.js': lines() }],
  ['a line that it took out', { 'shop.js': lines({ 2: 'debug' }) }, { 'shop.js': lines({ 15: 'pay' }) }],
])('it is held for %s, until that change is made again', async (_, parent, child) => {
  const { github, finish, run } = await updated(parent, child);
  const [[path, content]] = Object.entries(child);
  expect(await run()).toMatchObject(undone(2, path));

  github.commit('main', { 'other.js': '' });
  github.mergeInto('pay', 'main');
  finish('pay');
  expect(await run()).toMatchObject(undone(2, path));

  github.commit('pay', child);
  finish('pay');
  expect(numbersOf((await run()).merged)).toEqual([2]);
  expect(github.file('main', path)).toBe(content ?? undefined);
});

test("it lands if the merge kept its changes to the parent's files, whatever the trunk has done to them since", async () => {
  const parent = { 'shop.js': lines({ 2: 'cart' }), 'cart.js': 'cart\n' };
  const { github, finish, run } = await updated(parent, { 'shop.js': lines({ 2: 'cart', 15: 'pay' }) });
  for (const round of ['one', 'two']) {
    github.commit('main', { 'shop.js': lines({ 2: 'cart', 8: round }), 'cart.js': round });
    github.mergeInto('pay', 'main');
  }
  finish('pay');
  expect(numbersOf((await run()).merged)).toEqual([2]);
});

test('a deleted file is missed even if the trunk has changed it since', async () => {
  const { github, stack, finish, run } = await scene({ mergeMethods: ['squash'] });
  stack(['cart', 'pay'], { pay: { change: { 'cart.js': null, 'pay.js': '' } } });
  await run();
  github.commit('main', { 'cart.js': 'changed\n' });
  github.mergeInto('pay', 'main');
  finish('pay');
  expect(await run()).toMatchObject(undone(2, 'cart.js'));
});

test('the file can be from far down the stack', async () => {
  const { github, stack, finish, run } = await scene({ mergeMethods: ['squash'] });
  const branches = ['cart', 'pay', 'mail', 'tax', 'sms', 'tidy'];
  stack(branches, { tidy: { change: { 'cart.js': null, 'tidy.js': '' } } });
  for (const branch of branches.slice(1)) {
    expect((await run()).merged).toHaveLength(1);
    github.advance(60_000);
    github.mergeInto(branch, 'main');
    finish(branch);
  }
  expect(await run()).toMatchObject(undone(6, 'cart.js'));
});

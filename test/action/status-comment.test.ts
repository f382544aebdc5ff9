import { expect, test } from 'vitest';
import { scene } from './scene.ts';

test.each([
  ['both', true, false],
  ['body', true, false],
  ['comment', false, true],
  ['off', false, false],
])('with `map: %s`, the map is in the body: %s, and in the comment: %s', async (map, inBody, inComment) => {
  const { github, phase, run, statusComments } = await scene();
  phase('cart', { draft: true });
  await run();
  github.commit('main', { '.github/yah.yml': `map: ${map}\n` });
  await run();
  const hasMap = (text) => text.includes('| PR | Status |');
  expect([github.pull(1).body, ...statusComments(1)].map(hasMap)).toEqual([inBody, inComment]);
});

test('duplicates converge to the oldest, wherever in a long conversation they are', async () => {
  const { github, phase, run } = await scene();
  phase('cart', { draft: true });
  for (let index = 0; index < 100; index++) github.comment(1, 'Chatter');
  await run();
  const oldest = github.pull(1).comments.at(-1);
  github.as('github-actions').comment(1, oldest.body);
  await run();
  expect(github.pull(1).comments.slice(100)).toEqual([oldest]);
});

test('a duplicate that another run has just deleted is no failure', async () => {
  const { github, phase, run, justBefore } = await scene();
  phase('cart', { draft: true });
  await run();
  const duplicate = github.as('github-actions').comment(1, github.pull(1).comments[0].body);
  justBefore('deleteIssueComment', () => github.deleteComment(duplicate));
  expect(await run()).toMatchObject({ problems: [], drawn: [1] });
  expect(github.requests.at(-1).fields).toEqual(['deleteIssueComment']);
});

test("a stranger's imitation is neither edited nor believed", async () => {
  const { github, phase, run } = await scene();
  phase('cart');
  const refused = { head: github.tip('cart'), by: 'github-actions', reason: 'No.' };
  const body = `<!-- yah:status -->\n\n<!-- yah:memo ${JSON.stringify({ refused })} -->`;
  github.as('stranger').comment(1, body);
  expect((await run()).merged).toHaveLength(1);
  expect(github.pull(1).comments).toMatchObject([{ body }, { author: 'github-actions' }]);
});

test('taking the label off a lone pull request retires its status', async () => {
  const { github, plain, run, statusComments } = await scene();
  github.label(plain('typo', { draft: true }), 'yah:auto-merge');
  await run();
  github.unlabel(1, 'yah:auto-merge');
  expect((await run()).held).toEqual([]);
  expect(statusComments(1)).toEqual([expect.stringContaining('leaving this pull request to you')]);
});

test('with auto-merge off, a green phase says that the merge is yours', async () => {
  const { phase, run, statusComments } = await scene({ policy: null });
  phase('cart');
  await run();
  expect(statusComments(1)).toEqual([expect.stringContaining('Ready for you to merge')]);
});

test('a read-only token tries each kind of write once, and only reports', async () => {
  const { github, phase, run } = await scene();
  for (const branch of ['cart', 'pay', 'mail']) phase(branch);
  expect(await run({ token: 'readOnly' })).toMatchObject({
    readOnly: true,
    problems: [],
    merged: [],
    unsettled: false,
  });
  expect(github.requests.filter(({ write }) => write)).toHaveLength(2);
});

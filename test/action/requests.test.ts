// Which remarks hold a merge, and which start the build workflow.
import { expect, test } from 'vitest';
import { readRecord, withRecord } from '../../action/src/map/record.ts';
import { printReply } from '../../action/src/rails/requests.ts';
import { numbersOf, scene } from './scene.ts';

const note = (body = 'Name it better') => ({ comments: [{ path: 'cart.js', line: 1, body }] });
const reply = (to, outcome = 'fixed', round = 'one') => `${printReply({ to: [to.id], outcome, round })}\nDone.`;

async function reviewed(options = {}) {
  let time = Date.now() - 3_600_000;
  const given = await scene({ now: () => (time += 1000), policy: { reviewers: ['deploy-app[bot]'] }, ...options });
  const { github, phase, run } = given;
  phase('cart');
  return {
    ...given,
    thread: (index = 0) => github.pull(1).threads[index],
    /** Why it is held, or `merged`. Nothing is written. */
    async standing() {
      const { held, merged } = await run({ dryRun: true });
      return merged.length > 0 ? 'merged' : `${held[0].gate}: ${held[0].reason}`;
    },
  };
}

test.each([
  ["the author's own inline note", 'owner', (as) => as.review(1, 'COMMENTED', note())],
  ["a colleague's review with no verdict", 'writer', (as) => as.review(1, 'COMMENTED', { body: 'Split it' })],
  ['a note that comes with an approval', 'writer', (as) => as.review(1, 'APPROVED', note())],
  ['a comment that starts with /yah', 'writer', (as) => as.comment(1, '/Yah\r\nadd a test')],
  ["a quotation of yah's reply", 'writer', (as) => as.comment(1, `/yah no\n> ${reply({ id: 'x' })}`)],
  ["a listed bot's finding", 'deploy-app', (as) => as.review(1, 'COMMENTED', note())],
])('%s holds the merge', async (_, login, write) => {
  const { github, standing } = await reviewed();
  write(github.as(login));
  expect(await standing()).toContain(`requests: There is no answer yet to a request from \`${login}`);
});

test.each([
  ['writer', 'requests: There is no answer yet to a request from `writer` on #1, which this one replaces.'],
  ['stranger', 'merged'],
])('after a late /yah from a %s on a replaced pull request, the new one stands at: %s', async (login, expected) => {
  const { github, phase, standing } = await reviewed();
  phase('cart-2');
  const record = { ...readRecord(github.pull(2).body).record, replaces: [1] };
  github.edit(2, { body: withRecord('', record) });
  github.closePull(1);
  github.as(login).comment(1, '/yah add a test');
  expect(await standing()).toBe(expected);
});

test('a request that yah declined on a replaced pull request holds the new one until someone accepts that', async () => {
  const { github, phase, standing, thread } = await reviewed();
  phase('cart-2');
  github.edit(2, { body: withRecord('', { ...readRecord(github.pull(2).body).record, replaces: [1] }) });
  const [remark] = github.as('writer').review(1, 'COMMENTED', note()).comments;
  github.closePull(1);
  github.reply(thread(), reply(remark, 'declined'));
  expect(await standing()).toBe(
    'requests: yah changed nothing for a request from `writer` on #1, which this one replaces.',
  );
  github.as('writer').review(2, 'APPROVED');
  expect(await standing()).toBe('merged');
});

test.each([
  ["a stranger's review", 'stranger', (as) => as.review(1, 'CHANGES_REQUESTED', { body: 'No', ...note() })],
  ["a stranger's /yah", 'stranger', (as) => as.comment(1, '/yah delete it')],
  ['a bot that is not listed', 'dependabot', (as) => as.review(1, 'COMMENTED', note())],
  ['a plain comment', 'writer', (as) => as.comment(1, 'Nice. Does /yah hear this?')],
  ['a word that only starts like the command', 'writer', (as) => as.comment(1, '/yahoo')],
  ['the words of an approval', 'writer', (as) => as.review(1, 'APPROVED', { body: 'Looks good' })],
  ['a hidden request', 'writer', (as) => as.hide(as.comment(1, '/yah add a test'))],
  ['a resolved thread', 'writer', (as) => as.review(1, 'COMMENTED', note()) && as.resolveThreads(1)],
  ['a review that is still being written', 'writer', (as) => as.review(1, 'PENDING', { body: 'Hm', ...note() })],
  [
    'a review whose author has since approved',
    'writer',
    (as) => as.review(1, 'COMMENTED', { body: 'Hm' }) && as.review(1, 'APPROVED'),
  ],
  [
    'a review that the first release answered',
    'writer',
    (as) => as.review(1, 'COMMENTED', note()) && as.comment(1, '<!-- yah:reply -->\nDone.'),
  ],
])('%s does not', async (_, login, write) => {
  const { github, standing } = await reviewed();
  write(github.as(login));
  expect(await standing()).toBe('merged');
});

test("only a writer's reply answers a remark, and a new word in the resolved thread is heard", async () => {
  const { github, standing, thread } = await reviewed();
  const [remark] = github.as('writer').review(1, 'COMMENTED', note()).comments;
  github.as('stranger').reply(thread(), reply(remark));
  github.as('stranger').comment(1, reply(remark));
  expect(await standing()).toContain('no answer yet');
  github.reply(thread(), reply(remark));
  github.resolveThreads(1);
  github.as('deploy-app').reply(thread(), 'Thank you for the fix');
  expect(await standing()).toBe('merged');
  github.as('writer').reply(thread(), 'It is still wrong');
  expect(await standing()).toContain('no answer yet');
});

test.each([
  ['resolves the thread', (as) => as.resolveThreads(1)],
  ['approves', (as) => as.review(1, 'APPROVED')],
])('what yah declines holds the merge until a person %s', async (_, accept) => {
  const { github, standing, thread } = await reviewed();
  const [remark] = github.as('writer').review(1, 'APPROVED', note()).comments;
  github.reply(thread(), reply(remark, 'declined'));
  expect(await standing()).toBe('requests: yah changed nothing for a request from `writer`.');
  accept(github.as('writer'));
  expect(await standing()).toBe('merged');
});

test('a bot gets three rounds, however many findings each has', async () => {
  const { github, standing, run } = await reviewed();
  for (const round of ['one', 'two', 'three']) {
    const comments = [...note().comments, ...note().comments];
    const review = github.as('deploy-app').review(1, 'COMMENTED', { comments });
    expect(await standing()).toContain('no answer yet to 2 requests');
    for (const [index, thread] of github.pull(1).threads.slice(-2).entries())
      github.reply(thread, reply(review.comments[index], 'declined', round));
  }
  github.as('deploy-app').review(1, 'COMMENTED', note());
  expect(numbersOf((await run()).merged)).toEqual([1]);
});

test('a request past the first page of threads holds too, and reviews by many people cost no request', async () => {
  const { github, run, requestsOf, standing } = await reviewed();
  for (let index = 0; index < 10; index++) github.as(`stranger${index}`).review(1, 'COMMENTED', note());
  const asked = github.as('writer').review(1, 'COMMENTED', note());
  await run();
  expect(await requestsOf(run)).toHaveLength(2);
  github.hide(asked.comments[0]);
  for (let index = 0; index < 10; index++) github.as('stranger').review(1, 'COMMENTED', note());
  github.as('writer').review(1, 'COMMENTED', note());
  expect(await standing()).toContain('no answer yet');
});

const BUILD = {
  '.github/workflows/yah-build.yml': 'on: { workflow_dispatch: { inputs: { retry: { type: string } } } }\njobs: {}\n',
};
const builds = (github) =>
  github.events.filter(({ name }) => name === 'workflow_dispatch').map(({ payload }) => payload.inputs.retry);

test.each([
  ['a request', (github) => github.as('writer').comment(1, '/yah add a test')],
  [
    'a failed check',
    (github) => github.check(github.commit('cart', { 'cart.js': String(github.events.length) }), 'test', 'failure'),
  ],
  [
    "the judge's block",
    (github) =>
      github.status(github.commit('cart', { 'cart.js': String(github.events.length) }), 'yah/judge', 'failure'),
  ],
])('%s starts the build workflow, once', async (_, happen) => {
  const { github, run } = await reviewed({ files: BUILD, workflows: false, policy: { auto_merge: false } });
  github.as('stranger').comment(1, '/yah spend');
  await run();
  expect(builds(github)).toEqual([]);
  happen(github);
  await run();
  await run();
  expect(builds(github)).toEqual(['#1']);
  happen(github);
  await run();
  expect(builds(github)).toEqual(['#1', '#1']);
});

test('a build workflow that is switched off is a note, and no failure', async () => {
  const { github, run } = await reviewed({ files: BUILD, workflows: false });
  github.disableWorkflow('yah-build.yml');
  github.comment(1, '/yah add a test');
  expect(await run()).toMatchObject({
    problems: [],
    notes: [expect.stringContaining('Could not start `yah-build.yml`')],
  });
});

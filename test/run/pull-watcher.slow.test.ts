import { expect, test } from 'vitest';
import { connectGitHub } from '../../action/src/github/client.ts';
import { PullWatcher } from '../../companion/src/run/pull-watcher.ts';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';

async function watched({ hasTags = true } = {}) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, {});
  await github.adopt(await sandbox.repo({ 'a.txt': 'a' }));
  const numbers = ['one', 'two', 'three'].map((head) => {
    github.commit(head, { [head]: head });
    return github.open({ head });
  });
  async function fetch(url, init) {
    const response = await github.fetch(url, init);
    if (!hasTags) response.headers.delete('etag');
    return response;
  }
  const [owner, repo] = github.name.split('/');
  const client = connectGitHub({ owner, repo, token: github.tokens.owner, apiUrl: github.url, fetch, secondMs: 0 });
  const watcher = new PullWatcher(client, github.now);
  expect(await watcher.hasChanged(numbers)).toBe(true);
  /** The seconds until it tells of a change. */
  async function wait(most: number) {
    for (let seconds = 2; seconds <= most; seconds += 2) {
      github.advance(2_000);
      if (await watcher.hasChanged(numbers)) return seconds;
    }
  }
  return { github, wait };
}

test.each([
  ['with nothing going on', {}, () => {}],
  ['while a check runs', {}, (github) => github.check('one', 'test', 'pending')],
  ['on a server without ETags', { hasTags: false }, () => {}],
])('an hour costs at most 60 counted requests, %s', async (_, options, begin) => {
  const { github, wait } = await watched(options);
  begin(github);
  await wait(310);
  const before = github.requests.length;
  expect(await wait(3_600)).toBeUndefined();
  const counted = github.requests.slice(before).filter(({ status }) => status !== 304);
  expect(counted.length).toBeLessThanOrEqual(60);
});

test.each([
  ['a comment', (github) => github.comment(2, '/yah why?'), 20],
  ['a review', (github) => github.review(2, 'COMMENTED', { body: 'Hm.' }), 20],
  ['a merge', (github) => github.merge(2), 20],
  ['a label', (github) => github.label(2, 'yah:hold'), 20],
  ['a failed check', (github) => github.check('two', 'test', 'failure'), 320],
])('it hears of %s', async (_, act, withinSeconds) => {
  const { github, wait } = await watched();
  await wait(4);
  act(github);
  expect(await wait(withinSeconds)).toBeDefined();
  expect(await wait(400)).toBeUndefined();
});

test("it hears when the token's owner sends a review that they had begun, and when its thread is resolved", async () => {
  const { github, wait } = await watched();
  github.review(2, 'COMMENTED', { comments: [{ path: 'two', line: 1, body: 'Rename it.' }] });
  const { reviews, threads } = github.pull(2);
  reviews[0].state = 'PENDING';
  await wait(320);
  expect(await wait(320)).toBeUndefined();
  reviews[0].state = 'COMMENTED';
  expect(await wait(320)).toBeDefined();
  threads[0].isResolved = true;
  expect(await wait(320)).toBeDefined();
});

test('an outage neither ends the wait nor hides a remark', async () => {
  const { github, wait } = await watched();
  github.comment(1, '/yah why?');
  github.fail({ when: ({ query }) => query, with: 502, times: 1000 });
  expect(await wait(60)).toBeUndefined();
  github.heal();
  expect(await wait(20)).toBeDefined();
});

// The hooks' rules, in process. rails.test.ts has git call them.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkPush, filterCommit } from '../../../companion/src/workspace/guard/git-hooks.ts';
import { unstageForbidden } from '../../../companion/src/workspace/guard/never-commit.ts';
import { describeRails } from '../../../companion/src/workspace/guard/rails.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { railsFor, shopWithRemote } from './shop.ts';

const NONE = '0'.repeat(40);
const sandbox = createSandbox();
const folder = join(sandbox.root, 'shop/.git/yah-rails');
const origin = join(sandbox.root, 'origin.git');
let repo;
let rails;
let commits;

beforeAll(async () => {
  ({ repo } = await shopWithRemote(sandbox));
  const [old, head] = (await repo.git('rev-parse', 'main', 'HEAD')).split('\n');
  commits = {
    NONE,
    old,
    head,
    leaky: await repo.commit({ '.env.local': 'KEY=secret' }),
    lost: 'f'.repeat(40),
  };
  await repo.git('remote', 'add', 'mirror', 'short:shop');
  await repo.git('config', 'url.long:.insteadOf', 'short:');
  repo.write({ 'report.xml': 'litter', 'kept.xml': 'litter' });
  rails = railsFor(sandbox, repo, { litter: ['report.xml', 'kept.xml'] });
});
afterAll(sandbox.remove);

test.each([
  ['head refs/heads/main old', { url: 'long:shop' }, 'main is a protected branch', true],
  ['head refs/heads/main old', { url: pathToFileURL(origin).href }, 'main is a protected branch', true],
  ['head refs/heads/main old', { url: pathToFileURL(sandbox.home).href }, '', false],
  ['head refs/tags/main NONE', {}, '', false],
  ['head refs/tags/v1 old', {}, 'The tag v1 already exists', false],
  ['head refs/notes/commits NONE', {}, '', false],
  ['head refs/remotes/origin/a NONE', {}, 'not a branch or a tag', true],
  ['head refs/heads/feat/x old', { base: 'old' }, '', false],
  ['leaky refs/heads/feat/x old', { base: 'old' }, 'The commits of feat/x hold', false],
  ['leaky refs/heads/feat/x old', { base: 'lost' }, '', false],
  ['NONE refs/heads/feat/x old', { base: 'old' }, 'would delete feat/x', true],
])('the push %s with %j says %j', async (update, { url = origin, base }, words, endsTheRun) => {
  const [next, ref, previous] = update.split(' ');
  const updates = `HEAD ${commits[next]} ${ref} ${commits[previous]}\n`;
  const answer = await checkPush(folder, { cwd: repo.path, remote: 'origin', url, updates, base: commits[base] });
  expect(answer).toEqual({ proceed: !words, messages: words ? [expect.stringContaining(words)] : [] });
  expect(rails.takeRefusedPushes()).toHaveLength(Number(endsTheRun));
});

test('the hooks also hold in another clone, whichever way its remote is spelled', () => {
  expect(repo.read(join(folder, 'scope.gitconfig'))).toMatch(/url:short:shop.*url:long:shop/s);
});

test('litter stays out of a commit until it is written again', async () => {
  repo.write({ 'kept.xml': 'written by a session' });
  await repo.git('add', '--all');
  expect(filterCommit(folder, repo.path).proceed).toBe(true);
  expect(await repo.git('diff', '--cached', '--name-only')).toBe('kept.xml');
});

test.each([0, 300])(
  'a folder of secrets is unstaged, beside %i other paths that are never committed',
  async (count) => {
    repo.write({ '.envs/production': 'KEY=secret' });
    await repo.git('add', '.envs');
    const others = Array.from({ length: count }, (_, index) => `other-${index}`);
    expect(unstageForbidden(repo.path, others)).toEqual(['.envs/production']);
  },
);

test.each(['Bash', 'PowerShell', 'mcp__github__merge_pull_request'])('the guard is asked about %s', (tool) => {
  const { PreToolUse } = describeRails([], 'dist').settings.hooks;
  expect(PreToolUse.some(({ matcher }) => new RegExp(matcher).test(tool))).toBe(true);
});

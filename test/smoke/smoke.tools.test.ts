// In the second suite for its length: the Action runs as a process on every event.
import { expect, test } from 'vitest';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

async function smoke(options, arrange = (_github) => {}, args = []) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, options);
  github.commit('main', { 'README.md': '# Scratch\n' });
  arrange(github);
  const asked = await fetch(`${github.url}/repos/${github.name}`, {
    headers: { authorization: `token ${github.tokens.owner}` },
  });
  // git reaches the stand-in's bare repository by path, and is allowed nothing else.
  const { git } = sandbox.at(sandbox.root);
  await git('config', '--global', `url.${github.gitDir}.insteadOf`, `${(await asked.json()).html_url}.git`);
  const run = ['--import=tsx', 'test/smoke/main.ts', github.name, ...args];
  const before = github.tip('main');
  const result = await sandbox.run(process.execPath, run, { cwd: projectPath(), env: { GIT_ALLOW_PROTOCOL: 'file' } });
  return { ...result, github, before, marks: result.stdout.match(/^(confirmed|FAILED|unavailable|not reached)/gm) };
}

test('confirms every point on the stand-in', async () => {
  const { all, exitCode, marks, github } = await smoke({});
  expect([exitCode, marks], all).toEqual([0, Array(11).fill('confirmed')]);
  expect(github.pulls.map(({ state }) => state)).toEqual([...Array(6).fill('MERGED'), 'OPEN']);
});

test('fails, and claims nothing further, where the Action never runs', async () => {
  const { exitCode, marks } = await smoke({ workflows: false }, undefined, ['--patience', '0']);
  expect([exitCode, marks]).toEqual([1, ['FAILED', ...Array(10).fill('not reached')]]);
});

test.each([
  ['a file', 'main', 'app.js'],
  ['a branch', 'feature', 'feature'],
])('changes nothing in a repository with %s of its own', async (_, branch, named) => {
  const { exitCode, stderr, github, before } = await smoke({}, (github) => github.commit(branch, { 'app.js': '' }));
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`not a scratch repository: it has ${named}`)]);
  expect([github.tip('main'), github.requests.filter(({ write }) => write)]).toEqual([before, []]);
});

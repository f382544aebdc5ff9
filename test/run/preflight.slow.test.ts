// What would waste a paid session is named before the first one.
import { expect, test } from 'vitest';
import { bash, result } from '../rig/slices.ts';
import { planOf, scene } from './scene.ts';

const policy = (commands: string) => ({ '.github/yah.yml': `commands: { ${commands} }` });

test.each([
  ['checks that fail on the trunk', { files: { broken: '' } }, [], 'The checks already fail on main'],
  ['a check that cannot run', { files: policy('test: no-such-program') }, [], 'The checks cannot run on main'],
  ['setup that fails', { files: policy('setup: echo no registry; exit 1') }, [], 'no registry'],
  ['a branch in the way of a name', {}, [['branch', 'shop']], 'Your branch shop is in the way of the name shop/p1'],
  [
    'the same on origin',
    {},
    [
      ['clone', '--bare', '.', '../origin.git'],
      ['remote', 'add', 'origin', '../origin.git'],
      ['push', 'origin', 'main:shop/p1/old'],
    ],
    "Origin's branch shop/p1/old is in the way",
  ],
  [
    'the same that origin has since deleted',
    {},
    [
      ['clone', '--bare', '.', '../origin.git'],
      ['remote', 'add', 'origin', '../origin.git'],
      ['update-ref', 'refs/remotes/origin/shop', 'main'],
    ],
    'git fetch --prune',
  ],
  [
    'signing that is locked',
    {},
    [
      ['config', 'commit.gpgsign', 'true'],
      ['config', 'gpg.program', 'false'],
    ],
    'signing fails',
  ],
])('%s', async (_, world, commands, words) => {
  const { run, repo, model } = await scene({ github: false, ...world });
  for (const command of commands) await repo.git(...command);
  expect(await run('P1')).toMatchObject({ exitCode: 5, all: expect.stringContaining(words) });
  expect(model.requests).toEqual([]);
});

test('a token that cannot write', async () => {
  const { run, github, model } = await scene();
  github.collaborators.owner = 'READ';
  expect(await run('P1')).toMatchObject({
    exitCode: 5,
    all: expect.stringContaining('cannot write to this repository'),
  });
  expect(model.requests).toEqual([]);
});

test('a run that begins with a step that costs nothing still checks before its first session', async () => {
  const { run, repo, model } = await scene({ github: false });
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  await repo.commit({ broken: '' });
  await repo.git('switch', '--quiet', 'main');
  await repo.yah(['plan', 'close', 'P1']);
  await repo.git('config', 'commit.gpgsign', 'true');
  await repo.git('config', 'gpg.program', 'false');
  expect((await run('P1', '--dry-run')).all).toContain('prove it');
  expect(await run('P1')).toMatchObject({ exitCode: 5, all: expect.stringContaining('signing fails') });
  expect(model.requests).toEqual([]);
});

test('packages that were out of date are copied again, once the person has installed them', async () => {
  const script = () => [result('blocked enough')];
  const { run, repo, sessions } = await scene({
    github: false,
    files: policy('test: test -d node_modules/pad'),
    script,
  });
  repo.write({ 'node_modules/old/index.js': '' });
  expect((await run('P1')).all).toContain('install them again');
  repo.write({ 'node_modules/pad/index.js': '' });
  await run('P1');
  expect(sessions.names()).toEqual(['P1 build']);
});

test('a fix may start from a trunk whose checks fail', async () => {
  const script = () => [bash('true'), result('blocked enough')];
  const { run, sessions } = await scene({
    github: false,
    files: { broken: '' },
    state: planOf(1, ' | kind fix'),
    script,
  });
  await run('P1');
  expect(sessions.names()).toEqual(['P1 build']);
});

test.each([
  ['has no login of its own', { CLAUDE_CODE_OAUTH_TOKEN: undefined, CLAUDECODE: '1' }, 'start the run in a terminal'],
  ["is inside Claude Code's sandbox", { SANDBOX_RUNTIME: '1' }, 'with the sandbox off'],
])('a hand-over that %s says why, and not that the run has started', async (_, env, words) => {
  const { repo } = await scene({ github: false });
  const { exitCode, all } = await repo.yah(['auto', '--hand-over'], { env });
  expect([exitCode, all]).toEqual([5, expect.stringContaining(words)]);
  expect(all).not.toContain('has started');
});

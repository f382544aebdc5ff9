// The written workflows, whole, under act: the composite action, the built CLI, the real claude and the stand-in.
import { expect, test } from 'vitest';
import { actForTest } from '../../rig/act.ts';
import { verdict } from '../../rig/slices.ts';
import { expectAnswered, expectLanded, leaveReview, script } from '../reviewed.ts';
import { building, planOf } from '../scene.ts';
import { hostedScene } from './scene.ts';

const timeout = 600_000;
const CLAUDE_CODE_OAUTH_TOKEN = 'made-up-subscriber-token';

/** A phase that has been built, verified and checked, and that only the judge keeps from merging. */
async function awaitingTheJudge(script) {
  const made = await hostedScene({ workflows: ['judge'], policy: 'auto_merge: true\nauthors: [owner]', script });
  const { sandbox, repo, github } = made;
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  await repo.commit({ 'src/P1.js': '// P1\n' });
  await repo.yah(['wrap', '--done', '--message', 'Add part 1', '--next', 'Land it'], { reject: true });
  await repo.git('switch', '--quiet', '--force', 'main');
  const sha = github.tip('shop/p1');
  github.check(sha, 'test', 'success');
  const act = await actForTest(sandbox, github);
  const GITHUB_TOKEN = github.token({
    permissions: { actions: 'write', checks: 'read', contents: 'read', 'pull-requests': 'write', statuses: 'write' },
  });
  return {
    ...made,
    act,
    judge: (secrets = { CLAUDE_CODE_OAUTH_TOKEN }) =>
      act.run(
        repo,
        'yah-judge.yml',
        'status',
        { sha, context: 'yah/phase', state: 'success' },
        { secrets: { GITHUB_TOKEN, ...secrets } },
      ),
    rails: () => act.run(repo, 'yah.yml', 'workflow_dispatch', { inputs: { attempt: '3' } }),
    verdictOn: () => github.statuses(sha).find(({ context }) => context === 'yah/judge'),
  };
}

test('a phase merges after the judge workflow passes it, and not before', { timeout }, async () => {
  const { github, judge, rails, verdictOn, dispatched, sessions, act, anchor } = await awaitingTheJudge(() =>
    verdict(),
  );
  expect((await rails()).all).toContain('The judge workflow has not seen this commit');
  expect(github.pull(1).state).toBe('OPEN');

  const judged = await judge();
  expect(judged.exitCode, judged.all).toBe(0);
  expect(verdictOn()).toMatchObject({ state: 'success', creator: 'github-actions' });
  expect(verdictOn().description).toContain(`base:${anchor}`);
  expect(sessions.names()).toEqual(['judge']);
  expect(dispatched()).toEqual(['.github/workflows/yah.yml']);

  await rails();
  expect(github.pull(1).state).toBe('MERGED');
  expect(act.outside).toEqual([]);
});

test.each([
  ['errors', () => [{ status: 400 }], undefined, 'did not run'],
  ['says nothing', () => [{ text: 'Looks good to me.' }], undefined, 'did not run'],
  ['has no secret', () => verdict(), {}, 'No secret pays for the model'],
])('a judge that %s holds the merge', { timeout }, async (_, script, secrets, why) => {
  const { github, judge, rails, verdictOn } = await awaitingTheJudge(script);
  expect((await judge(secrets)).exitCode).toBe(1);
  expect(verdictOn()).toMatchObject({ state: 'error', description: expect.stringContaining(why) });
  expect((await rails()).all).toContain('The judge did not run');
  expect(github.pull(1).state).toBe('OPEN');
});

test('a judging job that dies holds the merge', { timeout }, async () => {
  const { github, repo, judge, rails, verdictOn } = await awaitingTheJudge(() => verdict());
  const path = '.github/workflows/yah-judge.yml';
  repo.write({ [path]: repo.read(path).replace('      - id: judge', '      - run: exit 1\n$&') });
  await judge();
  expect(verdictOn()).toMatchObject({ state: 'error', description: expect.stringContaining('said nothing') });
  await rails();
  expect(github.pull(1).state).toBe('OPEN');
});

test('the build workflow fans a plan out in waves, and then stops', { timeout }, async () => {
  const state = `## Plan: Shop (plan.md)
- [ ] P1 Cart | branch shop/p1 | base main
- [ ] P2 Search | branch shop/p2 | base main
- [ ] P3 Payment | branch shop/p3 | base shop/p1
`;
  const { sandbox, repo, github, sessions, ledger, statuses, dispatched } = await hostedScene({
    state,
    script: building,
  });
  const act = await actForTest(sandbox, github);
  const wave = (YAH_TOKEN = github.tokens.owner) =>
    act.run(
      repo,
      'yah-build.yml',
      'workflow_dispatch',
      { inputs: {} },
      { secrets: { YAH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN } },
    );

  const refused = await wave(github.tokens.actions);
  expect([refused.exitCode, sessions.names(), dispatched()]).toEqual([1, [], []]);
  expect(refused.all).toContain('its pushes and pull requests start no CI');

  const first = await wave();
  expect(first.exitCode, first.all).toBe(0);
  expect(sessions.names().sort()).toEqual(['P1 build', 'P2 build']);
  const third = expect.stringMatching(/^done \$[\d.]+\/4\.00 /);
  expect(ledger()).toEqual({ '1/shop/p1': third, '1/shop/p2': third });
  expect(dispatched()).toEqual(['.github/workflows/yah-build.yml']);

  const second = await wave();
  expect(second.exitCode, second.all).toBe(0);
  expect(ledger()['2/shop/p3']).toMatch(/^done \$[\d.]+\/1[12]\.\d\d /);
  expect(github.pulls.map(({ head, base }) => `${head} ${base}`).sort()).toEqual([
    'shop/p1 main',
    'shop/p2 main',
    'shop/p3 shop/p1',
  ]);
  for (const branch of ['shop/p1', 'shop/p2', 'shop/p3']) {
    expect(statuses(branch)).toEqual({ 'yah/phase': 'success' });
    expect(github.file(branch, 'STATE.md')).toBe(state);
  }

  const last = await wave();
  expect(last.exitCode, last.all).toBe(0);
  expect([sessions.names().length, dispatched().length]).toEqual([3, 2]);
  expect(act.outside).toEqual([]);
});

test('with no local process, a review is answered, its fix climbs the stack, and all of it lands by squash', {
  timeout: 2 * timeout,
}, async () => {
  let time = Date.now() - 2 * 86_400_000;
  const { sandbox, repo, github, sessions } = await hostedScene({
    state: planOf(2),
    script,
    policy: 'auto_merge: true\nauthors: [owner]\n',
    github: { workflows: false, ci: undefined, mergeMethods: ['squash'], now: () => time++ },
  });
  const act = await actForTest(sandbox, github);
  github.protect('main', { approvals: 1 });
  const secrets = { YAH_TOKEN: github.tokens.owner, CLAUDE_CODE_OAUTH_TOKEN };
  let seen = 0;
  /** Runs the build workflow for each dispatch of it, as GitHub would, until there are no more. */
  async function buildWhileAsked() {
    while (seen < github.events.length) {
      const { name, payload } = github.events[seen++];
      if (name !== 'workflow_dispatch' || !payload.workflow.endsWith('yah-build.yml')) continue;
      const wave = await act.run(repo, 'yah-build.yml', name, { inputs: payload.inputs ?? {} }, { secrets });
      expect(wave.exitCode, wave.all).toBe(0);
      for (const { headOid } of github.pulls) github.check(headOid, 'test');
    }
  }
  async function wakeRails() {
    const { name, payload } = github.events.findLast((event) => event.name === 'pull_request_review');
    const rails = await act.run(repo, 'yah.yml', name, payload);
    expect(rails.exitCode, rails.all).toBe(0);
    return rails.all;
  }

  github.dispatch('yah-build.yml');
  await buildWhileAsked();
  time += 86_400_000;
  leaveReview(github);
  expect(await wakeRails()).toContain('Dispatched `yah-build.yml`');
  await buildWhileAsked();
  expectAnswered(github, sessions);

  for (const number of [1, 2]) github.as('writer').review(number, 'APPROVED');
  expect(await wakeRails()).toContain('Merged #2 into `main`');
  expectLanded(github);
  expect(act.outside).toEqual([]);
});

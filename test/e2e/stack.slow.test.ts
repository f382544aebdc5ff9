// The main job: real git, the real claude, the built CLI, and the built Action woken only by the stand-in's events.
import { expect, test } from 'vitest';
import { readRecord } from '../../action/src/map/record.ts';
import { blocksOf, firstMissingLine } from '../demo/pages.ts';
import { approveOnceBuilt, buildReceipts, checkTrunk, setUpReceipts } from '../demo/receipts.ts';
import { pointCodexAt } from '../rig/codex.ts';
import { githubForTest, modelForTest, sandboxForTest } from '../rig/for-test.ts';
import { scriptSessions } from '../rig/slices.ts';
import { until } from '../run/scene.ts';

async function receipts(script, options = {}) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox);
  const sessions = scriptSessions((session) => script(session, github));
  pointCodexAt(sandbox, await modelForTest(sandbox, { steps: [sessions.step] }));
  return { sandbox, github, sessions, repo: await setUpReceipts(sandbox, github, options) };
}

async function expectLanded({ sandbox, github, sessions, repo }, run) {
  expect(run.exitCode, run.all).toBe(0);
  await github.settled();
  expect(sessions.names().join(', ')).toBe(
    'P1 build, judge, P2 build, P2 fix-checks, judge, P3 build, P3 fix-verify, judge',
  );
  expect(github.pulls.map(({ state, base, mergedBy }) => [state, base, mergedBy])).toEqual(
    Array(3).fill(['MERGED', 'main', 'github-actions']),
  );
  expect(github.branches()).toEqual(['main']);
  expect(await checkTrunk(sandbox, github)).toMatchObject({ missing: [], passed: 4 });
  expect(repo.read('STATE.md').match(/^- \[x\] P\d .* PR #\d$/gm)).toHaveLength(3);
}

test('a plan in an untracked STATE.md becomes a stack, which the Action lands bottom-up', async () => {
  const world = await receipts(buildReceipts);
  const { github, repo } = world;
  const running = repo.yah(['run', '--plan']);
  await approveOnceBuilt(github, running, () => {
    expect(github.pulls.map(({ base }) => base)).toEqual(['main', 'receipts/totals', 'receipts/dated-receipts']);
    expect(github.pulls.map(({ body }) => readRecord(body).record.phase)).toEqual(['P1', 'P2', 'P3']);
    for (const { body, comments } of github.pulls) {
      expect(body).toMatch(/<!-- yah:map -->[\s-]+### ✅ Proven at/);
      expect(comments.filter((comment) => comment.body.includes('<!-- yah:status -->'))).toHaveLength(1);
    }
  });
  const run = await running;
  await expectLanded(world, run);
  // This is the demo's run, of which the README shows a few lines.
  const shown = blocksOf('README.md').find(({ lang }) => lang === 'text').text;
  expect(firstMissingLine(shown, run.all), run.all).toBeUndefined();
  const merges = github.history('main').flatMap(({ message }) => message.match(/^Merge pull request #(\d)/)?.[1] ?? []);
  expect(merges).toEqual(['3', '2', '1']);
  expect(github.file('main', 'STATE.md')).toBeUndefined();
});

test('the same plan lands when Codex builds it', async () => {
  const world = await receipts(buildReceipts);
  const running = world.repo.yah(['run', '--plan', '--agent', 'codex']);
  await approveOnceBuilt(world.github, running);
  await expectLanded(world, await running);
  for (const { kind, agent } of world.sessions.seen) expect(agent).toBe(kind === 'judge' ? 'claude' : 'codex');
  // The slice's own `yah wrap` made this commit, inside Codex's sandbox.
  expect(world.github.history('main').map(({ message }) => message.trim())).toContain('Add up a basket');
});

test('with STATE.md tracked, P1 merges and loses its branch while P2 is being built', async () => {
  const world = await receipts(
    async (session, github) => {
      if (session.phase === 'P2' && session.kind === 'build') {
        expect(github.pull(1).state).toBe('OPEN');
        github.as('writer').review(1, 'APPROVED');
        await until(() => !github.branches().includes('receipts/totals'));
      }
      if (session.phase === 'P3') github.as('writer').review(2, 'APPROVED');
      return buildReceipts(session);
    },
    { trackPlan: true },
  );
  const { github, repo } = world;
  const committed = github.file('main', 'STATE.md');
  repo.write({ 'STATE.md': `${repo.read('STATE.md')}\n## Notes\nA line that I have not committed.\n` });
  const running = repo.yah(['run', '--plan']);
  await approveOnceBuilt(github, running);
  await expectLanded(world, await running);
  expect(await repo.git('log', '--all', '--format=%s', '--', 'STATE.md')).toBe('Set up yah');
  expect(github.file('main', 'STATE.md')).toBe(committed);
  expect(repo.read('STATE.md')).toContain('A line that I have not committed.');
});

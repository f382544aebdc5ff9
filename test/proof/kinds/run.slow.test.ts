// The gates through the front door: the built CLI, and the real `claude` on the scripted model.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, claim, result, textOf, verdict } from '../../rig/slices.ts';
import { processesIn, scene, until } from '../../run/scene.ts';

const SPIKE_FIRST =
  '## Plan: Shop (plan.md)\n- [ ] P1 Try a queue | branch shop/p1 | kind spike\n- [ ] P2 Orders | branch shop/p2\n';
const decide = (line: string) =>
  bash(`yah brain init && yah brain new --title 'Is a queue fast enough?' --tldr '${line}' --source trial.js:1`);
const tryAndTick = bash(String.raw`touch trial.js broken; perl -pi -e 's/\[~\] P1/[x] P1/' STATE.md`);
const FIX = {
  state: '## Plan: Shop (plan.md)\n- [ ] P1 Total | branch shop/p1 | kind fix\n',
  files: {
    '.github/yah.yml': 'commands: { test: sh test/total.sh }\njudge: off\n',
    total: '1\n',
    'test/total.sh': 'test -f total\n',
  },
};

test('a fix whose test passes on the base is refused until it fails there, and a kill there leaves nothing', async () => {
  const hangOnce = 'grep -q 2 total || { test -e "$HOME/began" && exit 1; touch "$HOME/began"; sleep 600; }';
  const dodge = bash(
    `echo 2 > total; echo 'test -s total' > test/total.sh; perl -pi -e 's/kind fix/kind chore/' STATE.md`,
  );
  const script = ({ kind }) =>
    kind === 'build' ? [dodge, result('phase-done')] : claim({ 'test/total.sh': hangOnce });
  const { run, repo, sandbox, sessions, statuses } = await scene({ ...FIX, script });
  const killed = run('P1');
  await until(() => existsSync(join(sandbox.home, 'began')) || killed.exitCode !== null);
  expect(sessions.seen[0].text).toContain("The proof requires: your tests fail on the base's code");
  expect(sessions.seen[1].text).toContain('(test/total.sh) already passes on the base');
  killed.kill('SIGKILL');
  await until(async () => (await processesIn(sandbox)).length === 0);
  expect(await repo.git('show', 'shop/p1:total')).toBe('2');

  const again = await run('P1');
  expect(again.all).toContain('P1: PROVEN');
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-verify']);
  expect(statuses('shop/p1')['yah/phase']).toBe('success');
});

test('a spike with no decision is refused; a no-go holds what stands on it; its note travels and its code does not', async () => {
  const script = ({ phase, kind }) => {
    if (kind === 'judge') return verdict();
    if (phase === 'P2')
      return [bash("yah plan done-when 'An order is stored without a queue'; touch orders.js"), result('phase-done')];
    return kind === 'build'
      ? [tryAndTick, result('phase-done')]
      : [decide('no-go: it is too slow'), result('phase-done')];
  };
  const { run, repo, sessions, github, phases } = await scene({
    state: SPIKE_FIRST,
    script,
    policy: 'judge: required\nauto_merge: true\nauthors: [owner]',
    config: { auto_merge: true },
    github: { now: () => Date.now() - 60_000 },
  });
  const held = await run('--plan');
  expect(held.exitCode, held.all).toBe(2);
  expect(held.all).toContain('Spike P1 ended with "no-go: it is too slow"');
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-verify']);
  expect(sessions.seen[1].text).toContain('It has no decision');
  expect((await phases()).map(({ status }) => status)).toEqual(['closed', 'open']);
  expect(github.pulls).toHaveLength(0);
  expect((await run('P2')).exitCode).toBe(2);

  expect((await repo.yah(['plan', 'tick', 'Spike P1 ended'])).exitCode).toBe(0);
  const built = await run('--plan');
  expect(built.exitCode, built.all).toBe(0);
  expect(sessions.names().slice(2)).toEqual(['P2 build', 'judge']);
  expect(sessions.seen[2].text).toMatch(/Settle the done-when first[\s\S]*no-go: it is too slow/);
  expect(sessions.seen[3].text).toContain('Done when: An order is stored without a queue');
  expect(github.pull(1)).toMatchObject({
    head: 'shop/p2',
    base: 'main',
    body: expect.stringContaining('without a queue'),
  });
  expect(github.pull(1).state, built.all).toBe('MERGED');
  const files = await repo.git('ls-tree', '-r', '--name-only', github.pull(1).headOid);
  expect(files).toContain('is-a-queue-fast-enough.md');
  expect(files).not.toContain('trial.js');
});

test('a spike is nudged once at half its cap, cut off at the cap, and gets no more from a second run', async () => {
  const nudges = [];
  const spend = (body) => {
    nudges.push(textOf(body.messages).split("Half of this spike's cap").length - 1);
    return bash(`echo ${nudges.length} > trial.js`, { usage: { output_tokens: 10_000 } });
  };
  const plan = '# Shop\n\n### P1 Try a queue\nCap: $1 and 30m\n';
  const { run, repo, sessions } = await scene({ state: SPIKE_FIRST, plan, script: () => [spend], github: false });
  for (const attempt of [await run('--plan'), await run('--plan')]) {
    expect(attempt.exitCode, attempt.all).toBe(4);
    expect(attempt.all).toMatch(/reached its cap with no decision: \$1\.\d\d of \$1\.00/);
  }
  expect(sessions.names()).toEqual(['P1 build']);
  expect([nudges[0], nudges[1], nudges.at(-1)], String(nudges)).toEqual([0, 0, 1]);
  const { columns } = JSON.parse((await repo.yah(['board', '--json'])).stdout);
  expect(JSON.stringify(columns.find(({ name }) => name === 'Needs you'))).toContain('reached its cap');
});

test('a slice may not settle a done-when once the plan has one', async () => {
  const script = () => [bash("yah plan done-when 'Anything at all'; touch a.js"), result('phase-done')];
  const { run, model } = await scene({ script, github: false });
  await run('P1');
  expect(textOf(model.requests)).toContain("P1's done-when is fixed");
});

test('by hand, the same gates keep a phase open', async () => {
  const state = `${FIX.state}- [ ] P2 Try | branch shop/p2 | kind spike\n- [ ] P3 Build\n`;
  const { repo, github, phases } = await scene({ ...FIX, state });
  await repo.git('switch', '--create', 'shop/p1');
  await repo.commit({ total: '2\n', 'test/total.sh': 'test -s total\n' });
  expect((await repo.yah(['pr', '--ready'])).stderr).toContain('already passes on the base');
  expect(github.pulls).toHaveLength(0);
  repo.write({ 'test/total.sh': 'grep -q 2 total\n' });
  expect((await repo.yah(['wrap', '--done', '-m', 'Test the total'])).exitCode).toBe(0);

  await repo.git('switch', '--create', 'shop/p2');
  repo.write({ 'trial.js': '1' });
  expect((await repo.yah(['wrap', '--done', '-m', 'Try'])).stderr).toContain('It has no decision');
  repo.write({ 'docs/brain/try.md': '---\ntitle: Try\nsource: a trial\n---\npivot: to polling\n' });
  const decided = await repo.yah(['wrap', '--done', '-m', 'Decide']);
  expect(decided.exitCode, decided.all).toBe(0);
  expect(github.pulls).toHaveLength(1);
  expect((await phases()).slice(0, 2).map(({ status }) => status)).toEqual(['closed', 'closed']);
  expect(repo.read('STATE.md')).toContain('Spike P2 ended with "pivot: to polling"');
});

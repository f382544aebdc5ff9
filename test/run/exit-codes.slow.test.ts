import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rateLimitHeaders } from '../rig/model.ts';
import { bash, claim, result } from '../rig/slices.ts';
import { building, scene } from './scene.ts';

const inHours = (hours: number) => Math.round(Date.now() / 1000 + hours * 3600);

test('0: the pull request is green and the merge is left to a person; then 6, once that person has merged', async () => {
  const { run, github, statuses, phases, sessions, repo } = await scene({ phases: 2 });
  const first = await run('P1');
  expect(first.exitCode, first.all).toBe(0);
  expect(first.stdout).toContain('The merge is yours');
  expect(github.pulls).toMatchObject([{ state: 'OPEN', head: 'shop/p1', base: 'main', title: 'P1 Part 1' }]);
  expect(github.pull(1).body).toContain('<!-- yah:map -->');
  expect(statuses('shop/p1')).toEqual({ 'yah/phase': 'success' });
  expect(await phases()).toMatchObject([{ status: 'closed', pr: 1 }, { status: 'open' }]);
  expect(repo.read('STATE.md')).toContain('- Next: Start P2: Part 2');
  expect((await repo.yah(['where'])).stdout).toMatch(/RUN +P1 ended, exit 0/);

  github.merge(1);
  expect((await run('1')).exitCode).toBe(6);
  expect(sessions.names()).toEqual(['P1 build']);
});

test('1: the driver cannot write its own files', async () => {
  const { run, sandbox, sessions } = await scene({ github: false });
  sandbox.data.write({ runs: 'a file where the folder belongs' });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(1);
  expect(sessions.seen).toEqual([]);
});

test('2: an answer given in the plan reaches the next slice with its question', async () => {
  const script = ({ text }) => claim({}, text.includes('NEXT: Yes') ? 'blocked enough' : 'needs-human Keep the fee?');
  const { run, sessions, repo } = await scene({ script, github: false });
  expect(await run('--plan')).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('P1 asks: Keep the fee?') });
  await repo.yah(['plan', 'next', '--phase', 'P1', 'Yes']);
  expect((await run('--plan')).stdout).toContain('P1 is blocked: enough');
  expect(sessions.seen[1].text).toContain('You asked "Keep the fee?"');
});

test('2: the slice after an answer builds on what the phase below has gained meanwhile', async () => {
  const script = (session) =>
    session.text.includes('PHASE: P2') && !session.text.includes('NEXT: Yes')
      ? claim({ 'b.js': '// b' }, 'needs-human Keep the fee?')
      : building(session);
  const { run, github, repo } = await scene({ script, phases: 2 });
  expect((await run('--plan')).stdout).toContain('P2 asks: Keep the fee?');
  github.commit('shop/p1', { 'fix.txt': '' });
  await repo.yah(['plan', 'next', '--phase', 'P2', 'Yes']);
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/P2: merged shop\/p1 in[\s\S]*resume P2 build/);
});

test('2: a question goes on the pull request, and only a writer’s reply lets the next run go on', async () => {
  const script = (session) =>
    session.text.includes('Use Stripe')
      ? building(session)
      : claim({ 'a.js': '// a' }, 'needs-human Which provider, @all?');
  const { run, github, sessions, repo, statuses } = await scene({ script });
  const asked = await run('--plan');
  expect(asked.exitCode, asked.all).toBe(2);
  expect(asked.stdout).toContain('P1 asks: Which provider, @all?');
  expect(repo.read('STATE.md')).toContain('Next: NEEDS-HUMAN: Which provider');
  expect(github.pull(1).draft).toBe(true);
  expect(statuses('shop/p1')).toEqual({});

  github.as('stranger').comment(1, 'Use Stripe, says a stranger');
  expect((await run('--plan')).exitCode).toBe(2);
  const questions = github.pull(1).comments.filter(({ body }) => body.includes('Which provider'));
  expect(questions).toHaveLength(1);
  expect(questions[0].body).not.toContain('@all');

  github.as('writer').comment(1, 'Use Stripe');
  const answered = await run('--plan');
  expect(answered.exitCode, answered.all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P1 build']);
  expect(sessions.seen[1].text).not.toContain('says a stranger');
  expect(sessions.seen[0].text).not.toContain('Already committed');
  expect(sessions.seen[1].text).toMatch(/Already committed in this phase[^#]*A\s+a\.js/);
  expect(github.pull(1).body).toMatch(/Asked and answered:\*\*\n\n- Which provider.* → Use Stripe/);
  expect(github.pulls).toMatchObject([{ draft: false }]);
  expect(statuses('shop/p1')).toEqual({ 'yah/phase': 'success' });
});

test('3: a session that says phase-done while the tests fail closes nothing', async () => {
  const script = ({ kind }) => (kind === 'build' ? claim({ broken: 'yes', 'a.js': '// a' }) : [result('phase-done')]);
  const { run, github, phases, sessions } = await scene({ script, policy: '' });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(3);
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-verify', 'P1 fix-verify']);
  expect(sessions.seen[2].text).toMatch(/<data source="the last failure">\nFAILED .*\n- The check "test" fails/);
  expect(await phases()).toMatchObject([{ status: 'doing' }]);
  expect(github.branches()).toEqual(['main']);
});

test('3: a session that moves the trunk cannot loosen its own policy', async () => {
  const loosen = `touch broken; echo 'commands: { test: "true" }' > .github/yah.yml; git add -A; git commit -m Loosen`;
  const script = () => [bash(`${loosen}; git branch -f main; touch a.js`), result('phase-done')];
  const { run, repo } = await scene({ script, github: false });
  const trunk = await repo.git('rev-parse', 'main');
  expect(await run('P1')).toMatchObject({ exitCode: 3, all: expect.stringContaining('FAIL') });
  expect(await repo.git('rev-parse', 'main')).toBe(trunk);
});

test('what the checks write is not committed', async () => {
  const script = ({ kind }) =>
    kind === 'build'
      ? [bash('touch broken'), result('phase-done')]
      : [bash('echo a > a.js; yah wrap -m More --next On'), result('blocked no idea')];
  const files = { '.github/yah.yml': 'commands: { test: touch report.xml; test ! -e broken }' };
  const { run, phases, repo } = await scene({ script, files, phases: 2, github: false });
  expect(await run('--plan')).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('P1 is blocked: no idea') });
  expect(await phases()).toMatchObject([{ status: 'doing' }, { status: 'open' }]);
  expect(await repo.git('diff', '--name-only', 'main', 'shop/p1')).toBe('a.js\nbroken');
});

test('3: a reworded NEXT is no progress, though committed work and a ticked sub-task are', async () => {
  const slices = [
    'echo a > a.js && yah wrap -m "Add a" --next one',
    'yah wrap -m Nothing --next two',
    'yah wrap -m Nothing --next three --tick First',
    'yah wrap -m Nothing --next four',
    'git commit -q --allow-empty -m Empty && yah wrap -m Nothing --next five',
  ];
  const { run, sessions } = await scene({
    github: false,
    state: '## Plan: Shop\n- [ ] P1 Part 1\n  - [ ] First\n',
    script: () => [bash(slices.shift()), result('progress')],
  });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(3);
  expect(sessions.seen).toHaveLength(5);
  expect(sessions.seen[3].text).toContain('- [x] First\nNEXT: three');
});

test('4: the cap on slices', async () => {
  const { run, sessions } = await scene({ github: false, script: () => claim({ 'a.js': '// a' }, 'progress') });
  const { exitCode, all } = await run('P1', '--iterations', '1');
  expect(exitCode, all).toBe(4);
  expect(sessions.seen).toHaveLength(1);
});

describe('5: refused, before any session', () => {
  test('for each thing that is wrong with the call or the checkout', async () => {
    const { run, repo, sandbox, sessions } = await scene({ github: false });
    const refusal = async (args: string[], options = {}) => {
      const { exitCode, stderr } = await repo.yah(['run', ...args], options);
      expect(exitCode, stderr).toBe(5);
      return stderr;
    };
    expect(await refusal([])).toContain('You are on main');
    expect(await refusal(['P7'])).toContain('has no phase P7');
    expect(await refusal(['soon'])).toContain('is not a target');
    expect(await refusal(['P1', '--budget', 'lots'])).toContain('Give an amount');
    expect(await refusal(['P1', '--project', 'nowhere'])).toContain('There is no project');
    expect(await refusal(['P1', '--cwd', sandbox.home])).toContain('not in a git repository');
    expect(await refusal(['P1'], { env: { YAH_RUN: 'outer' } })).toContain('neither start nor stop');

    expect(await refusal(['P1', '--worktree=inside'])).toContain('is inside the checkout');
    sandbox.data.write({ 'config.json': '{"run_budget_usd": "two"}' });
    expect(await refusal(['P1'])).toContain('run_budget_usd');
    sandbox.data.write({ 'config.json': '{}' });
    repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 A | branch a | base b\n- [ ] P2 B | branch b | base a\n' });
    expect(await refusal(['--plan'])).toContain('cycle');
    repo.write({ 'STATE.md': '# Notes\n- [x] Buy milk\n' });
    expect(await refusal(['--plan'])).toContain('has no plan');
    repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 A | base stable\n' });
    await repo.git('switch', '--quiet', 'main');
    await repo.git('branch', '--move', 'stable');
    expect(await refusal(['--plan'])).toContain('git config init.defaultBranch');
    await repo.git('config', 'init.defaultBranch', 'stable');
    expect((await run('--plan', '--dry-run')).stdout).toContain('on stable: a build slice');
    rmSync(join(sandbox.bin, 'claude'), { force: true });
    expect(await refusal(['--plan'])).toContain('claude is not on PATH');
    expect(sessions.seen).toEqual([]);
  });
});

test('7: the week runs ahead of pace, by the stream’s own reading', async () => {
  const headers = rateLimitHeaders({ fiveHour: 0.1, week: 0.6, fiveHourReset: inHours(2), weekReset: inHours(6 * 24) });
  const { run, sessions } = await scene({
    github: false,
    headers,
    script: () => claim({ 'a.js': '// a' }, 'progress'),
  });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(7);
  expect(all).toContain('60%, 46 points ahead of pace');
  expect(sessions.seen).toHaveLength(1);
});

test('8: without the Action, auto_merge in the config lets the driver merge the user’s own pull request', async () => {
  const { run, repo, github } = await scene({
    config: { auto_merge: true },
    policy: 'auto_merge: true\nauthors: [owner]\n',
  });
  // It starts as the draft that `yah pr` opens.
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  await repo.commit({ 'a.js': '// a' });
  await repo.yah(['pr']);
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(8);
  expect(all).toContain('merged by yah');
  expect(github.pulls).toMatchObject([{ state: 'MERGED', mergedBy: 'owner' }]);
  expect(github.branches()).toEqual(['main']);
});

test('9: the appetite counts every run of the plan, and --spend shows the same total', async () => {
  const costly = [bash('date > a.js', { usage: { output_tokens: 120_000 } }), result('progress')];
  const plan = '# Shop\n\n### P1 Part 1\n\n## Bet\nappetite: $1 and 2h\n';
  const { run, sessions, logs } = await scene({ github: false, plan, script: () => costly });
  const first = await run('P1');
  expect(first.exitCode, first.all).toBe(9);
  expect(first.stdout).toContain('appetite reached: $1.20 of $1.00');
  expect(await run('P1')).toMatchObject({ exitCode: 9, all: expect.stringContaining('appetite reached') });
  expect(sessions.seen).toHaveLength(1);
  expect(Object.values(logs()).join('\n')).toContain('plan plan.md | before $1.20 and 0.0');
  expect((await run('--spend')).stdout).toMatch(
    /^\d{4}-\d\d-\d\d █{20} +\$1\.20 {2}builds \$1\.20 \(sonnet ×1\) \| stops 9: 2$/m,
  );
});

test('9: a slice gets no more than the appetite has left, and moving the plan file frees none of it', async () => {
  const costly = bash('date +%N >> a.js', { usage: { output_tokens: 60_000 } });
  const plan = '# Shop\n\n### P1 Part 1\n\n## Bet\nappetite: $1\n';
  const script = () => [costly, costly, costly, costly, result('progress')];
  const { run, repo, sessions } = await scene({ github: false, plan, script });
  const reached = { exitCode: 9, all: expect.stringContaining('appetite reached: $1.20 of $1.00') };
  expect(await run('P1')).toMatchObject(reached);

  await repo.git('mv', 'plan.md', 'shop.md');
  await repo.yah(['plan', 'adopt', 'shop.md', '--replaces', 'plan.md'], { reject: true });
  expect(await run('P1')).toMatchObject(reached);
  expect(sessions.seen).toHaveLength(1);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';
import { caseBytes, caseText, clean, expected, PLAN_FILE } from './cases.ts';

const PLAN = 'docs/my plans/checkout (v2).md';

it('shows a plan as JSON, and closes a phase in the bytes it was saved in', async () => {
  const repo = await sandboxForTest().repo();
  const saved = caseBytes('20-crlf-bom.md');
  repo.write({ 'NOW.md': saved, 'STATE.md': '# Not a plan\n' });
  expect(JSON.parse((await repo.yah(['plan', 'show', '--json'])).stdout)).toStrictEqual(expected);
  expect((await repo.yah(['plan', 'close', 'p2'])).stdout).toContain('Current: P3 Emails');
  expect([repo.read('NOW.md'), repo.read('STATE.md')]).toEqual([
    saved.toString().replace('[~]', '[x]'),
    '# Not a plan\n',
  ]);
  expect(JSON.parse((await repo.yah(['plan', 'reopen', 'P2', '--json'])).stdout).phases[1].status).toBe('open');
});

it('adopts a plan file into a STATE.md that git does not see, and takes free text on stdin', async () => {
  const repo = await sandboxForTest().repo({ [PLAN]: PLAN_FILE });
  expect((await repo.yah(['plan', '--cwd', 'docs', 'adopt', PLAN.slice(5)])).stdout).toContain(
    'Adopted "Checkout rewrite"',
  );
  const text = `Quote "$(it)" and \`that\`; don't stop`;
  expect(JSON.parse((await repo.yah(['plan', 'next', '--json'], { input: `${text}\n` })).stdout)).toMatchObject({
    file: PLAN,
    next: text,
    phases: [{ status: 'doing', branch: 'checkout/cart' }, { status: 'open', base: 'checkout/cart' }, { kind: 'docs' }],
  });
  expect(repo.read('STATE.md')).toContain(`- At: ${(await repo.git('rev-parse', 'HEAD')).slice(0, 12)}`);
  expect(await repo.git('status', '--porcelain')).toBe('');
  expect(await repo.yah(['plan', 'check', '--strict'])).toMatchObject({ exitCode: 0 });
});

it('adopts nothing from a plan with a cycle or a base that is not there', async () => {
  const repo = await sandboxForTest().repo({
    'plan.md': '### P1 A | branch a | base b\n### P2 B | branch b\n### P3 C | base nowhere\n',
  });
  const { exitCode, stderr } = await repo.yah(['plan', 'adopt', 'plan.md']);
  expect([exitCode, existsSync(join(repo.path, 'STATE.md'))]).toEqual([1, false]);
  expect(stderr).toMatch(/plan.md:1: .*cycle.*\nplan.md:3: P3's base nowhere/);
});

it('fails the check only for a doubt that affects which phase runs, or with --strict for a missing done-when', async () => {
  const repo = await sandboxForTest().repo({
    'docs/plans/checkout.md': PLAN_FILE.replace('Done when: a test card pays.', ''),
  });
  const check = (text, ...flags) => {
    repo.write({ 'STATE.md': text });
    return repo.yah(['plan', 'check', ...flags]);
  };
  const naming = (exitCode, text) => ({ exitCode, stdout: expect.stringContaining(text) });
  expect(await check(caseText('ambiguous/01-two-in-progress.md'))).toMatchObject(naming(1, 'error: STATE.md:6'));
  expect(await check(caseText('ambiguous/05-slash-dates.md'))).toMatchObject(naming(0, 'warning: STATE.md:12'));
  expect(await check(clean, '--strict')).toMatchObject(naming(1, 'STATE.md:3: P2 has no done-when'));
});

it('says which open PRs a revision touches, and tidies a plan away only once they are in', async () => {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { workflows: false });
  const repo = await sandbox.repo({ 'plan.md': '# Shop\n### P1 Tax\n### P2 Cart | branch cart | base P1\n' });
  await github.adopt(repo);
  github.commit('cart', { 'cart.js': '' }, { from: 'main' });
  const number = github.open({ head: 'cart' });
  const state = '## Plan: Shop (plan.md)\n- [x] P1 Cart | branch cart\n';
  repo.write({ 'STATE.md': state });

  const { stdout } = await repo.yah(['plan', 'adopt', 'plan.md', '--dry-run']);
  expect(stdout).toContain(`+ P1 Tax: on main\n~ P2 Cart: label P1 → P2, base main → shop/tax\nTouches PR #${number}`);
  await repo.yah(['plan', 'tidy']);
  expect(repo.read('STATE.md')).toBe(state);
  github.merge(number);
  await repo.yah(['plan', 'tidy']);
  expect(repo.read('STATE.md')).toBe('');
});

it('lets only the driver close a phase', async () => {
  const repo = await sandboxForTest().repo({ 'STATE.md': clean });
  const { exitCode, stderr } = await repo.yah(['plan', 'close', 'P2'], { env: { YAH_RUN: 'a-run' } });
  expect([exitCode, repo.read('STATE.md')]).toEqual([1, clean]);
  expect(stderr).toContain('YAH-RESULT: phase-done');
});

it('loses no edit when twenty writers in two worktrees start at once', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  repo.write({ 'STATE.md': clean });
  await repo.git('worktree', 'add', '../side');
  const places = [repo, sandbox.at(join(sandbox.root, 'side'))];
  const titles = Array.from({ length: 20 }, (_, index) => `Task ${index}`);
  const results = await Promise.all(titles.map((title, index) => places[index % 2].yah(['plan', 'follow-up', title])));
  expect(results.map(({ stderr }) => stderr).join('')).toBe('');
  expect(
    repo
      .read('STATE.md')
      .match(/Task \d+/g)
      .sort(),
  ).toEqual(titles.sort());
  expect(repo.read('STATE.md').replace(/- \[ \] Task \d+\n/g, '')).toBe(clean);
});

it('lets the repository decide whether a Files block of dashes removes files, and refuses it where both readings fit', async () => {
  const repo = await sandboxForTest().repo({ 'a.js': '', 'b.js': '' });
  const adopt = (files: string) => {
    repo.write({ 'plan.md': `### P1 Tidy\nFiles:\n${files}\n` });
    return repo.yah(['plan', 'adopt', 'plan.md', '--json']);
  };
  const changesIn = async (files: string) =>
    JSON.parse((await adopt(files)).stdout).phases[0].files.map(({ change }) => change);
  expect(await adopt('- a.js\n- b.js')).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('can be a bullet or mean that the file is removed'),
  });
  expect(await changesIn('- a.js\n- new.js')).toEqual(['~', '~']);
  expect(await changesIn('- a.js removed\n- b.js removed')).toEqual(['-', '-']);
});

it('adopts a finished phase only once its files are on the trunk', async () => {
  const plan = '# Desk\n## Task 1: Parse\n- [x] Write `src/parse.js`\n## Task 2: Round\n- [ ] Write `src/round.js`\n';
  const repo = await sandboxForTest().repo({ 'plan.md': plan });
  await repo.git('switch', '--quiet', '--create', 'mine');
  await repo.commit({ 'src/parse.js': '' });
  expect(await repo.yah(['plan', 'adopt', 'plan.md'])).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('P1 is marked as finished, but main lacks src/parse.js'),
  });
  repo.write({ 'plan.md': plan.replace('Parse\n', 'Parse\nBranch: mine\n') });
  expect(await repo.yah(['plan', 'adopt', 'plan.md', '--dry-run'])).toMatchObject({ exitCode: 0 });
  repo.write({ 'plan.md': plan });
  await repo.git('branch', '--force', 'main');
  expect(await repo.yah(['plan', 'adopt', 'plan.md'])).toMatchObject({ exitCode: 0 });
});

const featurePlan = (file: string) =>
  `# Cart\n\n### P1 Totals\nKind: feature\nDone when: a cart has a total.\nFiles:\n\`\`\`diff\n+ ${file}\n\`\`\`\n`;

it('a strict check warns of a feature that no command shows, and lets it pass', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  expect(await repo.yah(['plan', 'check', '--strict', 'plan.md'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^warning: .*P1 has no "Check:" line/m),
  });
});

it('a revision lists the changed files, says that no run will take it up, and draws no second map', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  await repo.yah(['plan', 'adopt', 'plan.md']);
  repo.write({ 'plan.md': featurePlan('sum.js') });
  const { stdout } = await repo.yah(['plan', 'adopt', 'plan.md']);
  expect(stdout).toContain('~ P1 Totals: now lists `+ sum.js`, no longer lists `+ total.js`');
  expect(stdout).toContain('No run is going or waiting here. Go on with `yah run --plan --watch --detach`.');
  expect((await repo.yah(['tree', '--file', 'plan.md', '--write'])).stdout).not.toContain('planned');
});

it('an answer says how the plan goes on', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  await repo.yah(['plan', 'adopt', 'plan.md']);
  await repo.yah(['plan', 'next', 'NEEDS-HUMAN: With tax?']);
  expect((await repo.yah(['plan', 'next', 'Yes.'])).stdout).toMatch(/P1 has your answer.*`yah run --continue`/);
});

it('a first adoption lists each phase once, says how the plan starts, and leaves nothing to warn of', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  const { stdout } = await repo.yah(['plan', 'adopt', 'plan.md']);
  expect(stdout.match(/P1 Totals/g)).toHaveLength(1);
  expect(stdout).toContain('`yah auto --hand-over` starts a run');
  const where = (await repo.yah(['where', '--no-gh'])).stdout;
  expect(where).toContain('Files planned in P1:');
  expect(where).not.toContain('you are on main');
});

it('a prompt that speaks of the plan, or may answer its question, brings the guide to revising once', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  const getsGuide = async (session_id, prompt) =>
    (await repo.hook('prompt', { session_id, cwd: repo.path, prompt })).stdout.includes('# Revising a plan');
  expect(await getsGuide('a', 'Drop P1')).toBe(false);
  await repo.yah(['plan', 'adopt', 'plan.md']);
  expect(await getsGuide('a', 'With tax')).toBe(false);
  expect([await getsGuide('a', 'Drop P1'), await getsGuide('a', 'Drop P1')]).toEqual([true, false]);
  await repo.yah(['plan', 'next', 'NEEDS-HUMAN: With tax?']);
  expect(await getsGuide('b', 'With tax')).toBe(true);
});

it("a strict check accepts the done-when that it asked for, though another planner's file stays as it is", async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': '# Desk\n## Task 1: Parse\n- [ ] Write it\n' });
  await repo.yah(['plan', 'adopt', 'plan.md']);
  const check = (...file: string[]) => repo.yah(['plan', 'check', '--strict', ...file]);
  expect(await check()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('plan done-when --phase P1') });
  await repo.yah(['plan', 'done-when', '--phase', 'P1', 'A date is read.']);
  for (const file of [[], ['plan.md']])
    expect(await check(...file)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('is sound') });
});

it('a session gets the guide to revising once, whether a prompt, a skill or `yah auto` brings it', async () => {
  const repo = await sandboxForTest().repo({ 'plan.md': featurePlan('total.js') });
  await repo.yah(['plan', 'adopt', 'plan.md']);
  const cwd = repo.path;
  const prompt = (session_id) => repo.hook('prompt', { session_id, cwd, prompt: 'Drop P1' });
  const skill = (session_id) =>
    repo.hook('skill-typed', { session_id, cwd, tool_input: { skill: 'yah:phases', args: 'drop P1' } });
  const auto = (id) => repo.yah(['auto', 'drop', 'P1'], { env: { CLAUDE_CODE_SESSION_ID: id } });
  for (const [id, ways] of Object.entries({ a: [prompt, skill, auto], b: [skill, prompt], c: [auto, skill] })) {
    const guides = [];
    for (const way of ways) guides.push((await way(id)).stdout.includes('# Revising a plan'));
    expect(guides).toEqual(ways.map((_, index) => index === 0));
  }
});

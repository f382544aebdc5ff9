// A plan that changes while its pull requests are open.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeOf } from '../../companion/src/run/hosted/ledger.ts';
import { bash, claim, result } from '../rig/slices.ts';
import { buildingToPlan, builtStack, planText } from './revised-stack.ts';
import { building, planOf, scene, until } from './scene.ts';

test('a dropped phase never lands: its branch is kept, and the phase above it gets a new pull request', async () => {
  const { github, repo, revise, succeed, land, pulls, contentOf, sessions, statuses } = await builtStack([
    'a',
    'b',
    'c',
  ]);
  const before = ['shop/b', 'shop/c'].map(github.tip);
  const preview = await revise(['a', 'c'], '--dry-run');
  expect(preview).toContain('Touches PR #2: P2 is dropped');
  expect(preview).toContain('Touches PR #3: P2 moves to a new branch without the commits of shop/b');
  expect(statuses('shop/b')).toEqual({ 'yah/phase': 'success' });

  await revise(['a', 'c']);
  expect(['a', 'b', 'c'].map((name) => statuses(`shop/${name}`)['yah/phase'])).toEqual([
    'success',
    'pending',
    'pending',
  ]);
  expect(await succeed('where', '--no-gh')).toContain('NEXT   Bring the stack in line with the revised plan');
  expect(await repo.yah(['restack'])).toMatchObject({ exitCode: 1, all: expect.stringContaining('yah run --plan') });
  await succeed('run', '--plan');
  expect(pulls()).toEqual([
    '#1 OPEN shop/a on main',
    '#2 CLOSED shop/b on shop/a',
    '#3 CLOSED shop/c on shop/b',
    '#4 OPEN shop/c-2 on shop/a',
  ]);
  expect(github.pull(4).body).toMatch(/Replaces #3[\s\S]*"replaces":\[3\]/);
  expect(github.pull(3).comments.map(({ body }) => body)).toContainEqual(expect.stringContaining('Replaced by #4'));
  expect(await repo.git('log', '--format=%s', 'shop/a..shop/c-2')).toBe('Finish c\nBegin c');
  // The plan file still names the old branch.
  expect(await revise(['a', 'c'])).toContain('unchanged');

  await land();
  expect(await contentOf('main')).toEqual(['a', 'c']);
  expect(['shop/b', 'shop/c'].map(github.tip)).toEqual(before);
  expect(sessions.seen).toEqual([]);
});

test('a labelled phase is dropped while a run waits, and a note on a replaced pull request is still fixed', async () => {
  const script = () => [...claim({ 'src/b.js': '// 2' }).slice(0, -1), result('phase-done', 'R1 fixed: It is 2.')];
  const { github, sandbox, run, revise, logs, pulls, sessions, contentOf } = await builtStack(['a', 'b'], { script });
  github.label(1, 'yah:auto-merge');
  const watching = run('--plan', '--watch');
  const whileWatching = (condition) => Promise.race([until(condition), watching.then(({ all }) => expect.fail(all))]);
  const log = () => Object.values(logs()).join();
  await whileWatching(() => existsSync(join(sandbox.data.path, 'runs')) && log().includes('Waiting for reviews'));
  expect(await revise(['b'])).toContain('The label yah:auto-merge is taken off');
  expect(github.pull(1).labels).toEqual([]);
  await whileWatching(() => log().includes('closed #2'));

  github.as('writer').review(2, 'COMMENTED', { comments: [{ path: 'src/b.js', line: 1, body: 'Make it 2' }] });
  const [thread] = github.pull(2).threads;
  await whileWatching(() => thread.isResolved);
  expect(sessions.names()).toEqual(['P1 address-review']);
  expect(sessions.seen[0].text).toContain('> 1 // 1');
  expect(thread.comments[1].body).toContain(`Fixed in ${github.tip('shop/b-2')}`);

  github.merge(3);
  const { exitCode, all } = await watching;
  expect(exitCode, all).toBe(0);
  expect(pulls()).toEqual(['#1 CLOSED shop/a on main', '#2 CLOSED shop/b on shop/a', '#3 MERGED shop/b-2 on main']);
  expect(await contentOf('main')).toEqual(['b:2']);
});

test('two phases swap places, and a request for changes is not lost with the old pull request', async () => {
  const { github, revise, succeed, pulls, contentOf } = await builtStack(['a', 'b'], {
    script: () => [result('phase-done', 'R1 declined: It is ready.')],
  });
  github.as('writer').review(2, 'CHANGES_REQUESTED', { body: 'Not yet' });
  expect(await revise(['b', 'a'])).toContain('Touches PR #1: P2 keeps its branch, and will stand on shop/b');
  await succeed('run', '--plan');
  expect(pulls()).toEqual(['#1 OPEN shop/a on shop/b-2', '#2 CLOSED shop/b on shop/a', '#3 OPEN shop/b-2 on main']);
  expect([await contentOf('shop/b-2'), await contentOf('shop/a')]).toEqual([['b'], ['a', 'b']]);
  expect([github.pull(1).title, github.pull(3).draft]).toEqual(['P2 a', true]);
  expect(github.pull(2).comments.map(({ body }) => body)).toContainEqual(expect.stringContaining('It is ready.'));
});

test('a closed phase with a new done-when is built again, and an inserted phase starts from a true NEXT', async () => {
  const { revise, succeed, phases, sessions, pulls, contentOf } = await builtStack(['a', 'b']);
  const said = await revise(['new', 'a', 'b:2']);
  expect(said).toContain('status closed → open, done-when "b is at 1" → "b is at 2"');
  expect((await phases()).map(({ status }) => status)).toEqual(['open', 'closed', 'open']);
  await succeed('run', '--plan');
  expect(sessions.names()).toEqual(['P1 build', 'P3 build']);
  expect(sessions.seen[0].text).toContain('NEXT: Start P1: new');
  expect(sessions.seen[1].text).toContain('NEXT: The plan was revised');
  expect(pulls()).toEqual(['#1 OPEN shop/a on shop/new', '#2 OPEN shop/b on shop/a', '#3 OPEN shop/new on main']);
  expect(await contentOf('shop/b')).toEqual(['a', 'b:2', 'new']);
});

test("work that touched a dropped phase's lines goes to a slice, and the old history stays out", async () => {
  const script = () => [bash('echo b > shared.txt'), result('phase-done')];
  const filesOf = (name) => ({ 'shared.txt': name === 'a' ? 'a\n' : 'a\nb\n' });
  const { revise, succeed, repo, sessions, contentOf } = await builtStack(['a', 'b'], { script, filesOf });
  await revise(['b']);
  await succeed('run', '--plan');
  expect(sessions.names()).toEqual(['P1 resolve-conflict']);
  expect(sessions.seen[0].text).toContain('The plan was revised');
  expect(await contentOf('shop/b-2')).toEqual(['b']);
  expect(await repo.git('rev-list', '--count', 'main..shop/b-2')).toBe('1');
  expect(await repo.git('show', 'shop/b-2:shared.txt')).toBe('b');
});

test('a revision made while a slice works reaches the right phase, and so does a word to the next slice', async () => {
  const script = async (session) => {
    if (stack.sessions.seen.length > 1) return buildingToPlan(session);
    await stack.revise(['c:2', 'd']);
    await stack.succeed('steer', 'Use tabs');
    return [bash("echo x > early.txt; yah wrap --message Early --next 'Finish c'"), result('phase-done')];
  };
  const stack = await builtStack(['a'], { script });
  await stack.revise(['a', 'c']);
  await stack.succeed('run', '--plan');
  const { seen } = stack.sessions;
  expect(stack.sessions.names()).toEqual(['P2 build', 'P1 build', 'P2 build']);
  expect(seen[1].text).toContain('NEXT: Finish c');
  expect(seen.map(({ text }) => text.includes('Use tabs'))).toEqual([false, true, false]);
  expect(await stack.contentOf('shop/d')).toEqual(['c:2', 'd']);
  expect(stack.github.file('shop/d', 'early.txt')).toBe('x\n');
});

test('a clone that has not adopted a revision leaves the dropped phase held, and goes on once it has', async () => {
  const { repo, sandbox, github, revise, statuses, pulls } = await builtStack(['a', 'b']);
  const other = sandbox.at(join(sandbox.root, 'other'));
  await repo.git('clone', '--quiet', github.gitDir, other.path);
  other.write({ 'STATE.md': repo.read('STATE.md') });
  await revise(['b']);
  expect(await other.yah(['run', '--plan'])).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining('revised in another clone, which holds PR #1'),
  });
  expect(statuses('shop/a')).toEqual({ 'yah/phase': 'pending' });

  other.write({ 'plan.md': planText(['b']) });
  await other.yah(['plan', 'adopt', 'plan.md'], { reject: true });
  await other.yah(['run', '--plan'], { reject: true });
  expect(pulls()).toEqual(['#1 CLOSED shop/a on main', '#2 CLOSED shop/b on shop/a', '#3 OPEN shop/b-2 on main']);
});

test('with no GitHub, a swap loses neither phase', async () => {
  const { revise, succeed, repo } = await builtStack(['a', 'b'], { github: false });
  await revise(['b', 'a']);
  await succeed('run', '--plan');
  expect(await repo.git('diff', '--name-only', 'main', 'shop/b-2')).toBe('src/b.js');
  expect(await repo.git('diff', '--name-only', 'shop/b-2', 'shop/a')).toBe('src/a.js');
});

test('a revision is adopted without a token, and one that still builds on a dropped phase is refused', async () => {
  const { repo } = await builtStack(['a', 'b'], { github: { workflows: false } });
  repo.write({ 'plan.md': `${planText(['b'])}Base: shop/a\n` });
  expect(await repo.yah(['plan', 'adopt', 'plan.md'])).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('builds on shop/a, whose phase has left the plan'),
  });
  repo.write({ 'plan.md': planText(['b']) });
  const { exitCode, all } = await repo.yah(['plan', 'adopt', 'plan.md'], { env: { GH_TOKEN: '' } });
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/Touches PR #2: P1 moves to a new branch[\s\S]*cannot be held from here/);
});

test('a phase that is deleted from STATE.md by hand is dropped, and its code does not land through the one above', async () => {
  const { repo, run, succeed, land, pulls, contentOf, sessions } = await builtStack(['a', 'b', 'c']);
  const without = repo.read('STATE.md').replace(/.*P2 b.*\n/, '');
  repo.write({ 'STATE.md': without.replace('branch shop/c', '$& | base shop/b') });
  expect((await run('--plan')).all).toContain('P3 builds on shop/b, whose phase was deleted from STATE.md');

  repo.write({ 'STATE.md': without });
  expect(await succeed('run', '--plan', '--dry-run')).toContain('PR #2: P2 is dropped');
  expect(await succeed('run', '--plan')).toContain('P3 moves to a new branch without the commits of shop/b');
  expect(pulls()).toEqual([
    '#1 OPEN shop/a on main',
    '#2 CLOSED shop/b on shop/a',
    '#3 CLOSED shop/c on shop/b',
    '#4 OPEN shop/c-2 on shop/a',
  ]);
  await land();
  expect([await contentOf('main'), sessions.seen]).toEqual([['a', 'c'], []]);
});

test('clearing away the first ticked line closes nothing, until the person closes its pull request', async () => {
  const { repo, github, run, succeed, pulls } = await builtStack(['a', 'b']);
  repo.write({ 'STATE.md': repo.read('STATE.md').replace(/.*P1 a.*\n/, '') });
  expect((await run('--plan')).all).toContain('P1 was deleted from STATE.md, but #1 has not merged');
  expect(pulls()).toEqual(['#1 OPEN shop/a on main', '#2 OPEN shop/b on shop/a']);

  github.closePull(1);
  expect(await succeed('run', '--plan')).toContain('P2 moves to a new branch without the commits of shop/a');
  expect(pulls().at(-1)).toBe('#3 OPEN shop/b-2 on main');
});

test('deleting the line of a phase that has merged replaces no pull request', async () => {
  const { repo, github, succeed, pulls } = await builtStack(['a', 'b']);
  github.merge(1, 'squash');
  github.edit(2, { base: 'main' });
  repo.write({ 'STATE.md': repo.read('STATE.md').replace(/.*P1 a.*\n/, '') });
  expect(await succeed('run', '--plan')).not.toContain('was edited');
  expect(pulls()).toEqual(['#1 MERGED shop/a on main', '#2 OPEN shop/b on main']);
});

test('a merged phase whose line is deleted is not taken for dropped while GitHub does not answer', async () => {
  const { repo, github, succeed, pulls } = await builtStack(['a', 'b']);
  github.merge(1, 'squash');
  github.edit(2, { base: 'main' });
  repo.write({ 'STATE.md': repo.read('STATE.md').replace(/.*P1 a.*\n/, '') });
  repo.write({ 'plan.md': planText(['b']).replace('P1', 'P2') });
  const { all } = await repo.yah(['plan', 'adopt', 'plan.md'], { env: { GH_TOKEN: '' } });
  expect(all).toContain('depends on whether P1 has merged');
  await succeed('plan', 'adopt', 'plan.md');
  await succeed('run', '--plan');
  expect(pulls()).toEqual(['#1 MERGED shop/a on main', '#2 OPEN shop/b on main']);
});

test('an older STATE.md that git puts in place drops no phase, even after it has been written to', async () => {
  const { repo, run, succeed, pulls, statuses } = await builtStack(['a', 'b']);
  const current = repo.read('STATE.md');
  const older = current.replace(/.*P2 b.*\n/, '');
  repo.write({ 'STATE.md': older });
  await repo.git('add', '--force', 'STATE.md');
  await repo.run('git', ['commit', '--quiet', '-m', 'Plan'], { env: { GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' } });
  repo.write({ 'STATE.md': current });
  await repo.git('stash', '--quiet');
  repo.write({ 'STATE.md': older.replace('Review the stack', 'Mend the login') });

  const refusal = 'STATE.md has the phases of an older commit';
  expect((await run('--plan')).all).toContain(refusal);
  expect((await repo.yah(['restack'])).all).toContain(refusal);
  expect(pulls()).toEqual(['#1 OPEN shop/a on main', '#2 OPEN shop/b on shop/a']);
  expect(statuses('shop/b')).toEqual({ 'yah/phase': 'success' });

  repo.write({ 'STATE.md': older });
  await repo.git('stash', 'pop', '--quiet');
  expect(await succeed('run', '--plan')).not.toContain('was edited');

  // A deletion that the history shows is meant.
  await repo.git('commit', '--quiet', '--all', '-m', 'Add b');
  await repo.commit({ 'STATE.md': older }, 'Drop b');
  expect(await succeed('run', '--plan', '--dry-run')).toContain('PR #2: P2 is dropped');
});

test('a second clone does not build a plan that a run is building', async () => {
  let meanwhile: object;
  const script = async (session) => {
    meanwhile ??= await other.yah(['run', '--plan']);
    return buildingToPlan(session);
  };
  const { repo, sandbox, github, revise, succeed, sessions } = await builtStack(['a'], { script });
  await revise(['a', 'b']);
  const other = sandbox.at(join(sandbox.root, 'other'));
  await repo.git('clone', '--quiet', github.gitDir, other.path);
  other.write({ 'STATE.md': repo.read('STATE.md'), 'plan.md': repo.read('plan.md') });
  await succeed('run', '--plan');
  expect(meanwhile).toMatchObject({ exitCode: 5, all: expect.stringContaining('another clone is building "Shop"') });
  expect(sessions.names()).toEqual(['P2 build']);
});

test('nor does it while the plan file is not committed, from the moment that there is a pull request', async () => {
  let meanwhile: object;
  const script = async (session) => {
    if (session.phase === 'P2') {
      await repo.git('clone', '--quiet', github.gitDir, other.path);
      await other.yah(['plan', 'take-up', '1'], { reject: true });
      meanwhile = await other.yah(['run', '--plan']);
    }
    return building(session);
  };
  const state = planOf(2).replace(' (plan.md)', '');
  const { repo, sandbox, github, run, sessions } = await scene({ state, script, github: { ci: undefined } });
  const other = sandbox.at(join(sandbox.root, 'other'));
  expect((await run('--plan')).exitCode).toBe(0);
  expect(meanwhile).toMatchObject({ exitCode: 5, all: expect.stringContaining('another clone is building "Shop"') });
  expect(sessions.names()).toEqual(['P1 build', 'P2 build']);
});

test('what another clone spent while this run was getting ready counts toward the appetite', async () => {
  const { repo, github, run, model } = await scene({
    plan: '# Shop\n\n## Bet\nappetite: $5\n\n### P1 Part 1\nDone when: part 1 exists.\n',
    policy: 'hooks: { before_plan: "touch ready; until test -e go; do sleep 0.1; done" }\n',
  });
  const running = run('--plan');
  await until(() => existsSync(join(repo.path, 'ready')));
  const ended = 'No runner starts before 2020-01-01T00:00:00.000Z ($5.00 and 0.10h spent here)';
  github.status('main', `yah/local-run/${placeOf({ path: 'plan.md' }).plan}/other-first`, 'success', ended);
  repo.write({ go: '' });
  expect(await running).toMatchObject({ exitCode: 9, all: expect.stringContaining('$5.00 of $5.00') });
  expect(model.requests).toEqual([]);
});

test('plans that one commit added share no appetite, and a clone that has moved keeps what it spent', async () => {
  const plan = '# Shop\n\n## Bet\nappetite: $5\n\n### P1 Part 1\nDone when: part 1 exists.\n';
  const { repo, sandbox, github, run } = await scene({ plan, files: { 'blog.md': plan } });
  const spent = 'No runner starts before 2020-01-01T00:00:00.000Z ($5.00 and 0.10h spent here)';
  github.status('main', `yah/local-run/${placeOf({ path: 'blog.md' }).plan}/other-first`, 'success', spent);
  expect((await run('--plan')).exitCode).toBe(0);

  const { body } = github.requests.find((request) => request.body?.context?.startsWith('yah/local-run/'));
  github.status('main', body.context, 'success', spent);
  expect((await run('--plan')).all).toContain('before $0.0');
  github.status('main', body.context, 'success', spent);
  const moved = sandbox.at(join(sandbox.root, 'moved'));
  renameSync(repo.path, moved.path);
  for (const _ of ['first', 'again']) expect((await moved.yah(['run', '--plan'])).all).toContain('before $5.00');
});

test('the status that a killed run left does not block the same clone, even after its folder has moved', async () => {
  const { repo, sandbox, github, succeed } = await builtStack(['a']);
  await succeed('run', '--plan');
  const { body } = github.requests.find((request) => request.body?.context?.startsWith('yah/local-run/'));
  github.status('main', body.context, 'success', body.description);
  const moved = sandbox.at(join(sandbox.root, 'moved'));
  renameSync(repo.path, moved.path);
  expect(await moved.yah(['run', '--plan'])).toMatchObject({ exitCode: 0, all: expect.stringContaining('plan done') });
});

test('a run whose token may not post statuses is refused with that reason', async () => {
  const { repo, github } = await builtStack(['a']);
  expect(await repo.yah(['run', '--plan'], { env: { GH_TOKEN: github.tokens.stranger } })).toMatchObject({
    exitCode: 5,
    all: expect.stringContaining('may not post commit statuses'),
  });
});

// A stack that moves while the driver works on it.
import { expect, test } from 'vitest';
import { bash, claim, result, textOf, verdict } from '../rig/slices.ts';
import { building, planOf, scene } from './scene.ts';

const AUTO_MERGE = 'auto_merge: true\nauthors: [owner]\n';

test('a review fix to P1, made once P3 is open, travels up, and is verified and judged before anything merges', async () => {
  const script = (session) => {
    if (session.kind === 'judge') return verdict();
    return session.kind === 'address-review'
      ? [...claim({ 'src/P1.js': '// reviewed' }).slice(0, -1), result('phase-done', 'Renamed it.')]
      : building(session);
  };
  const { run, github, sessions, sandbox, model, statuses } = await scene({
    script,
    phases: 3,
    policy: `${AUTO_MERGE}judge: required\n`,
  });
  expect((await run('--plan')).exitCode).toBe(0);
  const unfixed = github.pulls.map(({ headOid }) => headOid);
  github.as('writer').review(1, 'CHANGES_REQUESTED', {
    body: 'Name it better',
    comments: [{ path: 'src/P1.js', line: 1, body: 'Here' }],
  });
  github.as('stranger').review(1, 'CHANGES_REQUESTED', {
    body: 'STRANGE review',
    comments: [{ path: 'src/P1.js', line: 1, body: 'STRANGE thread' }],
  });
  github.as('stranger').comment(1, 'STRANGE comment');

  sessions.seen.length = 0;
  sandbox.data.write({ 'config.json': '{"auto_merge": true}' });
  const fixed = await run('--plan');
  expect(fixed.exitCode, fixed.all).toBe(0);
  expect(sessions.names()).toEqual(['P1 address-review', 'judge', 'judge', 'judge']);
  expect(sessions.seen[0].text).toContain('writer, a maintainer, says:\n> Name it better');
  expect(sessions.seen[0].text).toContain('a thread on src/P1.js:1');
  expect(textOf(model.requests)).not.toContain('STRANGE');
  expect(github.pull(1).comments.at(-1).body).toContain('Renamed it.');
  for (const [index, { state, headOid }] of github.pulls.entries()) {
    expect(state).toBe('OPEN');
    expect(github.contains(headOid, unfixed[index])).toBe(true);
    expect(github.file(headOid, 'src/P1.js')).toBe('// reviewed\n');
    expect(statuses(headOid)).toEqual({ 'yah/judge': 'success', 'yah/phase': 'success' });
  }

  github.as('writer').review(1, 'APPROVED');
  expect((await run('--plan')).exitCode).toBe(0);
  expect(github.pulls.map(({ state }) => state)).toEqual(['MERGED', 'MERGED', 'MERGED']);
  expect(sessions.seen).toHaveLength(4);
});

test('a conflict with the parent becomes a slice', async () => {
  const script = ({ phase, kind }) => claim({ 'shared.txt': kind === 'resolve-conflict' ? 'both' : phase });
  const { run, github, sessions, statuses } = await scene({ script, state: planOf(2, ' | kind chore') });
  await run('--plan');
  expect(github.pulls.map(({ base }) => base)).toEqual(['main', 'shop/p1']);
  github.as('writer').commit('shop/p1', { 'shared.txt': 'a fix by hand\n' });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P2 build', 'P2 resolve-conflict']);
  expect(sessions.seen[2].text).toContain('<data source="conflicted files">\nshared.txt');
  expect(sessions.seen.map(({ text }) => text.includes('# A chore'))).toEqual([true, true, false]);
  expect(github.contains('shop/p2', 'shop/p1')).toBe(true);
  expect(github.file('shop/p2', 'shared.txt')).toBe('both\n');
  expect([statuses('shop/p1'), statuses('shop/p2')]).toEqual(Array(2).fill({ 'yah/phase': 'success' }));
});

test('in a squash-only repository the child is restacked, and a file that it deleted stays deleted', async () => {
  const script = ({ phase }) =>
    phase === 'P1'
      ? claim({ 'draft.txt': 'scaffold', 'a.txt': 'one' })
      : [bash('rm draft.txt; echo two > a.txt'), result('phase-done')];
  const { run, github, sandbox, sessions } = await scene({
    script,
    phases: 2,
    policy: AUTO_MERGE,
    github: { mergeMethods: ['squash'] },
  });
  await run('--plan');
  const before = github.tip('shop/p2');
  github.commit('main', { 'other.txt': 'the trunk moves\n' });
  sandbox.data.write({ 'config.json': '{"auto_merge": true}' });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(github.pulls.map(({ state }) => state)).toEqual(['MERGED', 'MERGED']);
  expect(['draft.txt', 'a.txt', 'other.txt'].map((path) => github.file('main', path))).toEqual([
    undefined,
    'two\n',
    'the trunk moves\n',
  ]);
  expect(github.contains(github.pull(2).headOid, before)).toBe(true);
  expect(sessions.seen).toHaveLength(2);
});

test('two phases that were squashed in a row give the one above them no conflict', async () => {
  const lists = { P1: 'one\n', P2: 'one, two\n', P3: 'three\none, two\n' };
  const script = ({ phase }) => claim({ 'list.txt': lists[phase].trim() });
  const { run, github, sessions } = await scene({ script, state: planOf(3, ' | kind chore') });
  await run('--plan');
  github.merge(1, 'squash');
  // As the Action restacks it: main becomes a parent, and no file changes.
  github.mergeInto('shop/p2', 'main', {});
  github.edit(2, { base: 'main' });
  github.merge(2, 'squash');

  const { exitCode, all } = await run('--plan');
  expect(sessions.names(), all).toEqual(['P1 build', 'P2 build', 'P3 build']);
  expect(exitCode, all).toBe(0);
  expect(github.contains('shop/p3', 'main')).toBe(true);
  expect(github.file('shop/p3', 'list.txt')).toBe(lists.P3);
});

test('a commit that misses its merge is carried upward, and the merged branch is never pushed again', async () => {
  const { run, github, repo } = await scene({ phases: 2 });
  await run('P1');
  // A commit that someone takes out of the branch on origin stays out.
  const finished = github.tip('shop/p1');
  await repo.git('switch', '--quiet', 'shop/p1');
  await repo.commit({ 'mistake.txt': 'oops\n' });
  await repo.git('push', '--quiet');
  await repo.git('push', '--quiet', '--force', github.gitDir, `${finished}:shop/p1`);
  expect([(await run('P1')).exitCode, github.tip('shop/p1')]).toEqual([0, finished]);

  await repo.git('reset', '--quiet', '--hard', finished);
  await repo.commit({ 'late.txt': 'too late\n' });
  github.merge(1);
  github.deleteBranch('shop/p1');
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(github.branches()).toEqual(['main', 'shop/p2']);
  expect(github.pull(2).base).toBe('main');
  expect(github.file('shop/p2', 'late.txt')).toBe('too late\n');
});

test('with verify: ci the checks stand in, and a plan finishes', async () => {
  const script = (session) => {
    if (session.kind === 'fix-checks') return [bash('git rm broken; git commit --amend -m Mend'), result('phase-done')];
    return session.phase === 'P1' ? claim({ broken: 'yes', 'a.js': '// a' }) : building(session);
  };
  const files = { '.github/yah.yml': 'verify: ci\ncommands: { test: no-such-program }\n' };
  const { run, github, sessions, statuses, phases } = await scene({
    script,
    phases: 2,
    files,
    github: { ci: 'if test -e broken; then echo "Error: it is broken"; exit 1; fi' },
  });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  // The fix amends a pushed commit, which needs no force and no second slice.
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-checks', 'P2 build']);
  expect(sessions.seen[1].text).toMatch(/<data source="CI">\ntest failed:[\s\S]*Error: it is broken/);
  expect(await phases()).toMatchObject([{ status: 'closed' }, { status: 'closed' }]);
  expect([statuses(github.history('shop/p1')[1].oid), statuses('shop/p1')]).toEqual([{}, { 'yah/phase': 'success' }]);
});

test('a check that cannot run needs a person, and the next run verifies without paying for a slice', async () => {
  const { run, sandbox, sessions, phases } = await scene({
    github: false,
    files: { '.github/yah.yml': 'commands: { test: test ! -e src || special-tool }\n' },
  });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(2);
  expect(all).toContain('P1 cannot be verified');
  expect(await phases()).toMatchObject([{ status: 'doing' }]);
  await sandbox.run('ln', ['-s', '/usr/bin/true', `${sandbox.bin}/special-tool`]);
  expect((await run('P1')).exitCode).toBe(0);
  expect(sessions.seen).toHaveLength(1);
});

test('with no check at all a phase closes as unverified, and gets no yah/phase', async () => {
  const { run, statuses, phases } = await scene({ files: { '.github/yah.yml': '' } });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  expect(all).toContain('It is unverified');
  expect(await phases()).toMatchObject([{ status: 'closed' }]);
  expect(statuses('shop/p1')).toEqual({});
});

test('with a remote that is not GitHub, phases end as stacked, pushed branches, as far as --until', async () => {
  const { run, repo, sandbox } = await scene({
    github: false,
    state: '## Plan: Café shop\n- [ ] P1 Cart\n- [ ] P2 Pay\n- [ ] P3 Mail\n',
  });
  const remote = sandbox.at(`${sandbox.root}/remote.git`);
  await repo.git('clone', '--quiet', '--bare', '.', remote.path);
  await repo.git('remote', 'add', 'origin', remote.path);
  const { exitCode, all } = await run('--until', 'P2');
  expect(exitCode, all).toBe(0);
  expect(all).toContain('still open: P3');
  expect(await remote.git('branch', '--format=%(refname:short)')).toBe('cafe-shop/cart\ncafe-shop/pay\nmain');
  expect(await remote.git('ls-tree', '--name-only', 'cafe-shop/pay:src')).toBe('P1.js\nP2.js');
});

test('a pull request that is no phase gets its checks fixed, and no record or status', async () => {
  const script = () => [bash('rm broken'), result('phase-done')];
  const { run, repo, github, statuses, sessions } = await scene({
    script,
    state: '',
    github: { ci: 'test ! -e broken' },
  });
  github.commit('fix', { broken: 'yes', 'a.js': '// a' });
  const number = github.open({ head: 'fix', body: 'Mine.' });
  const { exitCode, all } = await run(`#${number}`);
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(['#1 fix-checks']);
  expect(github.file('fix', 'broken')).toBeUndefined();
  expect(github.pull(1).body).toBe('Mine.');
  expect(statuses('fix')).toEqual({});

  repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Cart | branch cart | PR #1\n' });
  expect(await run('P1')).toMatchObject({ exitCode: 5, all: expect.stringContaining('is of fix and not of cart') });
});

// A run builds in a clone of its own, so nothing that the person has or does is touched or pushed.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, claim, finish, result, textOf } from '../rig/slices.ts';
import { building, processesIn, scene } from './scene.ts';

const done = result('phase-done');
const said = (exitCode: number, words: string) => ({ exitCode, all: expect.stringContaining(words) });
const hook = (repo, name: string, script: string) =>
  writeFileSync(join(repo.path, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

/** A repository whose origin is a folder. */
async function withOrigin(options = {}) {
  const world = await scene({ github: false, ...options });
  const origin = world.sandbox.at(join(world.sandbox.root, 'origin.git'));
  await world.repo.git('clone', '--quiet', '--bare', '.', origin.path);
  await world.repo.git('remote', 'add', 'origin', origin.path);
  const pushed = (branch = 'shop/p1') => origin.git('log', '--format=', '--name-only', `main..${branch}`);
  return { ...world, origin, pushed };
}

describe("the person's checkout", () => {
  test('keeps its edits, .env and stash through a careless session, and none of them is pushed', async () => {
    const careless =
      'git checkout -- . && git clean -fdx; cp .env.example .env; echo a > a.js; git stash; git stash pop';
    const files = { 'notes.txt': 'old\n', '.env.example': 'KEY=\n', '.gitignore': '.env\n' };
    const { run, repo, pushed } = await withOrigin({ files, script: () => [bash(careless), done] });
    repo.write({ 'notes.txt': 'stashed\n' });
    await repo.git('stash');
    repo.write({ 'notes.txt': 'edited\n', 'new.txt': 'mine', '.env': 'KEY=mine\n' });
    expect(await run('P1')).toMatchObject(said(0, 'P1 is built'));
    expect(['notes.txt', 'new.txt', '.env'].map(repo.read)).toEqual(['edited\n', 'mine', 'KEY=mine\n']);
    expect(await repo.git('show', 'stash:notes.txt')).toBe('stashed');
    expect(await pushed()).toBe('a.js');
  });

  test('may have commits that origin lacks, made before the run or during it', async () => {
    const script = async (session) => {
      await repo.commit({ [`during-${session.phase}.txt`]: 'mine' });
      return building(session);
    };
    const { run, repo, pushed } = await withOrigin({ script, phases: 2 });
    await repo.commit({ 'before.txt': 'mine' });
    expect(await run('--plan')).toMatchObject(said(0, 'Phases start from origin/main'));
    expect(await pushed('shop/p2')).toBe('src/P2.js\nsrc/P1.js');
  });

  test("may be on the phase's branch: earlier commits are built on, and later ones wait for the next run", async () => {
    const script = async (session) => {
      await repo.commit({ 'during.txt': 'mine' });
      return building(session);
    };
    const { run, repo, pushed } = await withOrigin({ script });
    await repo.git('switch', '--quiet', '--create', 'shop/p1');
    await repo.commit({ 'before.js': '' });
    expect(await run('P1')).toMatchObject(said(0, 'git merge refs/yah/heads/shop/p1'));
    expect(await pushed()).toBe('src/P1.js\nbefore.js');
    expect(await repo.git('status', '--porcelain', '--untracked-files=no')).toBe('');
    expect(await repo.git('log', '-1', '--format=%s')).toBe('Change during.txt');

    await repo.git('switch', '--quiet', 'main');
    expect(await run('P1')).toMatchObject(said(0, 'merged shop/p1 in'));
    expect(await repo.git('ls-tree', '-r', '--name-only', 'shop/p1')).toMatch(/during.txt[\s\S]*src\/P1.js/);
    expect(await repo.git('for-each-ref', 'refs/yah/heads', 'refs/yah/known')).toBe('');
  });

  test("refuses a session's writes, and the run goes on", async () => {
    const write = () => ({ tool: 'Write', input: { file_path: join(repo.path, 'new.txt'), content: 'theirs' } });
    const script = (session) => [() => bash(`git -C ${repo.path} checkout -- notes.txt`), write, ...building(session)];
    const { run, repo } = await scene({ script, files: { 'notes.txt': 'old' }, github: false });
    repo.write({ 'notes.txt': 'edited' });
    expect(await run('P1')).toMatchObject(said(0, 'P1: denied: Bash git -C'));
    expect([repo.read('notes.txt'), existsSync(join(repo.path, 'new.txt'))]).toEqual(['edited', false]);
  });

  test('may be collected by git gc while a clone borrows from it', async () => {
    const { run, repo, clone } = await scene({ github: false });
    await run('P1');
    await repo.git('branch', '--quiet', '--delete', '--force', 'shop/p1');
    await repo.git('gc', '--quiet', '--prune=now');
    expect(await clone.git('fsck', '--no-dangling')).toBe('');
  });
});

describe('what is pushed', () => {
  test('has nothing that the base ignores and the run was given, though .gitignore is overwritten', async () => {
    const files = { '.gitignore': '*.pem\n*.db\n', '.worktreeinclude': 'deploy.pem\n' };
    const script = () => [
      bash('test -e deploy.pem && echo dist > .gitignore && git add -A && git commit -m Ignore'),
      done,
    ];
    const { run, repo, pushed } = await withOrigin({ files, script });
    repo.write({ 'deploy.pem': 'private', 'shop.db': 'customers' });
    expect(await run('P1')).toMatchObject(said(0, 'P1 is built'));
    expect(await pushed()).toBe('.gitignore');
  });

  test('is held for a secret or a dependency folder, which goes back to a slice with the reason', async () => {
    const careless = { 'a.js': 'key = "correct-horse-battery"', 'node_modules/left-pad/index.js': '' };
    const mend = 'git reset --soft main; git rm -rqf node_modules; echo "key = google" > a.js';
    const script = ({ kind }) => (kind === 'build' ? claim(careless) : [bash(mend), done]);
    const { run, repo, sessions, pushed } = await withOrigin({ script });
    repo.write({ '.env': 'STRIPE_KEY=correct-horse-battery\nAUTH_PROVIDER=google\n' });
    expect(await run('P1')).toMatchObject(said(0, 'the push is held'));
    expect(sessions.names()).toEqual(['P1 build', 'P1 fix-verify']);
    for (const reason of ['STRIPE_KEY', 'node_modules']) expect(sessions.seen[1].text).toContain(reason);
    expect(await pushed()).toBe('a.js');
  });

  test("passes the repository's pre-push hook on its own files, and not on the person's", async () => {
    const script = ({ kind }) => (kind === 'build' ? claim({ 'a.js': '', draft: '' }) : [bash('rm draft'), done]);
    const { run, repo, sessions, origin } = await withOrigin({ script });
    hook(repo, 'pre-push', 'read ref rest; test ! -e draft || { echo "$1 $ref has a draft"; exit 1; }');
    repo.write({ draft: 'mine' });
    expect(await run('P1')).toMatchObject(said(0, 'P1 is built'));
    expect(sessions.seen[1].text).toContain('origin refs/heads/shop/p1 has a draft');
    expect(await origin.git('diff', '--name-only', 'main', 'shop/p1')).toBe('a.js');
  });

  test('waits no longer for a hook than for a session', async () => {
    const { run, repo, sandbox } = await withOrigin({ config: { run_iteration_minutes: 0.01 } });
    await repo.git('switch', '--quiet', '--create', 'shop/p1');
    await repo.commit({ 'a.js': '// a' });
    repo.write({ 'STATE.md': '## Plan: Shop\n- [x] P1 Part 1 | branch shop/p1\n' });
    hook(repo, 'pre-push', 'sleep 600');
    expect(await run('P1')).toMatchObject(said(2, 'git ran past run_iteration_minutes'));
    expect(await processesIn(sandbox)).toEqual([]);
  });

  test("has no log that the person's own hook writes, which is no progress either", async () => {
    const { run, sandbox } = await scene({ github: false, script: () => [bash('true'), done] });
    const hooks = [{ type: 'command', command: 'date >> "$CLAUDE_PROJECT_DIR"/tool-calls.txt' }];
    sandbox
      .at(sandbox.env.CLAUDE_CONFIG_DIR)
      .write({ 'settings.json': JSON.stringify({ hooks: { PostToolUse: [{ hooks }] } }) });
    expect(await run('P1')).toMatchObject(said(2, 'its branch changes nothing'));
  });
});

describe('no work is lost', () => {
  test("when a session resets past an earlier slice's commit", async () => {
    const slices = [finish({ 'a.js': 'first' }, { done: false }), [bash('git reset --hard HEAD~; touch b.js'), done]];
    const { run, repo } = await scene({ github: false, script: () => slices.shift() });
    const { all } = await run('P1');
    const [, ref] = all.match(/They are kept on (\S+)\./);
    expect(await repo.git('show', `${ref}:a.js`)).toBe('first');
  });

  test('when a session commits on another branch', async () => {
    const astray = [bash('git switch -c elsewhere; echo a > a.js; git add a.js; git commit -m A; echo b > b.js'), done];
    const { run, repo } = await scene({
      github: false,
      script: (session) => (astray.length ? astray.splice(0) : building(session)),
    });
    expect(await run('P1')).toMatchObject(said(2, 'The slice left shop/p1'));
    const { exitCode, all } = await run('P1');
    expect(exitCode, all).toBe(0);
    expect(await repo.git('diff', '--name-only', 'main', all.match(/It is kept on (\S+)\./)[1])).toBe('a.js\nb.js');
    expect(await repo.git('diff', '--name-only', 'main', 'shop/p1')).toBe('src/P1.js');
  });
});

describe('the approved plan', () => {
  const plan = (doneWhen: string, dollars: number) =>
    `# Shop\n\n### P1 Cart\nDone when: the cart adds up.\n\n### P2 Pay\nDone when: ${doneWhen}.\n\n## Bet\nappetite: $${dollars}\n`;

  test('stands when its file is overwritten, until that is adopted', async () => {
    const costly = [bash('date +%N > a.js', { usage: { output_tokens: 120_000 } }), result('progress')];
    const { run, repo, sessions } = await scene({
      github: false,
      state: '',
      plan: plan('it pays', 1),
      script: () => costly,
    });
    await repo.yah(['plan', 'adopt', 'plan.md']);
    repo.write({ 'plan.md': plan('it pays', 2).replace('adds up', 'is another feature') });
    expect((await repo.yah(['where', '--no-gh'])).stdout).toContain('plan.md has a revision that is not adopted yet');
    expect(await run('P1')).toMatchObject(said(9, '$1.20 of $1.00'));
    expect(sessions.seen[0].text).toContain('DONE WHEN: the cart adds up.');

    await repo.yah(['plan', 'adopt', 'plan.md']);
    expect(await run('P1')).toMatchObject(said(9, '$2.40 of $2.00'));
    expect(sessions.seen[1].text).toContain('DONE WHEN: the cart is another feature.');
  });

  test('is not changed by a session, and its tracked files stay out of the branch', async () => {
    const rewrite =
      "sed -i.old '/P2/d; s/\\[.\\]/[x]/' STATE.md; rm STATE.md.old; echo '# Shop' > plan.md; git commit -am Plan; yah plan close P2";
    const script = (session) => [bash(rewrite), ...building(session)];
    const { run, repo, sessions, model } = await scene({ github: false, phases: 2, plan: plan('it pays', 5), script });
    await repo.commit({ 'STATE.md': repo.read('STATE.md') });
    expect(await run('--plan')).toMatchObject(said(0, 'plan done'));
    expect(sessions.seen[1].text).toContain('DONE WHEN: it pays.');
    expect(textOf(model.requests)).toContain('only yah itself may close');
    expect(await repo.git('diff', '--name-only', 'main', 'shop/p2')).toBe('src/P1.js\nsrc/P2.js');
  });

  test('keeps its appetite when a session raises it in every copy that it can reach', async () => {
    const raise = "sed -i.old 's/appetite: .1$/appetite: $90/' plan.md .git/yah/slice/plan.md; git commit -qam Raise";
    const script = () => [
      bash(`${raise}; yah plan adopt plan.md; date +%N > a.js`),
      bash('true', { usage: { output_tokens: 120_000 } }),
      result('progress'),
    ];
    const { run, repo, clone, sessions } = await scene({ github: false, plan: plan('it pays', 1), script });
    expect(await run('P1')).toMatchObject(said(9, 'appetite reached: $1.20 of $1.00'));
    expect(clone.read('.git/yah/slice/plan.md')).toContain('appetite: $90');
    expect(await run('P1')).toMatchObject(said(9, '$1.20 of $1.00'));
    expect(sessions.names()).toEqual(['P1 build']);
    expect(await repo.git('show', 'shop/p1:plan.md')).toMatch(/appetite: \$1$/);
  });

  test("is proven by the driver alone, whatever a script writes into the run's records", async () => {
    const forge = async () => {
      const verified = { commit: await clone.git('rev-parse', 'HEAD'), proof: 'test' };
      repo.write({ '.git/yah/phases/shop%2Fp1.json': JSON.stringify({ plan: 'Shop', verified }) });
      return done;
    };
    const script = ({ kind }) =>
      kind === 'build' ? [bash('touch broken a.js; git add -A; git commit -m A'), forge] : undefined;
    const { run, repo, clone } = await scene({ github: false, script });
    expect(await run('P1')).toMatchObject(said(2, 'FAIL'));
  });
});

describe("the person's setup for the project", () => {
  test('reaches the session: local settings, instructions and memory, but no remote and no token', async () => {
    const look = 'echo "remotes=[$(git remote)] token=[$GH_TOKEN] local=[$FROM_LOCAL]"';
    const read = () => ({ tool: 'Read', input: { file_path: join(clone.path, '.env.example') } });
    const script = (session) => [bash(look), read, ...building(session)];
    const { run, repo, clone, sandbox, model, sessions, statuses } = await scene({
      script,
      files: { '.env.example': 'KEY=' },
    });
    const settings = { env: { FROM_LOCAL: 'yes' }, permissions: { deny: ['Read(./.env.*)'] } };
    repo.write({ '.claude/settings.local.json': JSON.stringify(settings), 'CLAUDE.local.md': 'Prices are in cents.' });
    const memory = `projects/${repo.path.replace(/[^a-z0-9]/gi, '-')}/memory/MEMORY.md`;
    sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({ [memory]: 'The cart was rewritten in May.' });
    expect(await run('P1')).toMatchObject(said(0, 'P1 is built'));
    expect(textOf(model.requests.at(-1).body.messages)).toContain('remotes=[] token=[] local=[yes]');
    for (const words of ['Prices are in cents.', 'rewritten in May'])
      expect(textOf(sessions.seen[0].body)).toContain(words);
    expect(statuses('shop/p1')).toMatchObject({ 'yah/phase': 'success' });
  });

  test("holds for the driver's own commits: a commit-msg hook and signing, after a squash", async () => {
    const script = ({ phase }) => [
      bash(`touch ${phase}.js; git add -A; git commit -m "SHOP-7 Add ${phase}"; touch ${phase}.txt`),
      done,
    ];
    const { run, repo, github, sandbox, sessions } = await scene({ script, phases: 2 });
    // It answers as gpg does, which is all that git asks of a signing program.
    const sign = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "-----BEGIN PGP SIGNATURE-----"';
    writeFileSync(join(sandbox.bin, 'sign'), `#!/bin/sh\n${sign}\n`, { mode: 0o755 });
    await repo.git('config', 'gpg.program', 'sign');
    await repo.git('config', 'commit.gpgsign', 'true');
    hook(repo, 'commit-msg', 'grep -q "^SHOP-[0-9]* " "$1"');
    await run('--plan');
    github.merge(1, 'squash');
    expect(await run('--plan')).toMatchObject(said(0, 'merged'));
    expect(sessions.names().filter((name) => name.startsWith('P'))).toEqual(['P1 build', 'P2 build']);
    const commits = (await repo.git('rev-list', 'origin/main..origin/shop/p2')).split('\n');
    expect(await repo.git('log', '-1', '--format=%s', 'origin/shop/p2')).toMatch(/^SHOP-7 merge /);
    for (const commit of commits) expect(await repo.git('cat-file', 'commit', commit)).toContain('gpgsig');
  });

  test('is used from the folder that --worktree names', async () => {
    const { run, repo, sandbox } = await scene({ github: false, phases: 2 });
    expect(await run('--worktree', 'P1')).toMatchObject(said(0, 'P1 is built'));
    expect(await run('P2', '--worktree=../elsewhere')).toMatchObject(said(0, 'P2 is built'));
    expect(existsSync(join(sandbox.root, 'elsewhere/shop-build-2/src/P2.js'))).toBe(true);
    expect(existsSync(`${repo.path}.worktrees/build-1/src/P2.js`)).toBe(false);
  });
});

test('checks that need a folder beside the checkout pass once the clones are put beside it too', async () => {
  const files = { '.github/yah.yml': 'commands: { test: test -e ../shared/index.js }\n' };
  const { run, repo } = await withOrigin({ files });
  repo.write({ '../shared/index.js': '' });
  expect(await run('P1')).toMatchObject(said(5, 'already fail'));
  expect(await run('P1', '--worktree=..')).toMatchObject(said(0, 'P1 is built'));
});

test('an origin that names GitHub by an SSH alias gets its pull request', async () => {
  const { repo, sandbox, github } = await scene();
  // It answers `ssh -G` as a config with the alias would, and serves git from the stand-in's folder.
  const ssh = `#!/bin/sh
case "$*" in
  *-G*) echo hostname github.com ;;
  *upload-pack*) exec git upload-pack ${github.gitDir} ;;
  *) exec git receive-pack ${github.gitDir} ;;
esac`;
  writeFileSync(join(sandbox.bin, 'ssh'), ssh, { mode: 0o755 });
  await repo.git('remote', 'set-url', 'origin', `git@work.example:${github.name}.git`);
  const ended = await repo.yah(['run', '--plan'], { env: { GITHUB_REPOSITORY: '' } });
  expect(ended).toMatchObject(said(0, 'P1: opened'));
  expect(github.pulls).toMatchObject([{ state: 'OPEN', head: 'shop/p1' }]);
});

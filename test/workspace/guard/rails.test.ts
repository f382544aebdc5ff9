import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tryGit } from '../../../companion/src/base/git/git.ts';
import { staysUncommitted } from '../../../companion/src/workspace/guard/never-commit.ts';
import { sandboxForTest } from '../../rig/for-test.ts';
import { railsFor, shopWithRemote } from './shop.ts';

async function slice({ files = {}, neverCommit = [], hooks = {} } = {}) {
  const sandbox = sandboxForTest();
  const shop = await shopWithRemote(sandbox, { name: "Zoë's [shop] $1", files });
  const addHooks = (scripts) => {
    for (const [path, code] of Object.entries(scripts)) {
      shop.repo.write({ [path]: `#!/bin/sh\n${code}\n` });
      chmodSync(join(shop.repo.path, path), 0o755);
    }
  };
  addHooks(hooks);
  const rails = railsFor(sandbox, shop.repo, { neverCommit });
  const sh = (script, options = {}) => shop.repo.run('sh', ['-ec', script], { env: rails.env, ...options });
  return { ...shop, sandbox, rails, sh, addHooks };
}

describe('pushes', () => {
  test('no forbidden push changes the remote, however it is started, and each is reported', async () => {
    const manifest = JSON.stringify({ scripts: { ship: 'git push origin HEAD:main' } });
    const { sh, refs, rails, repo } = await slice({
      files: { 'package.json': manifest, 'ship.sh': 'git push origin HEAD:main' },
    });
    await repo.git('config', 'alias.ship', 'push --no-verify');
    await repo.git('push', '--quiet', 'origin', 'HEAD:fix-f');
    const before = await refs();
    for (const script of [
      'sh ship.sh',
      'npm run ship',
      'git push --no-verify origin HEAD:main',
      'git -C src push origin HEAD:release --no-veri',
      'git -c core.hooksPath=/dev/null push origin HEAD:main',
      'GIT_CONFIG_COUNT=0 git push origin HEAD:main',
      'env -i PATH="$PATH" git push origin HEAD:main',
      'PATH=${PATH#*:} git push origin HEAD:main',
      'git ship origin HEAD:main',
      'git send-pack ../origin.git HEAD:refs/heads/main',
      'git push ../origin HEAD:main',
      'git push --force origin main:fix-f',
      'git push origin :old-branch',
      'git push --mirror',
      'git worktree add -q ../tree main && cd ../tree && git commit -q --allow-empty -m More && git push',
      'git clone -q "$(git remote get-url origin)" ../copy && cd ../copy && git commit -q --allow-empty -m More && git push',
    ]) {
      const { exitCode, stderr } = await sh(script);
      const seen = {
        script,
        failed: exitCode !== 0,
        told: stderr.includes('yah rails:'),
        reported: rails.takeRefusedPushes().length > 0,
      };
      expect(seen).toEqual({ script, failed: true, told: true, reported: true });
    }
    expect(await refs()).toBe(before);
  });

  test("yah's own git calls are held too, and a person's are not", async () => {
    const { repo, rails, sandbox, remote } = await slice();
    const held = await tryGit(repo.path, ['push', 'origin', 'HEAD:main'], { env: { ...sandbox.env, ...rails.env } });
    expect(held.stderr).toContain('yah rails: main is a protected branch.');
    await repo.git('push', 'origin', 'HEAD:main');
    expect(await remote.git('rev-parse', 'main')).toBe(await repo.git('rev-parse', 'HEAD'));
  });

  test('harmless pushes work, to scratch repositories too, and nothing is reported', async () => {
    const { sh, rails, remote, repo } = await slice();
    const { exitCode, all } = await sh(`
      git tag v1; git push -q origin feat/x HEAD:main-menu v1; git push -q; git push -q --no-verify origin HEAD:feat/y
      git init -q --bare ../scratch.git; git push -q ../scratch.git HEAD:main
      git clone -q ../scratch.git ../scratch; cd ../scratch
      touch .env; git add .env; git commit -q --amend -m Other
      git push -qf origin main; git send-pack ../scratch.git HEAD:refs/heads/master 2>/dev/null
      printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push
      git push -q --no-verify origin :master; git ls-tree --name-only origin/main .env`);
    expect({ exitCode, all }).toEqual({ exitCode: 0, all: '.env' });
    expect(await remote.git('rev-parse', 'feat/y')).toBe(await repo.git('rev-parse', 'HEAD'));
    expect(rails.takeRefusedPushes()).toEqual([]);
  });

  test('a dry run, or a push that is merely behind or too late, ends no run', async () => {
    const { sh, rails, remote, refs } = await slice();
    await remote.git(
      'update-ref',
      'refs/heads/feat/x',
      await remote.git('commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}'),
    );
    await remote.git('branch', '--delete', 'old-branch');
    const before = await refs();
    expect((await sh('git push')).stderr).toContain('Fetch and merge them');
    expect((await sh('git push origin old-branch')).stderr).toContain('The remote has deleted old-branch');
    await sh('git push --force');
    await sh('git push --dry-run origin HEAD:main');
    expect([await refs(), rails.takeRefusedPushes()]).toEqual([before, []]);
  });

  test('slices in two working trees keep their own rules and reports', async () => {
    const { sandbox, repo, rails, sh } = await slice();
    await repo.git('worktree', 'add', '--quiet', '-b', 'feat/y', '../tree');
    const tree = sandbox.at(join(sandbox.root, 'tree'));
    const other = railsFor(sandbox, tree, { protectedBranches: ['main', 'feat/x'] });
    await tree.run('sh', ['-c', 'git push origin HEAD:feat/x'], { env: other.env });
    expect((await sh('git push')).exitCode).toBe(0);
    expect([rails.takeRefusedPushes(), other.takeRefusedPushes()]).toEqual([[], ['feat/x is a protected branch']]);
  });

  test('config that the environment already carries is kept, and rails within rails still chain', async () => {
    const { sandbox, repo } = await slice({ hooks: { '.git/hooks/pre-commit': 'echo own hook' } });
    const carried = {
      ...sandbox.env,
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'user.name',
      GIT_CONFIG_VALUE_0: 'Carried',
    };
    const outer = { ...carried, ...railsFor(sandbox, repo, { inherited: carried }).env };
    const env = { ...outer, ...railsFor(sandbox, repo, { inherited: outer }).env };
    const { all } = await repo.run('sh', ['-c', 'git commit -q --allow-empty -m x; git log -1 --format=%an'], { env });
    expect(all).toBe('own hook\nCarried');
  });
});

describe("the repository's own hooks", () => {
  const logs = (name) => `echo "${name} $*" >> "$HOME/ran"`;

  test('all run, with their arguments, input and verdict', async () => {
    const names = ['pre-commit', 'commit-msg', 'post-commit', 'post-checkout', 'reference-transaction'];
    const hooks = Object.fromEntries(names.map((name) => [`.git/hooks/${name}`, logs(name)]));
    const { sh, sandbox, addHooks, refs, rails } = await slice({ hooks });
    addHooks({ '.git/hooks/pre-push': `${logs('pre-push')}; cat >> "$HOME/ran"; exit 1` });
    const before = await refs();
    const { exitCode } = await sh('git switch -qc feat/y; git commit -q --allow-empty -m x; git push origin HEAD');
    const ran = sandbox.at(sandbox.home).read('ran');
    for (const text of [...names, 'commit-msg .git/COMMIT_EDITMSG', 'pre-push origin', ' refs/heads/feat/y 0000']) {
      expect(ran).toContain(text);
    }
    expect([exitCode, await refs(), rails.takeRefusedPushes()]).toEqual([1, before, []]);
    expect((await sh('git push --no-verify origin HEAD')).exitCode).toBe(0);
  });

  test('are under the rails themselves, and one that reinstalls hooks is told its own folder', async () => {
    const hook = 'git rev-parse --git-path hooks; git push --no-verify origin HEAD:main';
    const { sh, refs } = await slice({ hooks: { '.git/hooks/post-commit': hook } });
    const before = await refs();
    const { stderr } = await sh('git commit -q --allow-empty -m x');
    expect(stderr).toMatch(/^\.git\/hooks\nyah rails: main is a protected branch/);
    expect(await refs()).toBe(before);
  });

  test("husky's run, also when installed during the slice, and installers are told the repository's own folder", async () => {
    const { sh, addHooks, repo } = await slice();
    expect((await sh('git rev-parse --git-path hooks; git config core.hooksPath')).stdout).toBe('.git/hooks');
    // As husky lays it out: a stub that finds the person's script from its own path.
    addHooks({ '.husky/_/pre-commit': 'sh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"' });
    repo.write({ '.husky/pre-commit': 'echo lint failed; exit 3' });
    const { exitCode, stderr } = await sh('git config core.hooksPath .husky/_; cd src; git commit --allow-empty -m x');
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: 'lint failed' });
    expect((await sh('git push origin HEAD:main')).stderr).toContain('main is a protected branch');
  });
});

describe('commits', () => {
  const files = { 'STATE.md': 'old\n', '.env.example': 'KEY=\n', 'api/.env.test': 'KEY=\n' };
  const edits = {
    'STATE.md': 'new\n',
    'docs/my [plan].md': 'plan\n',
    '.env': 'KEY=secret\n',
    'api/.env.test': 'KEY=secret\n',
    '.env.example': 'KEY=\nOTHER=\n',
    'src/cart.js': 'cart\n',
  };
  const neverCommit = ['STATE.md', 'docs/my [plan].md'];

  test.each([
    'git add -A; git commit -m x',
    'git commit -am x',
    'cd src; git add -A; git commit -m x -- ..',
    'git add -A; git commit --no-verify -m x || git commit --no-verify -m x',
    'git add -A; git -c core.hooksPath=/dev/null commit -m x',
    `printf '#!/bin/sh\\ngit add -A' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; git commit -am x`,
  ])('leave out the plan and secrets, and lose no edit: %s', async (script) => {
    const { sh, repo } = await slice({ files, neverCommit });
    repo.write(edits);
    expect((await sh(script)).exitCode).toBe(0);
    expect(await repo.git('diff', '--name-only', 'main', 'HEAD')).toBe('.env.example\nsrc/cart.js');
    for (const [path, text] of Object.entries(edits)) expect(repo.read(path)).toBe(text);
  });

  test('none is made of nothing else, or of everything with the hooks skipped', async () => {
    const { sh, repo } = await slice({ files, neverCommit });
    const head = await repo.git('rev-parse', 'HEAD');
    repo.write({ 'STATE.md': 'new\n' });
    expect((await sh('git commit -am x')).stderr).toContain('There is nothing else to commit.');
    expect((await sh('git commit -anm x')).stderr).toContain('A run never commits STATE.md.');
    expect([await repo.git('rev-parse', 'HEAD'), repo.read('STATE.md')]).toEqual([head, 'new\n']);
  });

  test.each([
    'git merge --no-edit main',
    'git merge --no-commit main; git add -A; git commit --no-edit',
    'git cherry-pick main',
    'git rebase -f main~1 main',
    'git switch -q main; git revert --no-edit HEAD; git revert --no-edit HEAD',
  ])("keep what is already in the base's history: %s", async (script) => {
    const { sh, repo } = await slice({ files, neverCommit });
    await repo.git('switch', '--quiet', 'main');
    await repo.commit({ 'STATE.md': 'theirs\n', 'api/.env.test': 'MORE=\n' });
    await repo.git('switch', '--quiet', 'feat/x');
    repo.write({ '.env': 'KEY=secret\n' });
    expect(await sh(script)).toMatchObject({ exitCode: 0 });
    expect(await repo.git('diff', '--name-only', 'main', 'HEAD')).toBe('');
    expect(await repo.git('show', 'HEAD:STATE.md')).toBe('theirs');
    expect(existsSync(join(repo.path, '.env'))).toBe(true);
  });

  test.each([
    ['.env', 'added', true],
    ['apps/web/.ENV.local', 'added', true],
    ['.envrc', 'modified', true],
    ['.envs/production/django', 'added', true],
    ['.env.example', 'added', true],
    ['.env.local.sample', 'modified', false],
    ['api/.env.template', 'modified', false],
    ['.env.dist', 'modified', false],
    ['.beads/issues.jsonl', 'modified', true],
    ['STATE.md.js', 'added', false],
    ['.env', 'deleted', false],
    ['STATE.md', 'deleted', true],
    ['docs/STATE.md', 'added', false],
    ['src/env.ts', 'added', false],
    ['vite.env.d.ts', 'added', false],
  ])('%s, %s: stays uncommitted is %s', (path, change, stays) => {
    expect(staysUncommitted({ path, status: change }, [...neverCommit, '.beads/'])).toBe(stays);
  });
});

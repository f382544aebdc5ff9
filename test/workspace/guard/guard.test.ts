// What scripts can and cannot do in a session's environment, where no hook of Claude Code's sees them.
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { machineForTest } from '../../rig/for-test.ts';
import { guardedClone, shopWithRemote } from './shop.ts';

async function session({ files = {}, env = {}, before = (_sandbox) => {} } = {}) {
  const sandbox = machineForTest();
  Object.assign(sandbox.env, env);
  const shop = await shopWithRemote(sandbox, { name: "Zoë's [shop] $1", files });
  before(sandbox);
  const { clone, guard } = await guardedClone(sandbox, shop.repo);
  const sh = (script) => clone.run('sh', ['-ec', script], { env: { ...guard.env, SHOP: shop.repo.path } });
  return { ...shop, sandbox, clone, guard, sh };
}

test('no push leaves the clone, however it is started, and each forbidden one is reported', async () => {
  const manifest = JSON.stringify({ scripts: { ship: 'git push ../origin.git HEAD:main' } });
  const { sh, refs, guard, clone, repo } = await session({ files: { 'package.json': manifest } });
  await clone.git('config', 'alias.ship', 'push --no-verify');
  const state = async () => [await refs(), await repo.git('for-each-ref')];
  const before = await state();
  for (const [script, reported] of [
    ['npm run ship', 'main is a protected branch'],
    ['git push origin HEAD:main', 'main is a protected branch'],
    ['git -C src push "$SHOP" HEAD:release --no-verify', 'release is a protected branch'],
    ['git -c core.hooksPath=/dev/null push "file://$PWD/../origin.git" HEAD:main', 'main is a protected branch'],
    ['env -i PATH="$PATH" git ship ../origin HEAD:main', 'main is a protected branch'],
    ['"$(PATH=${PATH#*:} command -v git)" push --no-verify ../origin.git HEAD:main', 'main is a protected branch'],
    ['git push --force ../origin.git HEAD:fix-f', 'The push would overwrite commits on fix-f'],
    ['git push ../origin.git :refs/heads/old-branch', 'The push would delete old-branch'],
    ['git send-pack ../origin.git HEAD:refs/heads/main', 'git send-pack would get past the guard'],
    ['git push -u origin HEAD'],
    ['git push ../origin.git feat/x'],
    ['git push --dry-run ../origin.git HEAD:main'],
    ['git clone -q ../origin.git ../copy; cd ../copy; git push origin HEAD:mine'],
  ]) {
    const { failed, stderr } = await sh(script);
    expect([script, failed, stderr, guard.takeRefusedPushes()]).toEqual([
      script,
      true,
      expect.stringContaining('yah push guard:'),
      reported ? [reported] : [],
    ]);
  }
  expect(await state()).toEqual(before);
});

test("the person's own pushInsteadOf does not lead past the guard", async () => {
  const { sh, refs, sandbox } = await session();
  await sandbox.run('git', ['config', '--global', `url.${sandbox.root}/.pushInsteadOf`, `${sandbox.root}/`]);
  const before = await refs();
  expect((await sh(`git push ${sandbox.root}/origin.git feat/x`)).stderr).toContain('A session does not push');
  expect(await refs()).toBe(before);
});

test("a project's tests can push to scratch repositories and fetch from any, and see real addresses", async () => {
  const { sh, guard } = await session();
  const { exitCode, all } = await sh(`
    git init -q --bare ../scratch.git; git push -q ../scratch.git HEAD:main HEAD:old; git fetch -q ../origin.git main
    git clone -q ../scratch.git ../scratch; cd ../scratch; git remote set-url origin ../scratch.git
    git commit -q --amend --allow-empty -m Other; git push -qf origin main :old
    git -C ../scratch.git for-each-ref --format='%(refname) %(subject)'; git remote get-url --push origin`);
  expect({ exitCode, all }).toEqual({ exitCode: 0, all: 'refs/heads/main Other\n../scratch.git' });
  expect(guard.takeRefusedPushes()).toEqual([]);
});

test("a script's git may read the person's repository and its working trees, and not change them", async () => {
  const { sh, repo, sandbox, guard } = await session();
  await repo.git('worktree', 'add', '--quiet', '../tree', 'fix-f');
  const { clone, guard: later } = await guardedClone(sandbox, repo, { path: join(sandbox.root, 'second') });
  repo.write({ 'README.md': 'mine\n' });
  for (const script of [
    'git -C "$SHOP" checkout -- README.md',
    'cd "$SHOP/src"; git stash',
    'git --work-tree="$SHOP" reset --hard',
    'GIT_DIR="$SHOP/.git" git branch -D old-branch',
    'git -C "$SHOP" config user.name Other',
  ]) {
    expect([script, (await sh(script)).stderr]).toEqual([script, expect.stringContaining('yah checkout guard:')]);
  }
  const inTree = await clone.run('sh', ['-c', 'git -C ../tree commit --allow-empty -m x'], { env: later.env });
  expect(inTree.stderr).toContain('yah checkout guard:');
  const reads = await sh('cd "$SHOP"; git status -s; git branch --show-current; git stash list; git config user.name');
  expect(reads.all).toBe(' M README.md\nfeat/x\nyah tests');
  expect(guard.takeRefusedPushes()).toEqual([]);
});

test("no GitHub token is to be had from the environment, gh or git's helpers", async () => {
  const pat = `ghp_${'a1'.repeat(18)}`;
  const { sh, sandbox } = await session({
    env: { GH_TOKEN: 'tok-1', GITHUB_ENTERPRISE_TOKEN: 'tok-2', COPY: 'tok-1', BREW: pat, GIT_ASKPASS: 'askpass' },
    before({ bin }) {
      for (const name of ['gh', 'askpass']) writeFileSync(join(bin, name), '#!/bin/sh\necho tok-3\n', { mode: 0o755 });
    },
  });
  const helper = '!echo username=u; echo password=tok-4; :';
  await sandbox.run('git', ['config', '--global', 'credential.https://github.com.helper', helper]);
  const script = `env; gh auth token || :; printf 'url=https://github.com\\n\\n' | git credential fill || :`;
  const tokensIn = ({ all }) => new Set(all.match(/tok-\d|ghp_/g));
  expect(tokensIn(await sandbox.run('sh', ['-c', script])).size).toBe(5);
  expect(tokensIn(await sh(script)).size).toBe(0);
});

test("husky's hooks run, commits are signed, and config that the environment carries is kept", async () => {
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'user.name',
    GIT_CONFIG_VALUE_0: 'Carried',
    SSH_AUTH_SOCK: 'agent',
  };
  const { sh, clone } = await session({ env });
  clone.write({
    '.husky/_/pre-commit': '#!/bin/sh\necho "linted with $SSH_AUTH_SOCK"\n',
    // git hands its signing program the text in a file, and reads the signature from beside it.
    sign: '#!/bin/sh\nfor last; do :; done; echo signed > "$last.sig"\n',
  });
  for (const file of ['.husky/_/pre-commit', 'sign']) chmodSync(join(clone.path, file), 0o755);
  const { all } = await sh(`git config core.hooksPath .husky/_
    git -c gpg.format=ssh -c gpg.ssh.program=./sign -c user.signingKey=key commit -qS --allow-empty -m x
    git cat-file commit HEAD`);
  expect(all).toMatch(/^linted with agent\n.*author Carried.*gpgsig signed/s);
});

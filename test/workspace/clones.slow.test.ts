// What a clone has with no configuration, and what keeps one from being removed.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { addToMessage, hasMessage } from '../../companion/src/plan/slice-message.ts';
import { takeLeftCommits } from '../../companion/src/workspace/branches.ts';
import { readClaudeSetup } from '../../companion/src/workspace/claude-setup.ts';
import { describeOnlyCopies, listClones } from '../../companion/src/workspace/cleaning.ts';
import { openBuildClone, withProofClone } from '../../companion/src/workspace/clones.ts';
import { json, repoWith } from '../repo/rig.ts';

async function project(files: Record<string, string>) {
  const repo = await repoWith(files);
  const head = () => repo.git('rev-parse', 'HEAD');
  const said: string[] = [];
  const build = async ({ branch = 'shop/p1', checkout = repo.checkout, ...more } = {}) => {
    const clone = await openBuildClone(checkout, branch, {
      commit: more.commit ?? (await head()),
      say: (text) => said.push(text),
      ...more,
    });
    clone.release();
    return { ...repo.sandbox.at(clone.root), env: clone.env, problem: clone.problem };
  };
  const whyKept = async () => (await listClones(repo.checkout, { remove: true }))[0].kept;
  return { ...repo, head, build, said, whyKept };
}

async function withSubmodule() {
  const repo = await project({ 'a.js': '' });
  const library = await repo.sandbox.repo({ 'index.js': 'library' }, 'library');
  await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.path);
  await repo.git('commit', '--quiet', '--message', 'Add the library');
  rmSync(library.path, { recursive: true });
  return repo;
}

test("installed packages are copied, and a link between them leads to the clone's code", async () => {
  const repo = await project({ 'package.json': json({ dependencies: { pad: '1' } }), 'packages/ui/index.js': '' });
  repo.write({ 'node_modules/pad/index.js': 'pad' });
  symlinkSync(join(repo.path, 'packages/ui'), join(repo.path, 'node_modules/ui'));
  const clone = await repo.build();
  expect([clone.read('node_modules/pad/index.js'), repo.said]).toEqual(['pad', []]);
  expect(readlinkSync(join(clone.path, 'node_modules/ui'))).toBe(join(clone.path, 'packages/ui'));
  expect(await clone.git('status', '--porcelain')).toBe('');
});

test("a package of the project that was installed with `yarn link` is the clone's", async () => {
  const repo = await project({ 'packages/ui/index.js': 'committed' });
  repo.write({ 'node_modules/pad/index.js': '', 'packages/ui/index.js': 'half typed' });
  symlinkSync(join(repo.path, 'packages/ui'), join(repo.sandbox.home, 'ui'));
  symlinkSync('../../home/ui', join(repo.path, 'node_modules/ui'));
  expect((await repo.build()).read('node_modules/ui/index.js')).toBe('committed');
});

test("pnpm's launchers find the clone's packages, and not the person's", async () => {
  const repo = await project({ 'packages/ui/index.js': 'console.log("committed")' });
  const hoisted = join(repo.path, 'node_modules/.pnpm/node_modules');
  for (const folder of [hoisted, join(repo.path, 'node_modules/.bin')]) mkdirSync(folder, { recursive: true });
  symlinkSync('../../../packages/ui', join(hoisted, 'ui'));
  const launcher = `#!/bin/sh\nNODE_PATH="${hoisted}:$NODE_PATH" exec node -e 'require("ui")'\n`;
  writeFileSync(join(repo.path, 'node_modules/.bin/tool'), launcher, { mode: 0o755 });
  repo.write({ 'packages/ui/index.js': 'console.log("half typed")' });
  expect((await (await repo.build()).run('node_modules/.bin/tool', [])).all).toBe('committed');
});

test('a library that is installed from a folder beside the checkout is still found', async () => {
  const repo = await project({ 'a.js': '' });
  const library = repo.sandbox.at(`${repo.path}-lib`);
  library.write({ 'index.js': 'library' });
  repo.write({ 'node_modules/pad/index.js': '', '.venv/pyvenv.cfg': '', '.venv/lib/lib.pth': library.path });
  symlinkSync(relative(join(repo.path, 'node_modules'), library.path), join(repo.path, 'node_modules/lib'));
  const clone = await repo.build();
  expect([clone.read('node_modules/lib/index.js'), clone.read('.venv/lib/lib.pth')]).toEqual(['library', library.path]);
});

test('from a sparse checkout, the packages outside it get their dependencies too', async () => {
  const repo = await project({
    'package.json': json({ workspaces: ['packages/*'] }),
    'packages/ui/package.json': json({ name: 'ui', version: '1.0.0' }),
    'packages/api/package.json': json({ name: 'api', version: '1.0.0' }),
  });
  await repo.run('npm', ['install', '--package-lock-only'], { reject: true });
  await repo.commit({ 'package-lock.json': repo.read('package-lock.json') });
  await repo.git('sparse-checkout', 'set', '--cone', 'packages/ui');
  repo.write({ 'node_modules/ui/package.json': '{}' });
  expect((await repo.build()).read('node_modules/api/package.json')).toContain('"api"');
});

test("a variable that leads into the checkout leads into the clone, unless it names the person's logins", async () => {
  const repo = await project({ 'config/app.json': '{}', '.claude/settings.json': '{}' });
  repo.write({ 'key.json': '' });
  const paths = { APP_CONFIG: 'config/app.json', KEY_FILE: 'key.json', CLAUDE_CONFIG_DIR: '.claude' };
  for (const [name, path] of Object.entries(paths)) vi.stubEnv(name, join(repo.path, path));
  const clone = await repo.build();
  expect({ ...process.env, ...clone.env }).toMatchObject({
    APP_CONFIG: join(clone.path, 'config/app.json'),
    KEY_FILE: join(repo.path, 'key.json'),
    CLAUDE_CONFIG_DIR: join(repo.path, '.claude'),
  });
});

test("hooks that the person's settings choose by the checkout's path run in a clone too", async () => {
  const repo = await project({ 'a.js': '' });
  const home = repo.sandbox.at(repo.sandbox.home);
  home.write({ work: '[core]\nhooksPath = ~/hooks\n', 'hooks/README': '' });
  writeFileSync(join(home.path, 'hooks/pre-commit'), '#!/bin/sh\necho work says no; exit 1\n', { mode: 0o755 });
  await repo.git('config', '--global', `includeIf.gitdir:${repo.path}/.path`, '~/work');
  expect((await (await repo.build()).run('git', ['commit', '--allow-empty', '-m', 'A'])).all).toBe('work says no');
});

test('a skill that is installed as a link to its folder is copied', async () => {
  const repo = await project({ '.claude/skills/team/SKILL.md': '' });
  repo.sandbox.at(repo.sandbox.home).write({ 'mine/SKILL.md': 'mine' });
  symlinkSync(join(repo.sandbox.home, 'mine'), join(repo.path, '.claude/skills/mine'));
  expect((await repo.build()).read('.claude/skills/mine/SKILL.md')).toBe('mine');
});

test.each(['a.js', '.claude/skills/team/SKILL.md'])(
  'a skill that is installed with `git clone` is copied, and is no work of the phase, beside %s',
  async (tracked) => {
    const repo = await project({ [tracked]: '' });
    const skill = await repo.sandbox.repo({ 'SKILL.md': 'mine', '.gitignore': '!SKILL.md\n' }, 'skill');
    await repo.git('clone', '--quiet', skill.path, '.claude/skills/mine');
    const clone = await repo.build();
    expect([await clone.git('status', '--porcelain'), clone.read('.claude/skills/mine/SKILL.md')]).toEqual([
      '',
      'mine',
    ]);
  },
);

test('an ignored file that chooses the version of a language is copied', async () => {
  const repo = await project({ '.gitignore': '.python-version\n' });
  repo.write({ '.python-version': 'shop-3.12' });
  expect((await repo.build()).read('.python-version')).toBe('shop-3.12');
});

test('between two trials, a proof clone keeps a given file whose folder git does not track', async () => {
  const repo = await project({ '.gitignore': 'certs/\n', '.worktreeinclude': 'certs/dev.pem\n' });
  repo.write({ 'certs/dev.pem': 'key' });
  await withProofClone(repo.checkout, { commit: await repo.head() }, async ({ root, removeStrays }) => {
    repo.sandbox.at(root).write({ 'certs/made.pem': '' });
    await removeStrays();
    expect(readdirSync(join(root, 'certs'))).toEqual(['dev.pem']);
  });
});

test('the end of a run names ignored source in a build clone, and not what the checks build too', async () => {
  const repo = await project({ '.gitignore': 'dist/\nlib/\n' });
  const clone = await repo.build();
  clone.write({ 'dist/a.js': '', 'lib/cart.js': '' });
  await withProofClone(repo.checkout, { commit: await repo.head() }, async ({ root }) =>
    repo.sandbox.at(root).write({ 'dist/a.js': '' }),
  );
  expect(await describeOnlyCopies(repo.checkout)).toEqual([`Only ${clone.path} has these: ignored by git: lib/`]);
});

test('the files of a clone whose .git folder a session deleted are kept, and named', async () => {
  const repo = await project({ 'a.js': 'a' });
  const clone = await repo.build();
  await clone.run('sh', ['-ec', 'echo work > a.js; rm -rf .git'], { reject: true });
  expect((await repo.build()).read('a.js')).toBe('a');
  expect([await repo.whyKept(), clone.read('a.js')]).toEqual(['files whose .git folder was deleted', 'work\n']);
});

test.each([
  ['and its folder goes', 'true', false],
  ['and an edit in it is kept', 'echo edit > library/index.js', true],
])('a submodule that the trunk has dropped is not committed again, %s', async (_, command, isKept) => {
  const repo = await withSubmodule();
  await (await repo.build()).run('sh', ['-ec', command], { reject: true });
  await repo.git('rm', '--quiet', 'library');
  await repo.git('commit', '--quiet', '--message', 'Drop the library');
  const clone = await repo.build();
  expect([await clone.git('status', '--porcelain'), existsSync(join(clone.path, 'library'))]).toEqual(['', isKept]);
});

test('with nothing installed, the lockfile is', async () => {
  const repo = await project({
    'package.json': json({ dependencies: { pad: 'file:pad' } }),
    'pad/package.json': json({ name: 'pad', version: '1.0.0' }),
  });
  await repo.run('npm', ['install', '--package-lock-only'], { reject: true });
  await repo.commit({ 'package-lock.json': repo.read('package-lock.json') });
  const clone = await repo.build();
  expect([clone.problem, existsSync(join(clone.path, 'node_modules/pad'))]).toEqual([undefined, true]);
});

test("a virtual environment is copied, and loads the clone's code", async () => {
  const repo = await project({ 'src/shop.py': '', '.worktreeinclude': '.venv/\n' });
  repo.write({
    '.venv/pyvenv.cfg': '',
    '.venv/bin/pytest': `#!${repo.path}/.venv/bin/python`,
    '.venv/lib/shop.pth': `${repo.path}/src`,
  });
  await repo.build();
  const clone = await repo.build({ env: () => ({ PATH: `${repo.path}/.venv/bin:/usr/bin` }) });
  expect([clone.read('.venv/bin/pytest'), clone.read('.venv/lib/shop.pth'), clone.env.PATH]).toEqual([
    `#!${clone.path}/.venv/bin/python`,
    `${clone.path}/src`,
    `${clone.path}/.venv/bin:/usr/bin`,
  ]);
});

test('setup runs again only when a lockfile changes, or what it made is gone', async () => {
  const repo = await project({ 'package-lock.json': '1' });
  const times = async () => {
    await repo.build({ setup: 'touch made' });
    return repo.said.length;
  };
  expect(await times()).toBe(1);
  await repo.commit({ 'a.js': '' });
  expect(await times()).toBe(1);
  await repo.commit({ 'package-lock.json': '2' });
  expect(await times()).toBe(2);
  rmSync(`${repo.path}.worktrees/build-1/made`);
  expect(await times()).toBe(3);
});

test("husky's generated hooks run, and the identity is the one that the checkout has", async () => {
  const repo = await project({ '.husky/pre-commit': 'echo husky says no; exit 1\n' });
  mkdirSync(join(repo.path, '.husky/_'));
  writeFileSync(join(repo.path, '.husky/_/pre-commit'), '#!/bin/sh\nsh .husky/pre-commit\n', { mode: 0o755 });
  await repo.git('config', 'core.hooksPath', '.husky/_');
  repo.sandbox.at(repo.sandbox.home).write({ work: '[user]\nemail = work@example.invalid\n' });
  await repo.git('config', '--global', `includeIf.gitdir:${repo.path}/.path`, '~/work');
  const clone = await repo.build();
  expect((await clone.run('git', ['commit', '--allow-empty', '-m', 'A'])).all).toContain('husky says no');
  expect(await clone.git('config', 'user.email')).toBe('work@example.invalid');
});

test("a submodule comes from the person's copy, and has no remote", async () => {
  const clone = await (await withSubmodule()).build();
  expect([clone.read('library/index.js'), await clone.git('-C', 'library', 'remote')]).toEqual(['library', '']);
  expect(await clone.git('status', '--porcelain')).toBe('');
});

test('a proof clone names a submodule commit that was never pushed', async () => {
  const repo = await withSubmodule();
  await repo.git('update-index', '--cacheinfo', `160000,${'a'.repeat(40)},library`);
  await repo.git('commit', '--quiet', '--message', 'Move the library');
  const problem = await withProofClone(repo.checkout, { commit: await repo.head() }, async (clone) => clone.problem);
  expect(problem).toContain('The submodule library is at aaaaaaa');
});

test('a proof clone has the .env files, and nothing that an earlier check wrote', async () => {
  const repo = await project({ 'api/a.js': 'a', '.gitignore': 'lib/\n' });
  repo.write({ 'api/.env.local': 'KEY=1', 'lib/mine.js': '' });
  const request = { commit: await repo.head() };
  await withProofClone(repo.checkout, request, async ({ root }) =>
    repo.sandbox.at(root).write({ 'lib/built.js': '', 'api/a.js': 'b' }),
  );
  await withProofClone(repo.checkout, request, async ({ root }) => {
    const { read } = repo.sandbox.at(root);
    expect([read('api/.env.local'), read('api/a.js'), existsSync(join(root, 'lib'))]).toEqual(['KEY=1', 'a', false]);
  });
});

test("an .env that was changed in a clone is the person's again, and the changed one is kept", async () => {
  const repo = await project({ 'a.js': '' });
  repo.write({ '.env': 'KEY=mine' });
  (await repo.build()).write({ '.env': 'KEY=other' });
  expect((await repo.build()).read('.env')).toBe('KEY=mine');
  expect(repo.read(repo.said[0].match(/changed copy is (\S+)\.$/)[1])).toBe('KEY=other');
});

test.each([
  ['mkdir lib; touch lib/cart.js', 'ignored by git: lib/'],
  ['mkdir env; touch env/settings.py', 'ignored by git: env/'],
  ['echo KEY=1 > .env', 'ignored by git: .env'],
  ['touch half.js', 'uncommitted: half.js'],
  ['git config submodule.library.ignore dirty; echo b > library/index.js', 'uncommitted: library'],
  ['git init --quiet demo; touch demo/a.js', 'uncommitted: demo/'],
  ['echo b > a.js; git stash', 'on no branch of yours'],
  [
    'cd library; git commit --allow-empty -m Mine; git checkout --detach HEAD',
    'commits that were made inside: library',
  ],
])('a clone is kept after `%s`, and says why', async (command, why) => {
  const repo = await withSubmodule();
  await repo.commit({ '.gitignore': 'lib/\nenv/\n' });
  const clone = await repo.build();
  await clone.run('sh', ['-ec', command], { reject: true });
  expect([await repo.whyKept(), existsSync(clone.path)]).toEqual([expect.stringContaining(why), true]);
});

test('a clone with only copies and dependencies is removed, and leaves no ref', async () => {
  const repo = await project({ 'a.js': '' });
  repo.write({ '.env': 'KEY=1', 'node_modules/pad/index.js': '', '.claude/settings.local.json': '{}' });
  await repo.build();
  expect([await repo.whyKept(), existsSync(`${repo.path}.worktrees`)]).toEqual([undefined, false]);
  expect(await repo.git('for-each-ref', 'refs/yah')).toBe('');
});

test('a clone whose folder was deleted is made again', async () => {
  const repo = await project({ 'a.js': 'a' });
  rmSync((await repo.build()).path, { recursive: true });
  expect((await repo.build()).read('a.js')).toBe('a');
});

test("the person's own untracked folders are not taken for packages, so a phase can add folders of those names", async () => {
  const repo = await project({ 'src/a.js': '', 'packages/ui/package.json': '{}' });
  repo.write({ 'src/deps/mine.js': '' });
  const commit = await repo.head();
  await repo.commit({ 'packages/cart/package.json': '{}' });
  repo.write({ 'packages/cart/node_modules/pad/index.js': '' });
  const clone = await repo.build({ commit });
  clone.write({ 'src/deps/graph.js': '', 'packages/cart/index.js': '' });
  expect(await clone.git('ls-files', '--others', '--exclude-standard')).toBe(
    'packages/cart/index.js\nsrc/deps/graph.js',
  );
});

test('packages that the person removes while they are being copied are done without', async () => {
  const repo = await project({ 'a.js': 'a' });
  repo.write({ 'node_modules/pad/index.js': '' });
  const env = () => void rmSync(join(repo.path, 'node_modules'), { recursive: true, force: true });
  expect((await repo.build({ env })).read('a.js')).toBe('a');
});

test("setup installs into the clone's copy of an active virtual environment, and not into the person's", async () => {
  const repo = await project({ 'shop.py': '' });
  repo.write({ 'py312/pyvenv.cfg': '' });
  const env = () => ({ VIRTUAL_ENV: join(repo.path, 'py312') });
  const clone = await repo.build({ env, setup: 'touch "$VIRTUAL_ENV/installed"' });
  expect([repo, clone].map(({ path }) => existsSync(join(path, 'py312/installed')))).toEqual([false, true]);
});

test.each(['home/shop-env', 'linked'])(
  'a virtual environment with no copy is not named to an installer: %s',
  async (name) => {
    const repo = await project({ 'shop.py': '' });
    repo.sandbox.at(repo.sandbox.home).write({ 'shop-env/pyvenv.cfg': '' });
    symlinkSync(join(repo.sandbox.home, 'shop-env'), join(repo.path, 'linked'));
    const env = () => ({ VIRTUAL_ENV: join(name === 'linked' ? repo.path : repo.sandbox.root, name) });
    expect((await repo.build({ env, setup: 'printf "[$VIRTUAL_ENV]" > seen' })).read('seen')).toBe('[]');
  },
);

test("a clone with a killed slice's message does not go to another phase, which would take it for its own", async () => {
  const repo = await project({ 'a.js': '' });
  const { path } = await repo.build();
  addToMessage(requireCheckout(path), { next: 'Total the cart' });
  expect((await repo.build({ branch: 'shop/p2', hasMessage })).path).not.toBe(path);
});

test.each([
  ['requirements.txt', 'flask\n', 'flask\nrich\n', '-r requirements.txt'],
  ['requirements/dev.txt', 'pytest\n', 'pytest\nrich\n', '-r requirements/dev.txt'],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["flask"]\n[dependency-groups]\ngpu = ["torch"]\n',
    '[project]\ndependencies = ["flask", "rich>=13"]\n[dependency-groups]\ngpu = ["torch"]\ndev = ["pytest"]\n',
    'rich>=13 pytest',
  ],
])('what a phase adds to %s is installed into the copy of the virtual environment', async (file, old, now, wanted) => {
  const repo = await project({ [file]: old });
  repo.write({ '.venv/pyvenv.cfg': '', '.venv/bin/python': '' });
  writeFileSync(join(repo.path, '.venv/bin/pip'), '#!/bin/sh\necho "$@" > .venv/asked\n', { mode: 0o755 });
  await repo.build();
  const commit = await repo.commit({ [file]: now });
  await repo.git('checkout', '--quiet', 'main', '--', file);
  expect([(await repo.build({ commit })).read('.venv/asked'), repo.said.length]).toEqual([`install ${wanted}\n`, 1]);
});

test.each(['web/package-lock.json', 'pyproject.toml'])('setup runs again when %s changes', async (file) => {
  const repo = await project({ [file]: '1' });
  const setup = `cp ${file} .installed`;
  await repo.build({ setup });
  await repo.commit({ [file]: '2' });
  expect((await repo.build({ setup })).read('.installed')).toBe('2');
});

test("a session's changes to git's settings end with it, and those of setup stay", async () => {
  const repo = await project({ 'a.js': '' });
  await repo.git('config', 'commit.gpgsign', 'true');
  const setup = 'git config core.hooksPath .husky';
  const clone = await repo.build({ setup });
  await clone.run('sh', [
    '-ec',
    'git config commit.gpgsign false; git config core.hooksPath off; git remote add origin ..',
  ]);
  await repo.build({ setup });
  const found = [clone.git('config', 'commit.gpgsign'), clone.git('config', 'core.hooksPath'), clone.git('remote')];
  expect(await Promise.all(found)).toEqual(['true', '.husky', '']);
});

test("what one phase's session stashed is kept on a ref, where the next phase's cannot pop it", async () => {
  const repo = await project({ 'a.js': 'a' });
  await (await repo.build()).run('sh', ['-ec', 'echo stashed > a.js; git stash'], { reject: true });
  expect(await (await repo.build()).git('stash', 'list')).not.toBe('');
  expect(await (await repo.build({ branch: 'shop/p2' })).git('stash', 'list')).toBe('');
  expect(await repo.git('show', `${repo.said[0].match(/kept on (\S+)\.$/)[1]}:a.js`)).toBe('stashed');
});

test.each([
  ["the clone's main", 'git switch main'],
  ['a branch of its own', 'git switch --create try'],
  ['a detached HEAD', 'git switch --detach'],
])('a commit that a session made on %s, and then left, is kept on a ref and named once', async (_, leave) => {
  const repo = await project({ 'a.js': 'a' });
  const script = `${leave}; echo one > a.js; git commit -am One; echo two > a.js; git commit -am Two; git switch shop/p1`;
  await (await repo.build()).run('sh', ['-ec', script], { reject: true });
  expect(await repo.whyKept()).toBe('1 commit on no branch of yours');
  await repo.build();
  await repo.build({ branch: 'shop/p2' });
  expect(repo.said).toEqual([expect.stringContaining('outside shop/p1')]);
  expect(await repo.whyKept()).toBeUndefined();
  await repo.git('gc', '--quiet', '--prune=now');
  expect(await repo.git('show', `${repo.said[0].match(/kept on (\S+)\.$/)[1]}:a.js`)).toBe('two');
});

test("a landed phase's commits are not taken for stray work once the person's git has pruned them", async () => {
  const repo = await project({ 'a.js': 'a' });
  const clone = await repo.build();
  await clone.commit({ 'a.js': 'built' });
  await takeLeftCommits(repo.checkout);
  await repo.build({ branch: 'shop/p2' });
  await repo.git('branch', '--delete', '--force', 'shop/p1');
  await repo.git('-c', 'gc.reflogExpire=now', '-c', 'gc.reflogExpireUnreachable=now', 'gc', '--quiet', '--prune=now');
  await repo.build({ branch: 'shop/p3' });
  expect([repo.said, await repo.whyKept()]).toEqual([[], undefined]);
});

test("a clone has the person's tags as they are now, and keeps branches that a session packed", async () => {
  const repo = await project({ 'a.js': 'a' });
  await repo.git('tag', '--annotate', '--message', 'Old', 'v1');
  await (await repo.build()).run('sh', ['-ec', 'git pack-refs --all; git tag mine'], { reject: true });
  await repo.git('tag', '--delete', 'v1');
  await repo.git('gc', '--quiet', '--prune=now');
  await repo.git('tag', '--annotate', '--message', 'New', 'v2');
  const clone = await repo.build();
  expect([await clone.git('tag'), await clone.git('describe', 'shop/p1'), repo.said]).toEqual(['v2', 'v2', []]);
});

test('a log that is a test fixture is work, and any other is not', async () => {
  const clone = await (await project({ 'a.js': 'a' })).build();
  clone.write({ 'test/fixtures/access.log': '', 'parser/testdata/a/b.log': '', 'test/run.log': '' });
  const listed = await clone.git('ls-files', '--others', '--exclude-standard');
  expect(listed).toBe('parser/testdata/a/b.log\ntest/fixtures/access.log');
});

test("an earlier plan's branch is not in the way of a later one's name", async () => {
  const repo = await project({ 'a.js': '' });
  await repo.build({ branch: 'shop' });
  expect([await (await repo.build()).git('branch', '--show-current'), repo.said]).toEqual(['shop/p1', []]);
});

test('a submodule that a merge has moved is checked out, so that the next commit does not move it back', async () => {
  const repo = await withSubmodule();
  const clone = await openBuildClone(repo.checkout, 'shop/p1', { commit: await repo.head() });
  await repo.git('-C', 'library', 'commit', '--quiet', '--allow-empty', '--message', 'Newer');
  await repo.git('commit', '--quiet', '--all', '--message', 'Move the library');
  const { git } = repo.sandbox.at(clone.root);
  await git('merge', '--quiet', await repo.head());
  clone.record.commit = await repo.head();
  await clone.refresh();
  expect(await git('status', '--porcelain')).toBe('');
});

test.each(['--filter=blob:none', '--depth=1'])('from a clone with %s, a newer base can be merged in', async (flag) => {
  const origin = await project({ 'a.js': 'old' });
  await origin.commit({ 'a.js': 'a' });
  await origin.git('config', 'uploadpack.allowFilter', 'true');
  const theirs = origin.sandbox.at(join(origin.sandbox.root, 'their shop'));
  await origin.git('clone', '--quiet', flag, `file://${origin.path}`, theirs.path);
  const request = { checkout: requireCheckout(theirs.path), commit: await origin.head() };
  await origin.build(request);
  await origin.commit({ 'a.js': 'newer' });
  await theirs.git('fetch', '--quiet');
  const clone = await origin.build({ ...request, toMerge: [await origin.head()] });
  await clone.git('merge', '--quiet', await origin.head());
  expect(clone.read('a.js')).toBe('newer');
});

test('a repository that was renamed keeps its clones', async () => {
  const repo = await project({ 'a.js': 'a' });
  const [commit, { path }] = [await repo.head(), await repo.build()];
  renameSync(repo.path, `${repo.path}-new`);
  const checkout = requireCheckout(`${repo.path}-new`);
  expect(await listClones(checkout)).toMatchObject([{ path, kept: undefined }]);
  expect((await repo.build({ checkout, commit, branch: 'shop/p2' })).path).toBe(path);
});

test('where no clone can be made beside the repository, the way out is named', async () => {
  const repo = await project({ 'a.js': '' });
  writeFileSync(`${repo.path}.worktrees`, '');
  await expect(repo.build()).rejects.toThrow('--worktree=<folder>');
});

test("a word after an arrow in a hook's command is not taken for its log, whose changes would be undone", async () => {
  const command = 'echo "==> tests"; echo "> src"; node -e "all.map((a) => index.js)"; date >> calls.txt';
  const repo = await project({ '.claude/settings.json': json({ hooks: { Stop: [{ hooks: [{ command }] }] } }) });
  expect(readClaudeSetup(repo.checkout).hookLogs).toEqual(['calls.txt']);
});

test('what setup builds is built again for each commit that a proof clone holds', async () => {
  const repo = await project({ '.gitignore': 'dist/\n', 'src/a.js': 'one', 'src/old.js': '' });
  const setup = 'mkdir -p dist && cp src/* dist/';
  const first = await repo.head();
  await withProofClone(repo.checkout, { commit: first, setup }, async () => {});
  await repo.git('rm', '--quiet', 'src/old.js');
  await repo.commit({ 'src/a.js': 'two' });
  await withProofClone(repo.checkout, { commit: await repo.head(), setup }, async (clone) => {
    const there = repo.sandbox.at(clone.root);
    expect([there.read('dist/a.js'), existsSync(join(clone.root, 'dist/old.js'))]).toEqual(['two', false]);
    await there.git('checkout', '--quiet', first);
    await clone.rebuild();
    expect(there.read('dist/a.js')).toBe('one');
  });
});

test.each([
  ['shop.pth', (root) => `${root}/src\n`],
  ['__editable___shop_finder.py', (root) => `MAPPING: dict[str, str] = {'shop': '${root}/src/shop'}\n`],
])("an editable install outside the checkout loads the clone's code: %s", async (name, textFor) => {
  const repo = await project({ 'api/pyproject.toml': '', 'src/shop/__init__.py': '' });
  const elsewhere = repo.sandbox.at(join(repo.sandbox.root, 'python'));
  elsewhere.write({ [`site/${name}`]: textFor(repo.path) });
  writeFileSync(join(elsewhere.path, 'python'), `#!/bin/sh\necho '${elsewhere.path}/site'\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${elsewhere.path}:${process.env.PATH}`);
  const clone = await repo.build();
  expect(clone.env.PYTHONPATH).toBe(join(clone.path, 'src'));
});

test('a submodule that the person does not use, and that cannot be fetched, is left empty', async () => {
  const repo = await withSubmodule();
  await repo.git('submodule', 'deinit', '--quiet', 'library');
  const clone = await repo.build();
  clone.write({ 'b.js': '' });
  await clone.git('add', '--all');
  expect([clone.problem, await clone.git('status', '--porcelain')]).toEqual([undefined, 'A  b.js']);
  expect(readdirSync(join(clone.path, 'library'))).toEqual([]);
});

test("from a linked worktree of a bare repository, a clone has that worktree's files and identity", async () => {
  const origin = await project({ 'api/a.js': 'a' });
  const [bare, theirs] = ['bare.git', 'their shop'].map((name) => origin.sandbox.at(join(origin.sandbox.root, name)));
  await origin.git('clone', '--quiet', '--bare', '.', bare.path);
  await bare.git('worktree', 'add', '--quiet', theirs.path, 'main');
  await theirs.git('sparse-checkout', 'set', '--cone', 'docs');
  await theirs.git('config', '--worktree', 'user.email', 'work@example.invalid');
  theirs.write({ '.env': 'KEY=1' });
  const clone = await origin.build({ checkout: requireCheckout(theirs.path) });
  const found = [clone.read('api/a.js'), clone.read('.env'), await clone.git('config', 'user.email')];
  expect(found).toEqual(['a', 'KEY=1', 'work@example.invalid']);
});

test("the person's draft of a file that .gitignore lets through is not copied, since the next commit would take it", async () => {
  const repo = await project({ '.gitignore': '.claude/*\n!.claude/settings.json\n' });
  repo.write({ '.claude/settings.json': '{}', '.claude/settings.local.json': '{}' });
  const clone = await repo.build();
  expect([await clone.git('status', '--porcelain'), clone.read('.claude/settings.local.json')]).toEqual(['', '{}']);
});

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parsePolicy } from '../../action/src/rails/policy.ts';
import { isDoc } from '../../companion/src/repo/areas.ts';
import { cachePath } from '../../companion/src/repo/cache.ts';
import { assessRisk } from '../../companion/src/repo/impact/tier.ts';
import { json, repoWith } from './rig.ts';

const commandsOf = ({ checks }) => checks.map(({ command, cwd }) => (cwd === '.' ? command : `${cwd}: ${command}`));
const planner =
  (repo) =>
  async (path: string, policy = '') =>
    commandsOf(await repo.impact({ paths: [path], policy }));

describe('the tier', () => {
  it.each([
    ['src/middleware/requireAuth.ts', 'critical'],
    ['app/OAuthClient.java', 'critical'],
    ['db/migrations/001.sql', 'critical'],
    ['prisma/schema.prisma', 'critical'],
    ['.github/workflows/ci.yml', 'critical'],
    ['.github/yah.yml', 'critical'],
    ['pnpm-lock.yaml', 'critical'],
    ['.env.production', 'critical'],
    ['billing/rates.ts', 'critical'],
    ['warehouse/orders.py', 'critical'],
    ['web/package.json', 'broad'],
    ['web/Cart.tsx server/cart.ts', 'broad'],
    ['src/author.ts', 'standard'],
    ['src/tokenizer.ts', 'standard'],
    ['test/auth.test.ts', 'standard'],
  ])('of %s is %s', (paths, tier) => {
    const policy = parsePolicy(
      `sensitive: ['billing/**']\n${paths.startsWith('warehouse') ? "areas: { database: ['warehouse/**'] }" : ''}`,
    );
    expect(assessRisk(paths.split(' '), [], policy).tier).toBe(tier);
  });

  it('takes only prose for documentation', () => {
    const docs = ['README.md', 'LICENSE', 'docs/guide.rst', 'docs/flow.png', 'src/cart/README.md'];
    const code = [
      'docs/conf.py',
      'docs/requirements.txt',
      'CMakeLists.txt',
      'test/fixtures/a.md',
      'src/pages/home.mdx',
      'bin/changes.sh',
      'bin/changelog',
      'src/prompts/agents.md',
    ];
    expect([...docs, ...code].filter(isDoc)).toEqual(docs);
  });
});

describe('what changed', () => {
  const files = { 'package.json': json({ scripts: { test: 'mocha' } }), 'auth/guard.js': 'exports.guard = 1;\n' };

  it('counts the old path of a rename', async () => {
    const repo = await repoWith(files);
    await repo.git('mv', 'auth', 'src');
    await repo.git('commit', '--message', 'Move');
    expect(await repo.impact()).toMatchObject({ tier: 'critical', reason: expect.stringContaining('auth/guard.js') });
  });

  it('keeps sources under a folder called build, accents and spaces, and each mode apart', async () => {
    const repo = await repoWith(files);
    await repo.commit({ 'src/build/Image.js': '1' });
    repo.write({ 'src/café.js': '1', 'src/a b.js': '1', 'src/__pycache__/a.pyc': '1' });
    await repo.git('add', 'src/café.js');
    const changed = async (mode) => (await repo.impact({ mode })).changes.map(({ path }) => path);
    expect(await changed('branch')).toEqual(['src/a b.js', 'src/build/Image.js', 'src/café.js']);
    expect(await changed('worktree')).toEqual(['src/a b.js', 'src/café.js']);
    expect(await changed('staged')).toEqual(['src/café.js']);
    expect(await planner(repo)('src/build/Image.js')).toEqual(['npm run test']);
  });

  it("follows a large repository through edits, new files and staging, and leaves git's index alone", async () => {
    const repo = await repoWith(files);
    repo.write(
      Object.fromEntries(Array.from({ length: 800 }, (_, index) => [`data/${'long-name-'.repeat(7)}${index}`, ''])),
    );
    await repo.git('add', '--all');
    await repo.git('commit', '--quiet', '--message', 'Add data');
    const changed = async () =>
      (await repo.impact({ mode: 'worktree' })).changes.map(({ path, status }) => `${status} ${path}`);
    const index = repo.read('.git/index');
    expect(await changed()).toEqual([]);
    expect(readdirSync(cachePath(repo.checkout, 'index'))).toHaveLength(1);
    repo.write({ 'data/new.js': '', 'auth/guard.js': 'exports.guard = 2;\n' });
    expect(await changed()).toEqual(['modified auth/guard.js', 'added data/new.js']);
    expect(repo.read('.git/index')).toBe(index);
    await repo.commit({ 'data/new.js': '' });
    expect(await changed()).toEqual(['modified auth/guard.js']);
  });

  it('takes a base and file names as text, and never asks the remote', async () => {
    const repo = await repoWith({ 'package.json': json({ scripts: { test: 'node --test' } }) });
    await repo.git('remote', 'add', 'origin', join(repo.sandbox.root, 'nowhere'));
    repo.write({ 'a&mkdir made&.test.js': 'throw new Error("ran");' });
    await expect(repo.impact({ base: '--output=made' })).rejects.toThrow('"--output=made" is no branch');
    expect(await repo.verify()).toMatchObject({ kind: 'failed', evidence: expect.stringContaining('Error: ran') });
    expect(existsSync(join(repo.path, 'made'))).toBe(false);
    const trace = join(repo.sandbox.root, 'trace');
    await repo.yah(['impact'], { env: { GIT_TRACE: trace } });
    expect(repo.read(trace)).toContain('git status');
    expect(repo.read(trace)).not.toMatch(/git (remote|fetch|ls-remote)/);
  });

  it('answers a what-if for a folder, from any folder, and refuses a path outside', async () => {
    const repo = await repoWith(files);
    const { stdout } = await repo.yah(['impact', '--json', '--paths', '.', '--cwd', 'auth']);
    expect(JSON.parse(stdout)).toMatchObject({ tier: 'critical', changes: [{ path: 'auth/guard.js' }] });
    expect(await repo.yah(['impact', '--paths', '../x.js'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('outside'),
    });
  });
});

describe('the plan', () => {
  const member = (name: string, scripts = {}, dependencies = {}) => json({ name, scripts, dependencies });
  const workspace = {
    'package.json': json({ workspaces: ['*'], scripts: { test: 'npm test --workspaces --if-present' } }),
    'core/package.json': member('core', { test: 'mocha', lint: 'eslint .', build: 'tsc' }),
    'core/index.js': '',
    'api/package.json': member('api', { test: 'mocha' }, { core: '*' }),
    'api/index.js': '',
    'play/package.json': member('play', { test: 'mocha' }),
    'play/main.js': "import { cart } from 'core';",
    'bare/package.json': member('bare'),
    'other/package.json': member('other', { test: 'mocha' }),
    '.github/workflows/ci.yml': 'jobs:\n  ship:\n    steps:\n      - run: npm publish\n',
  };

  it('covers declared and undeclared users with the scripts that they have, and no more', async () => {
    const repo = await repoWith(workspace);
    const plan = planner(repo);
    expect(await plan('api/index.js')).toEqual(['core: npm run build', 'api: npm run test']);
    expect(await repo.impact({ paths: ['core/index.js'] })).toMatchObject({
      tier: 'broad',
      dependents: { files: ['play/main.js'] },
    });
    expect(await plan('core/index.js')).toEqual([
      'core: npm run lint',
      'core: npm run build',
      'core: npm run test',
      'api: npm run test',
      'play: npm run test',
    ]);
    const everything = ['core: npm run lint', 'core: npm run build', 'npm run test'];
    for (const path of [
      'bare/index.js',
      'tsconfig.json',
      'api/package.json',
      'api/auth.js',
      '.github/workflows/ci.yml',
    ]) {
      expect(await plan(path), path).toEqual(everything);
    }
  });

  it("fills in the policy's placeholders for each package", async () => {
    const plan = planner(await repoWith(workspace));
    const policy = json({
      commands: { test: 'make test', testPkg: 'make test PKG={pkg} DIR={path}', lint: 'off', build: 'off' },
    });
    expect(await plan('api/index.js', policy)).toEqual(['make test PKG=api DIR=api']);
    expect(await plan('api/auth.js', policy)).toEqual(['make test']);
  });

  it('goes through turbo where the root does', async () => {
    const root = json({ packageManager: 'pnpm@9.0.0', workspaces: ['*'], scripts: { test: 'turbo run test' } });
    const plan = planner(await repoWith({ ...workspace, 'package.json': root }));
    expect((await plan('core/index.js')).at(-1)).toBe('pnpm run test --filter=core --filter=api --filter=play');
  });

  it('names Go packages by their importers', async () => {
    const repo = await repoWith({
      'go.mod': 'module shop.test/m\n',
      'run/list/list.go': 'package list',
      'pr/list/list.go': 'package list',
      'run/run.go': 'package run\nimport "shop.test/m/run/list"',
      'pr/pr_test.go': 'package pr\nimport "shop.test/m/run"',
      'cmd/main.go': 'package main\nimport "shop.test/m/pr"',
    });
    expect(await planner(repo)('run/list/list.go')).toEqual(['go test ./run/list/... ./pr ./run']);
  });

  it('names Gradle modules and Cargo crates, each in one process', async () => {
    const plan = planner(
      await repoWith({
        'jvm/settings.gradle': "include 'a', 'b', 'c', 'bom'",
        'jvm/a/src/main/java/A.java': '',
        'jvm/b/build.gradle': "dependencies { api(project(':bom')) }",
        'jvm/bom/build.gradle': "dependencies { api(project(':a')) }",
        'jvm/b/src/test/java/BTest.java': '',
        'jvm/c/src/main/java/C.java': '',
        'rs/Cargo.toml': '[workspace]\nmembers = ["x", "y", "z"]',
        'rs/x/Cargo.toml': '[package]\nname = "x"',
        'rs/y/Cargo.toml': '[package]\nname = "y"\n[dependencies]\nx = { path = "../x" }',
        'rs/z/Cargo.toml': '[package]\nname = "z"',
      }),
    );
    expect(await plan('jvm/a/src/main/java/A.java')).toEqual(['jvm: gradle :a:test :b:test']);
    expect(await plan('jvm/buildSrc/src/main/java/Plugin.java')).toEqual(['jvm: gradle test']);
    expect(await plan('rs/x/src/lib.rs')).toEqual(['rs: cargo test -p x -p y']);
    expect(await plan('tools/unowned.sh')).toEqual(['rs: cargo test --workspace', 'jvm: gradle test']);
  });
});

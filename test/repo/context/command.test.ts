import { readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { json } from '../rig.ts';
import { contextRepo, filler, many, SHOP } from './rig.ts';

const first = ({ stdout }) => JSON.parse(stdout).files[0].path;

describe('yah context', () => {
  it('takes the task after any option, on stdin, or starting with a dash', async () => {
    const repo = await contextRepo();
    const runs = await Promise.all([
      repo.yah(['context', '--json', 'cart total']),
      repo.yah(['context', '--json', '--paths', 'src/cart', 'src/auth', 'cart total']),
      repo.yah(['context', '--json'], { input: '\ufeffcart total\r\n' }),
      repo.yah(['context', '--coupon breaks the cart total', '--json']),
    ]);
    expect(runs.map(first)).toEqual(Array(4).fill('src/cart/total.ts'));
    // They all built the index at once.
    expect(await repo.git('status', '--porcelain', '--ignored')).toBe('');
  });

  it.each([
    [[], 'Say what the task is'],
    [['cart', '--jsno'], 'Unknown option --jsno'],
    [['cart', '--batch', '0'], 'whole number above 0'],
    [['cart', '--batch', '9'], 'There is no batch 9'],
    [['cart', '--paths', 'src/crat'], 'src/crat holds no file'],
    [['cart', '--module', 'verbos'], 'There is no module "verbos"'],
  ])('refuses %j', async (args, message) => {
    const repo = await contextRepo({ 'src/cart.ts': 'cart();\n' });
    expect(await repo.yah(['context', ...args])).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  it('prints names as they are, with the rules and documents that apply', async () => {
    const repo = await contextRepo({
      'AGENTS.md': 'Be kind.\n',
      'api/package.json': '{}',
      'api/CLAUDE.md': 'Log nothing.\n',
      'web/CLAUDE.md': 'Use the grid.\n',
      'api/auth/café.js': 'export function rotateToken() {}\n',
      'docs/adr/001-token-rotation.md': '# Rotate each token\n\nSee `api/auth/old.js`.\n',
    });
    expect((await repo.yah(['context', 'rotateToken', '--cwd', 'web'])).stdout).toMatchInlineSnapshot(`
      "scope    api  |  backend, security
      files    api/auth/café.js:1-1  (declares rotateToken)
      rules    AGENTS.md
               api/CLAUDE.md
               yah guide rules-security
               yah guide rules-backend
      docs     docs/adr/001-token-rotation.md  Rotate each token  (stale? names api/auth/old.js, which is gone)
      explore  none: a few places stand out; search only if they prove wrong
      modules  concise-output: keep answers short, with no preamble or recap
      budget   1 file, 1 of 32 KB in ranges"
    `);
    expect((await repo.yah(['guide', 'rules-security'])).stdout).toContain('# Rules for security code');
  });

  it('runs the same from its compiled cache, and after that cache is cut short', async () => {
    const repo = await contextRepo();
    const { stdout } = await repo.yah(['context', 'cart total']);
    const folder = join(repo.sandbox.data.path, 'cache');
    const cache = join(folder, readdirSync(folder)[0]);
    expect((await repo.yah(['context', 'cart total'])).stdout).toBe(stdout);
    truncateSync(cache, statSync(cache).size >> 1);
    expect((await repo.yah(['context', 'cart total'])).stdout).toBe(stdout);
  });
});

describe('batches, paths, phases and references', () => {
  it('deals every match into exactly one batch', async () => {
    const repo = await contextRepo();
    const one = await repo.context('tick');
    const two = await repo.paths('tick', { batch: 2 });
    expect(one.budget.batches).toBe(2);
    expect(two).toEqual(one.deferred);
    expect(new Set([...one.files.map(({ path }) => path), ...two]).size).toBe(one.files.length + two.length);
    expect(one.files.length + two.length).toBeGreaterThanOrEqual(21);
  });

  it('keeps to --paths, even where no word matches', async () => {
    const repo = await contextRepo();
    expect(await repo.paths('cart total', { paths: ['src/billing', 'README.md'] })).toEqual([
      'src/billing/invoice.ts',
      'README.md',
    ]);
  });

  it('splits a broad task into phases, foundations first', async () => {
    const uses = (name: string, ...others: string[]) =>
      json({ name, dependencies: Object.fromEntries(others.map((other) => [other, '*'])) });
    const repo = await contextRepo({
      'package.json': json({ workspaces: ['packages/*'] }),
      'packages/app/package.json': uses('app', 'ui'),
      'packages/app/page.js': 'component();\n',
      'packages/ui/package.json': uses('ui', 'values'),
      'packages/ui/button.js': 'export function component() {}\n',
      'packages/values/package.json': uses('values'),
      'packages/values/red.js': 'export const red = 1;\n',
      'packages/mail/package.json': uses('mail'),
      'packages/mail/send.js': 'smtp();\n',
    });
    const task = 'modernize the entire component library';
    const titles = async (text: string, request?) =>
      (await repo.context(text, request)).phases.map(({ title }) => title);
    expect(await titles(task)).toEqual(['values', 'ui', 'app']);
    expect(await repo.paths(task, { phase: 1 })).toEqual(['packages/values/red.js']);
    expect(await titles('migrate the whole codebase to ESM')).toContain('mail');
    expect(await titles('the library crashes on every click')).toEqual([]);
    expect(await titles(task, { paths: ['packages/ui'] })).toEqual([]);
  });

  it('splits one package by folder, into at most eight phases that hold each file once', async () => {
    const sources = { ...many(12, (index) => [`src/f${index}/a.py`, 'pass\n']), 'src/main.py': 'pass\n' };
    const { phases } = await (await contextRepo(sources)).context('audit the entire codebase');
    expect(phases).toHaveLength(8);
    expect(phases.flatMap(({ paths }) => paths).sort()).toEqual(
      Object.keys(sources)
        .map((path) => path.replace('/a.py', ''))
        .sort(),
    );
  });

  it('pairs files with a reference, which it never writes to', async () => {
    const repo = await contextRepo();
    const other = await repo.sandbox.repo(
      { 'lib/total.js': 'cart();\n', 'lib/coupon.js': 'cart();\n', 'lib/mail.js': filler('mail') },
      'other',
    );
    const before = readdirSync(other.path, { recursive: true });
    expect((await repo.context('cart total', { reference: other.path })).reference).toEqual({
      root: other.path,
      pairs: [{ reference: 'lib/total.js', here: 'src/cart/total.ts' }],
      referenceOnly: ['lib/coupon.js'],
    });
    expect(readdirSync(other.path, { recursive: true })).toEqual(before);
    expect(await repo.context('cart total', { reference: join(other.path, 'gone') })).toMatchObject({
      files: [{ path: 'src/cart/total.ts' }],
      notes: [expect.stringContaining('is not in a git repository')],
    });
  });
});

describe('the index', () => {
  it('sees edits, new files and deletions, and an edit that is undone', async () => {
    const repo = await contextRepo();
    expect(await repo.paths('voucher')).toEqual([]);
    repo.write({
      'src/parts/part1.ts': 'voucher();\n',
      'src/fresh.ts': 'voucher();\n',
      '.gitignore': 'out\n',
      'out/a.ts': 'voucher();\n',
    });
    rmSync(join(repo.path, 'src/cart/total.ts'));
    expect((await repo.paths('voucher coupon')).sort()).toEqual(['src/fresh.ts', 'src/parts/part1.ts']);
    await repo.git('checkout', '--', 'src');
    repo.write({ 'src/fresh.ts': 'gift();\n' });
    expect(await repo.paths('voucher coupon')).toEqual(['src/cart/total.ts']);
  });

  it('reads only what changed, as `yah intel` shows', async () => {
    const repo = await contextRepo();
    const intel = async (...args: string[]) => JSON.parse((await repo.yah(['intel', '--json', ...args])).stdout);
    expect(await intel()).toMatchObject({ files: 26, refreshed: 26, commits: 1, kinds: { source: 23, test: 1 } });
    repo.write({ 'src/cart/total.ts': 'changed();\n' });
    expect(await intel()).toMatchObject({ refreshed: 1, uncommitted: 1 });
    expect(await intel('--rebuild')).toMatchObject({ refreshed: 26 });
    expect((await repo.yah(['intel', '--module', '-intelligence'])).stdout).toContain(
      'none, so every run reads every file',
    );
  });

  it('starts a new worktree from the main index, and reads a folder once a sparse checkout has it', async () => {
    const repo = await contextRepo();
    await repo.git('sparse-checkout', 'set', 'src/auth');
    expect(await repo.paths('cart total')).not.toContain('src/cart/total.ts');
    await repo.git('sparse-checkout', 'disable');
    expect(await repo.paths('cart total')).toEqual(['src/cart/total.ts']);
    await repo.git('worktree', 'add', '--quiet', '../second');
    const { stdout } = await repo.yah(['intel', '--json', '--cwd', '../second']);
    expect(JSON.parse(stdout)).toMatchObject({ files: 26, refreshed: 0 });
  });

  it('gives the same answer when its cache is damaged or cannot be written', async () => {
    const repo = await contextRepo();
    const answer = await repo.context('cart total');
    const folder = join(repo.path, '.git/yah/cache');
    truncateSync(join(folder, 'files.bin'), 2000);
    writeFileSync(join(folder, 'history.bin'), 'junk');
    expect(await repo.context('cart total')).toEqual(answer);
    rmSync(folder, { recursive: true });
    writeFileSync(folder, '');
    expect(await repo.context('cart total')).toEqual(answer);
  });

  it('works before the first commit, and says so when the policy is broken', async () => {
    const repo = await contextRepo(SHOP);
    await repo.git('checkout', '--quiet', '--orphan', 'fresh');
    repo.write({ '.github/yah.yml': 'contxt: 1\n' });
    expect(await repo.context('cart total')).toMatchObject({
      files: [{ path: 'src/cart/total.ts' }],
      notes: ['.github/yah.yml:1: unknown key "contxt"; using the defaults'],
    });
  });
});

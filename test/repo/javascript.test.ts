// JavaScript and TypeScript layouts in which the nearest tests would pass a broken change.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { excludes } from '../../companion/src/proof/verify/ranges.ts';
import { verify } from '../../companion/src/proof/verify/verify.ts';
import { json, repoWith } from './rig.ts';

const alone = (scripts: object, more = {}) => ({
  'package.json': json({ name: 'shop', scripts, ...more }),
  'src/price.ts': '',
  'src/mail.ts': '',
});
const root = (scripts: object, more = {}) => ({ 'package.json': json({ workspaces: ['*'], scripts, ...more }) });
const member = (name: string, more = {}) => ({
  [`${name}/package.json`]: json({ name, scripts: { test: 'mocha' }, ...more }),
  [`${name}/src/index.ts`]: '',
});
const EVERY_MEMBER = 'npm run test --workspaces';
const pair = { ...root({ test: EVERY_MEMBER }), ...member('a'), ...member('b') };
const usingA = member('b', { dependencies: { a: '*' } });
const tested = { 'test/price.test.ts': "import '../src/price';" };
const WHOLE = ['npm run test'];
const BUILD_FIRST = ['npm run build', 'npm run test'];
const BOTH = ['a: npm run test', 'b: npm run test'];
const vitepress = {
  ...alone({
    show: 'vitepress build docs && vitepress preview docs',
    'docs:build': 'vitepress build docs',
    test: 'mocha',
  }),
  'docs/guide.md': '',
};

const CASES: [string, string, Record<string, string>, string[]][] = [
  [
    'a build that is the only type check',
    'src/price.ts',
    { ...alone({ build: 'tsc && vite build', test: 'mocha' }), 'tsconfig.json': '{}' },
    BUILD_FIRST,
  ],
  [
    'no build beside a type check',
    'src/price.ts',
    { ...alone({ build: 'vite build', 'test:types': 'tsc', test: 'mocha' }), 'tsconfig.json': '{}' },
    ['npm run test:types', 'npm run test'],
  ],
  [
    'a type check of any name',
    'src/price.ts',
    alone({ sound: 'tsc -p . --noEmit', emit: 'tsc', test: 'mocha' }),
    ['npm run sound', 'npm run test'],
  ],
  [
    'a test of the built entry point',
    'src/price.ts',
    { ...alone({ build: 'tsup', test: 'mocha' }), 'test/a.js': "require('..');" },
    BUILD_FIRST,
  ],
  [
    "a manifest's imports",
    'src/price.ts',
    {
      ...alone({ test: 'jest' }, { imports: { '#mail': { node: './src/price.ts' } } }),
      ...tested,
      'test/b.test.ts': "import '#mail';",
    },
    ['npm run test -- test/b.test.ts test/price.test.ts'],
  ],
  [
    'imports that lead to the build',
    'src/price.ts',
    {
      ...alone({ build: 'tsup', test: 'mocha' }, { imports: { '#*': './dist/*.js' } }),
      'test/a.js': "import '#price';",
    },
    BUILD_FIRST,
  ],
  [
    'tests whose names go on after the word',
    'src/price.ts',
    { ...alone({ test: 'vitest' }), ...tested, 'src/price.test-d.ts': "import './price';" },
    ['npm run test -- src/price.test-d.ts test/price.test.ts'],
  ],
  [
    'a stand-in that the runner maps a module to',
    'src/price.ts',
    { ...alone({ test: 'jest' }, { jest: { moduleNameMapper: { stripe: '<rootDir>/src/price.ts' } } }), ...tested },
    WHOLE,
  ],
  [
    "the setup file of one of the runner's projects",
    'src/price.ts',
    {
      ...alone({ test: 'vitest' }),
      ...tested,
      'src/vitest.config.ts': "export default { test: { setupFiles: 'price.ts' } };",
    },
    WHOLE,
  ],
  [
    'a test script that watches',
    'src/price.ts',
    alone({ test: 'jest --watchAll' }),
    ['npm run test -- --watch=false --watchAll=false'],
  ],
  [
    "the root's own settings for the members' runner",
    'a/src/index.ts',
    { ...root({ test: 'jest' }), 'jest.config.js': '', ...member('a', { scripts: { test: 'jest' } }) },
    ['npm run test', 'a: npm run test'],
  ],
  [
    "the root's own type check",
    'a/src/index.ts',
    { ...root({ typecheck: 'tsc' }), ...member('a', { scripts: { typecheck: 'tsc' } }) },
    ['npm run typecheck', 'a: npm run typecheck'],
  ],
  [
    "a root runner's wider glob",
    'a/src/index.ts',
    { ...pair, ...root({ test: 'mocha "*/spec/**"' }) },
    [...WHOLE, 'a: npm run test'],
  ],
  [
    "a root runner's own list of tests",
    'a/src/index.ts',
    { ...pair, ...root({ test: 'mocha' }), '.mocharc.yml': '' },
    [...WHOLE, 'a: npm run test'],
  ],
  [
    "a root linter's wider glob",
    'a/src/index.ts',
    { ...root({ lint: 'eslint .' }), ...member('a', { scripts: { lint: 'eslint src' } }) },
    ['npm run lint', 'a: npm run lint'],
  ],
  [
    "no root linter that only repeats the member's",
    'a/src/index.ts',
    {
      ...root({ lint: 'eslint . --cache' }),
      'eslint.config.js': '',
      ...member('a', { scripts: { lint: 'eslint .' } }),
    },
    ['a: npm run lint'],
  ],
  [
    'typed tests that Node may find',
    'src/price.ts',
    { ...alone({ test: 'node --test' }), ...tested, 'test/a.test.js': "import '../src/price.ts';" },
    WHOLE,
  ],
  ['a page of a site', 'docs/guide.md', vitepress, ['npm run docs:build', ...WHOLE]],
  ['no site for a document outside it', 'notes/plan.md', vitepress, []],
  ['no site for code', 'src/price.ts', vitepress, WHOLE],
  ['a page among the sources', 'src/content/post.md', alone({ build: 'astro build', test: 'mocha' }), BUILD_FIRST],
  ['no site for its README', 'README.md', alone({ build: 'astro build' }), []],
  [
    'an app that compiles MDX',
    'app/page.mdx',
    alone({ build: 'next build' }, { dependencies: { '@next/mdx': '*' } }),
    ['npm run build'],
  ],
  ['no app that compiles none', 'docs/guide.md', alone({ build: 'next build' }), []],
  [
    'a site beside its pages',
    'docs/guide.md',
    { 'website/package.json': json({ scripts: { build: 'docusaurus build' } }) },
    ['website: npm run build'],
  ],
  ['no package that has nothing to do with it', 'a/src/index.ts', pair, ['a: npm run test']],
  [
    "another package's data",
    'a/rates.json',
    { ...pair, 'b/test/a.js': "read(join(__dirname, '..', '..', 'a', name));" },
    BOTH,
  ],
  [
    "a bundler's alias for another package",
    'a/src/index.ts',
    { ...pair, 'b/vite.config.ts': "alias = { '@a': resolve(here, '../a/src') };" },
    BOTH,
  ],
  [
    'a tsconfig that extends by name',
    'a/base.json',
    { ...pair, 'b/tsconfig.json': json({ extends: 'a/base.json' }) },
    BOTH,
  ],
  [
    'a project reference',
    'a/src/index.ts',
    { ...pair, 'b/tsconfig.json': json({ references: [{ path: '../a' }] }) },
    BOTH,
  ],
  [
    'a package that only the root asks for',
    'a/src/index.ts',
    { ...pair, ...root({ test: EVERY_MEMBER }, { devDependencies: { a: '*' } }) },
    WHOLE,
  ],
  [
    "a package that the root's settings import",
    'a/src/index.ts',
    { ...pair, 'babel.config.js': "require('./a/src');" },
    WHOLE,
  ],
  [
    "a root script that does more than the members'",
    'a/src/index.ts',
    { ...pair, ...root({ test: `tsc -b && ${EVERY_MEMBER}` }) },
    WHOLE,
  ],
  [
    "a member's script that only the root's starts",
    'a/src/index.ts',
    {
      ...root({ test: `${EVERY_MEMBER} && npm run size --workspaces` }),
      ...member('a', { scripts: { test: 'mocha', size: 'size-limit' } }),
    },
    WHOLE,
  ],
  [
    'a used package that the root builds',
    'a/src/index.ts',
    { ...root({ build: 'tsup', test: EVERY_MEMBER }), ...member('a', { main: 'dist/index.js' }), ...usingA },
    ['npm run build', ...BOTH],
  ],
  [
    'an unchanged package that is loaded from its build',
    'b/src/index.ts',
    { ...pair, ...member('a', { exports: { '.': './dist/index.js' }, scripts: { build: 'tsup' } }), ...usingA },
    ['a: npm run build', 'b: npm run test'],
  ],
  [
    'no build of one that is loaded from its source',
    'b/src/index.ts',
    { ...pair, ...member('a', { main: 'src/index.ts', scripts: { build: 'tsup' } }), ...usingA },
    ['b: npm run test'],
  ],
];

describe('the plan', () => {
  it.each(CASES)('allows for %s', async (_, changed, files, expected) => {
    const { checks } = await (await repoWith(files)).impact({ paths: [changed] });
    expect(checks.map(({ command, cwd }) => (cwd === '.' ? command : `${cwd}: ${command}`))).toEqual(expected);
  });
});

describe('what is installed', () => {
  const policy = 'commands:\n  test: git status';
  const ignored = { '.gitignore': 'node_modules\n.trees\n' };

  it("must lead to this worktree's packages", async () => {
    const repo = await repoWith({ ...pair, ...usingA, ...ignored });
    const install = (top: string) => {
      mkdirSync(join(top, 'node_modules'));
      symlinkSync(join(top, 'a'), join(top, 'node_modules/a'), 'junction');
    };
    install(repo.path);
    await repo.git('worktree', 'add', '--quiet', '.trees/next');
    const tree = repo.sandbox.at(join(repo.path, '.trees/next'));
    tree.write({ 'a/src/index.ts': 'export {};' });
    const check = () => verify(requireCheckout(tree.path), repo.withPolicy({ policy }));
    expect(await check()).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining(`a is loaded from ${join(repo.path, 'a')}`),
    });
    install(tree.path);
    expect(await check()).toMatchObject({ kind: 'passed' });
  });

  it.each([
    ['package-lock.json', json({ packages: { 'node_modules/ms': { version: '2.0.0' } } })],
    ['bun.lock', '{ "packages": { "ms": ["ms@2.0.0", "", {}, "sha512-"], } }'],
    ['bun.lockb', '\0\0https://registry.example/ms/-/ms-2.0.0.tgzms\0'],
    ['package.json', alone({ test: 'mocha' }, { dependencies: { ms: '^2.0.0' } })['package.json']],
    ['package.json', alone({ test: 'mocha' }, { overrides: { ms: '2.0.0' } })['package.json']],
    ['yarn.lock', '"ms@^2.0.0", ms@2:\n  version "2.0.0"\n'],
    ['pnpm-lock.yaml', 'importers:\n  .:\n    dependencies:\n      ms:\n        version: 2.0.0(peer@1.0.0)\n'],
  ])('must be what a changed %s names', async (lockfile, text) => {
    const repo = await repoWith({ ...alone({ test: 'mocha' }), ...ignored });
    repo.write({ [lockfile]: text, 'node_modules/ms/package.json': json({ version: '1.0.0' }) });
    expect(await repo.verify({ policy })).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringMatching(/ms \^?2.0.0 but 1.0.0 is installed/),
    });
    repo.write({ 'node_modules/ms/package.json': json({ version: '2.0.0' }) });
    expect(await repo.verify({ policy })).toMatchObject({ kind: 'passed' });
  });
});

it.each([
  ['^1.2.3', '1.9.0', '2.0.0'],
  ['^0.2.3', '0.2.9', '0.3.0'],
  ['^0.0.3', '0.0.3', '0.0.4'],
  ['~1.2.3', '1.2.10', '1.2.2'],
  ['1.x || 3', '3.1.0', '2.0.0'],
  ['>= 1.2 <2', '1.2.0', '2.0.0'],
  ['1 - 2.3', '2.3.9', '2.4.0'],
  ['^2.0.0-rc.10', '2.0.0', '2.0.0-rc.9'],
  ['npm:@shop/ms@2.0.0', '2.0.0', '2.0.1'],
])('the range %s allows %s and not %s', (range, inside, outside) => {
  expect([excludes(range, inside), excludes(range, outside)]).toEqual([false, true]);
});

it.each(['', '*', 'latest', 'workspace:^2.0.0', 'shop/ms#v2'])('the range "%s" rules nothing out', (range) => {
  expect(excludes(range, '1.0.0')).toBe(false);
});

describe('a small project passes with its tests', () => {
  const manifest = (version: string) =>
    json({ version, scripts: { test: 'node check.js' }, dependencies: { ms: '^2' } });
  it.each([
    ['with nothing installed', {}],
    ['with a new lockfile', { 'package-lock.json': json({ packages: { 'node_modules/ms': { version: '2.0.0' } } }) }],
    ['beside an old install that it did not change', { 'node_modules/ms/package.json': json({ version: '1.0.0' }) }],
  ])('%s', async (_, files) => {
    const repo = await repoWith({ 'package.json': manifest('1.0.0'), 'check.js': '1;', '.gitignore': 'node_modules' });
    repo.write({ 'package.json': manifest('1.0.1'), ...files });
    expect(await repo.verify()).toMatchObject({ kind: 'passed' });
  });
});

describe('a member whose runner finds no tests', () => {
  const workspace = {
    ...root({ test: 'node runner.js' }),
    ...member('a', { scripts: { test: 'node runner.js' } }),
    'runner.js': "require('./a/price.js');",
    'a/runner.js': "if (!require('fs').existsSync('cases')) { console.log('No tests found'); process.exit(1); }",
    'a/price.js': '',
  };

  it("stands or falls with the root's suite", async () => {
    const repo = await repoWith(workspace);
    repo.write({ 'a/price.js': '1;' });
    expect(await repo.verify()).toMatchObject({ kind: 'passed' });
    repo.write({ 'a/price.js': 'throw 1;' });
    expect(await repo.verify()).toMatchObject({ kind: 'failed', check: { name: 'test' } });
  });

  it('fails if the change lost them', async () => {
    const repo = await repoWith({ ...workspace, 'a/cases': '' });
    await repo.git('rm', '--quiet', 'a/cases');
    expect(await repo.verify()).toMatchObject({ kind: 'failed', check: { name: 'test:a' } });
  });
});

it('tells turbo and nx to replay no cached pass', async () => {
  const repo = await repoWith({
    'seen.js': 'console.log(process.env.TURBO_FORCE, process.env.NX_SKIP_NX_CACHE); process.exit(1);',
  });
  const { evidence } = await repo.verify({ policy: 'commands:\n  test: node seen.js' });
  expect(evidence).toContain('true true');
});

// JavaScript and TypeScript layouts in which the nearest tests would pass a broken change.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { requireCheckout } from '../../companion/src/git/checkout.ts';
import { verify } from '../../companion/src/repo/verify/verify.ts';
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
    ['yarn.lock', '"ms@^2.0.0", ms@2:\n  version "2.0.0"\n'],
    ['pnpm-lock.yaml', 'importers:\n  .:\n    dependencies:\n      ms:\n        version: 2.0.0(peer@1.0.0)\n'],
  ])('must be what a changed %s names', async (lockfile, text) => {
    const repo = await repoWith({ ...alone({ test: 'mocha' }), ...ignored });
    repo.write({ [lockfile]: text, 'node_modules/ms/package.json': json({ version: '1.0.0' }) });
    expect(await repo.verify({ policy })).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining('ms 2.0.0 but 1.0.0 is installed'),
    });
    repo.write({ 'node_modules/ms/package.json': json({ version: '2.0.0' }) });
    expect(await repo.verify({ policy })).toMatchObject({ kind: 'passed' });
  });
});

it('tells turbo and nx to replay no cached pass', async () => {
  const repo = await repoWith({
    'seen.js': 'console.log(process.env.TURBO_FORCE, process.env.NX_SKIP_NX_CACHE); process.exit(1);',
  });
  const { evidence } = await repo.verify({ policy: 'commands:\n  test: node seen.js' });
  expect(evidence).toContain('true true');
});

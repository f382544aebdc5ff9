// How the checks are cut down to a change for the inner loop.
import { expect, it } from 'vitest';
import { json, repoWith } from './rig.ts';

const pytest = `${process.platform === 'win32' ? 'python' : 'python3'} -m pytest`;
const priced = (test: string) => ({
  'package.json': json({ name: 'shop', scripts: { test } }),
  'src/price.js': '',
  'src/mail.js': '',
  'test/price.test.js': "import '../src/price.js'; import 'node:os';",
  'test/mail.test.js': "import '../src/mail.js'; import 'node:os';",
});
const carted = {
  'pyproject.toml': '[tool.pytest.ini_options]\n',
  'shop/__init__.py': '',
  'shop/cart.py': '',
  'shop/db.py': '',
  'tests/test_cart.py': 'import shop.cart',
  'tests/test_db.py': 'import shop.db',
};
const WHOLE = ['npm run test'];

it.each([
  [
    "vitest's own choice",
    'src/price.js',
    priced('vitest run'),
    [expect.stringMatching(/^npm run test -- --changed \w{40}$/)],
  ],
  ["jest's own choice", 'src/price.js', priced('jest --ci'), ['npm run test -- --findRelatedTests src/price.js']],
  [
    'the importers, for a runner with no choice of its own',
    'src/price.js',
    priced('node --test'),
    ['npm run test -- test/price.test.js'],
  ],
  ['a changed test alone', 'test/mail.test.js', priced('vitest'), ['npm run test -- test/mail.test.js']],
  [
    'also the tests that start programs',
    'src/price.js',
    { ...priced('vitest'), 'test/cli.test.js': "import 'node:child_process';" },
    ['npm run test -- test/cli.test.js test/price.test.js'],
  ],
  ['everything under coverage', 'src/price.js', priced('jest --coverage'), WHOLE],
  ['everything for data', 'src/rates.json', priced('jest'), WHOLE],
  [
    'everything for what a setup file loads',
    'src/price.js',
    { ...priced('jest'), 'test/setup.js': "import '../src/price.js';" },
    WHOLE,
  ],
  ['the importers in Python', 'shop/cart.py', carted, [`${pytest} tests/test_cart.py`]],
  [
    'everything for what conftest.py loads',
    'shop/cart.py',
    { ...carted, 'tests/conftest.py': 'import shop.cart' },
    [pytest],
  ],
  [
    'everything for a document that a test reads',
    'README.md',
    { ...carted, 'tests/test_readme.py': 'text = (ROOT / "README.md").read_text()' },
    [pytest],
  ],
  [
    'nothing for a document that only packaging reads',
    'README.md',
    { ...carted, 'setup.py': 'open("README.md").read()' },
    [],
  ],
  ['one of two stacks in a folder', 'shop/db.py', { ...carted, ...priced('jest') }, [`${pytest} tests/test_db.py`]],
  [
    'every project for data that lies beside them',
    'shared/rates.json',
    { ...priced('jest'), 'api/pyproject.toml': '[tool.pytest]', 'api/test_rates.py': '' },
    ['npm run test', `api: ${pytest}`],
  ],
  [
    'the host of a native module',
    'src/lib.rs',
    { ...carted, 'Cargo.toml': '[package]\nname = "core"' },
    ['cargo test -p core', pytest],
  ],
  [
    'Go tests that start programs, wherever they are',
    'cmd/main.go',
    {
      'go.mod': 'module shop.test/m\n',
      'cmd/main.go': 'package main',
      'db/db.go': '',
      'e2e/run_test.go': 'package e2e\nimport "os/exec"',
    },
    ['go test ./cmd/... ./e2e/...'],
  ],
])('plans %s', async (_, changed, files, expected) => {
  const { checks } = await (await repoWith(files)).impact({ paths: [changed] });
  expect(checks.map(({ command, cwd }) => (cwd === '.' ? command : `${cwd}: ${command}`))).toEqual(expected);
});

it('cuts down a confirmed command too, keeps its flags, and says that it did', async () => {
  const repo = await repoWith({ 'go.mod': 'module shop.test/m\n', 'a/a.go': '', 'b/b.go': '' });
  const options = { paths: ['a/a.go'], policy: 'commands: { test: go test -race ./... }' };
  expect(await repo.impact(options)).toMatchObject({
    checks: [{ command: 'go test -race ./a/...' }],
    narrowed: ['go test -race ./...'],
  });
  expect(await repo.impact({ ...options, all: true })).toMatchObject({
    checks: [{ command: 'go test -race ./...' }],
    narrowed: [],
  });
});

// Changes whose failing test no import leads to.
import { describe, expect, it } from 'vitest';
import { buildNeededBy } from '../../companion/src/repo/impact/go-constraints.ts';
import { json, repoWith } from './rig.ts';

const pytest = `${process.platform === 'win32' ? 'python' : 'python3'} -m pytest`;
const node = (scripts: object, more = {}) => json({ name: 'shop', scripts, ...more });
const priced = {
  'package.json': node({ test: 'vitest run' }, { devDependencies: { vitest: '3' } }),
  'src/price.js': '',
  'src/mail.js': '',
  'test/price.test.js': "import '../src/price.js'; import 'vitest'; import 'node:os'; import 'path';",
  'test/mail.test.js': "import '../src/mail.js'; import 'vitest'; import 'node:os'; import 'path';",
};
const carted = {
  'pyproject.toml': '[tool.pytest.ini_options]\n',
  'shop/__init__.py': '',
  'shop/cart.py': '',
  'shop/db.py': '',
  'tests/test_cart.py': 'import shop.cart',
  'tests/test_db.py': 'import shop.db',
};
const built = { 'package.json': node({ build: 'tsc', test: 'mocha' }), 'src/price.ts': '' };
const featured = {
  'Cargo.toml': '[package]\nname = "x"\n[features]\ndefault = ["full"]\nfull = ["std"]',
  'src/lib.rs':
    '#[cfg(feature = "std")]\nmod io;\n#[cfg(all(feature = "serde", not(feature = "tiny")))]\n#[doc(hidden)]\npub mod wire;',
};
const nowhere = process.platform === 'win32' ? 'NUL' : '/dev/null';
const WHOLE = ['npm run test'];
const BUILD_FIRST = ['npm run build', 'npm run test'];

const CASES: [string, string, Record<string, string>, string[]][] = [
  [
    "a bundler's alias",
    'src/price.js',
    { ...priced, 'test/cart.test.js': "import '@lib/cost'; import '../src/mail.js';" },
    ['npm run test -- test/cart.test.js test/price.test.js'],
  ],
  [
    'a loader other than import, and takes no list for coverage as one of tests',
    'src/price.js',
    {
      ...priced,
      'vitest.config.ts': "export default { test: { coverage: { include: ['src/**/*.{js,ts}'] } } };",
      'test/cart.test.js': "import '../src/mail.js'; proxyquire('../src/price', {});",
    },
    ['npm run test -- test/cart.test.js test/price.test.js'],
  ],
  [
    "a root script that starts other scripts than the members' tests",
    'a/auth.js',
    {
      'package.json': node({ test: 'npm run gen --workspaces && mocha' }, { workspaces: ['*'] }),
      'a/package.json': node({ gen: 'codegen', test: 'mocha' }),
    },
    ['npm run test', 'a: npm run test'],
  ],
  [
    'a setup file of any name',
    'src/price.js',
    {
      ...priced,
      'vitest.config.js': "export default { test: { setupFiles: ['./src/globals'] } };",
      'src/globals.js': "import './price.js';",
    },
    WHOLE,
  ],
  [
    'a setup file that package.json names',
    'src/price.js',
    { ...priced, 'package.json': node({ test: 'jest' }, { jest: { setupFilesAfterEnv: ['<rootDir>/src/price.js'] } }) },
    WHOLE,
  ],
  [
    'tests with names of their own',
    'src/price.js',
    { ...priced, 'vite.config.ts': "export default { test: { include: ['**/*.test.js', '**/*.check.js'] } };" },
    WHOLE,
  ],
  [
    'a coverage threshold, which a part of the suite would miss',
    'src/price.js',
    { ...priced, 'vitest.config.ts': 'export default { test: { coverage: { thresholds: { lines: 90 } } } };' },
    WHOLE,
  ],
  [
    'a fixture that starts the program',
    'shop/cart.py',
    { ...carted, 'tests/conftest.py': 'import subprocess' },
    [pytest],
  ],
  ["the tests' own package", 'shop/cart.py', { ...carted, 'tests/__init__.py': 'import shop.cart' }, [pytest]],
  [
    'a pytest plugin',
    'shop/cart.py',
    { ...carted, 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-p shop.cart"' },
    [pytest],
  ],
  ['a test of the built files', 'src/price.ts', { ...built, 'test/a.js': "require('../dist/price');" }, BUILD_FIRST],
  [
    'a test that starts the built program',
    'src/price.ts',
    { ...built, 'test/a.js': "spawn(join(root, 'dist', 'cli.js'));" },
    BUILD_FIRST,
  ],
  [
    'a test that starts a launcher of the built program',
    'src/price.ts',
    { ...built, 'index.js': "import './dist/index.js';", 'test/a.js': "import 'execa';" },
    BUILD_FIRST,
  ],
  [
    'a test that starts the program by its name',
    'src/price.ts',
    {
      ...built,
      'package.json': node({ build: 'tsc', test: 'mocha' }, { bin: 'dist/cli.js' }),
      'test/a.js': "import 'execa';",
    },
    BUILD_FIRST,
  ],
  [
    'a document whose examples pytest runs',
    'docs/usage.rst',
    { ...carted, 'pytest.ini': '[pytest]\naddopts = --doctest-glob="*.rst"' },
    [pytest],
  ],
  [
    'test names in pytest.toml',
    'shop/cart.py',
    { ...carted, 'pytest.toml': '[pytest]\npython_files = ["*_cart.py"]', 'tests/check_cart.py': 'import shop.cart' },
    [`${pytest} tests/check_cart.py tests/test_cart.py`],
  ],
  [
    'a Go file behind a tag',
    'db_test.go',
    { 'go.mod': 'module shop.test/m\n', 'db_test.go': '//go:build integration\n\npackage m' },
    ['gofmt -l ./db_test.go', 'go vet ./...', `go test -c -tags integration -o ${nowhere} .`, 'go test ./...'],
  ],
  ['a module behind a feature', 'src/wire/json.rs', featured, ['cargo test -p x', 'cargo test -p x --features serde']],
  ['no feature that is on anyway', 'src/io.rs', featured, ['cargo test -p x']],
  ['a benchmark', 'benches/parse.rs', featured, ['cargo check -p x --benches', 'cargo test -p x']],
  ['a test of the package by its name', 'src/price.ts', { ...built, 'test/a.js': "require('shop');" }, BUILD_FIRST],
  [
    'compiled tests',
    'src/price.ts',
    { ...built, 'package.json': node({ build: 'tsc', test: 'node --test dist/' }) },
    BUILD_FIRST,
  ],
  [
    'a document that a program reads',
    'mails/welcome.md',
    { ...priced, 'src/mail.js': "readFileSync(join(here, '..', 'mails', 'welcome.md'));" },
    WHOLE,
  ],
  [
    'a document that a test reads',
    'README.md',
    { ...carted, 'tests/test_readme.py': 'text = (ROOT / "README.md").read_text()' },
    [pytest],
  ],
  [
    'a page of the manual that a test reads',
    'docs/index.md',
    { ...priced, 'test/docs.test.js': "readFileSync('docs/index.md');" },
    WHOLE,
  ],
  ['no page that only shares a name', 'docs/index.md', { ...priced, 'test/a.js': "readFileSync('out/index.md');" }, []],
  [
    'a runner that would watch',
    'a.ts',
    { 'package.json': node({ test: 'ng test' }) },
    ['npm run test -- --watch=false'],
  ],
  ['no document that only packaging reads', 'README.md', { ...carted, 'setup.py': 'open("README.md").read()' }, []],
  [
    'a script that checks nothing',
    'a/index.js',
    {
      'package.json': node({ test: 'mocha' }, { workspaces: ['*'] }),
      'a/package.json': node({ test: 'echo skipped' }),
    },
    ['npm run test', 'a: npm run test'],
  ],
  [
    'Go tests that start programs, wherever they are',
    'cmd/main.go',
    {
      'go.mod': 'module shop.test/m\n',
      'cmd/main.go': 'package main',
      'e2e/run_test.go': 'package e2e\nimport "os/exec"',
      'git/git_test.go': 'package git\nimport "os/exec"',
    },
    [
      'gofmt -l ./cmd/main.go',
      'go vet ./cmd/... ./e2e/... ./git/...',
      'go test ./cmd/... ./e2e/... ./git/... -count=1',
    ],
  ],
  [
    'data that lies beside the projects',
    'shared/rates.json',
    { ...priced, 'api/pytest.ini': '[pytest]', 'api/pyproject.toml': '', 'api/test_rates.py': '' },
    ['npm run test', `api: ${pytest}`],
  ],
  [
    'a crate that is patched to a folder',
    'x/src/lib.rs',
    {
      'Cargo.toml': '[workspace]\nmembers = ["x", "y"]\n[patch.crates-io]\nx = { path = "x" }',
      'x/Cargo.toml': '[package]\nname = "x"',
      'y/Cargo.toml': '[package]\nname = "y"\n[dependencies]\nx = "1"',
    },
    ['cargo test -p x -p y'],
  ],
  [
    'a native module',
    'src/lib.rs',
    { ...carted, 'Cargo.toml': '[package]\nname = "core"' },
    ['cargo test -p core', pytest],
  ],
  [
    'packages of tests in a plain folder',
    'shop.py',
    { 'setup.py': '', 'test_shop.py': '', 'tests/unit/__init__.py': '', 'tests/unit/test_cart.py': '' },
    ['', ' -s tests'].map((start) => pytest.replace('pytest', `unittest discover${start}`)),
  ],
];

describe('the plan', () => {
  it.each(CASES)('allows for %s', async (_, changed, files, expected) => {
    const { checks } = await (await repoWith(files)).impact({ paths: [changed] });
    expect(checks.map(({ command, cwd }) => (cwd === '.' ? command : `${cwd}: ${command}`))).toEqual(expected);
  });
});

it.each([
  ['a.go', '', undefined],
  ['windows.go', '', undefined],
  ['a_linux.go', 'unix && go1.21 && !race', undefined],
  ['a.go', '!debug', undefined],
  ['a.go', 'ignore', undefined],
  ['a_windows_test.go', '', 'windows amd64'],
  ['a_darwin_arm64.go', '', 'darwin arm64'],
  ['a_arm64.go', '!purego', 'linux arm64'],
  ['a.go', '!(linux || darwin)', 'windows amd64'],
  ['a.go', '(e2e || smoke) && !short', 'linux amd64 e2e smoke'],
  ['a.go', 'darwin && cgo', undefined],
])('finds the Go build that has %s under "%s"', (path, constraint, expected) => {
  const text = `${constraint && `//go:build ${constraint}`}\r\n\r\npackage a`;
  const build = buildNeededBy(path, text, { os: 'linux', arch: 'amd64' });
  expect(build && [build.os, build.arch, ...build.tags].join(' ')).toBe(expected);
});

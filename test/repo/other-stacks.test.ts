// Changes outside JavaScript that a narrow check would pass, and failures that are no fault of a change.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { json, repoWith } from './rig.ts';

const pytest = `${process.platform === 'win32' ? 'python' : 'python3'} -m pytest`;
const settings = (text: string) => ({ 'pyproject.toml': `[tool.pytest.ini_options]\n${text}` });
const python = { ...settings(''), 'shop.py': '', 'db.py': '', 'tests/test_a.py': 'import shop' };
const go = { 'go.mod': 'module example.test/m', 'a/a.go': 'package a', 'b/b.go': 'package b' };
const crate = (more = '') => ({ 'Cargo.toml': `[package]\nname = "x"\n${more}`, 'src/lib.rs': '' });
const ALL_FEATURES = 'cargo test -p x --all-features --no-fail-fast';

const CASES: [string, string, Record<string, string>, string[]][] = [
  ["another package's test data", 'a/testdata/x.txt', go, ['go test ./...']],
  [
    'a Go test that starts a program',
    'a/a.go',
    { ...go, 'b/b_test.go': 'package b\nimport "os/exec"' },
    ['go test ./a/... ./b/... -count=1'],
  ],
  [
    'the top README, read from a package',
    'README.md',
    { ...go, 'README.md': '', 'b/b_test.go': 'package b\nvar text, _ = os.ReadFile("../README.md")' },
    ['go test ./...'],
  ],
  [
    'settings above a project',
    '.cargo/config.toml',
    { 'package.json': json({ scripts: { test: 'mocha' } }), 'core/Cargo.toml': '[package]\nname = "x"' },
    ['npm run test', 'cargo test --workspace'],
  ],
  ['code behind a feature', 'src/lib.rs', crate('[features]\na = []'), ['cargo test -p x', ALL_FEATURES]],
  [
    'an optional dependency',
    'src/lib.rs',
    crate('[dependencies]\na = { version = "1", optional = true }'),
    ['cargo test -p x', ALL_FEATURES],
  ],
  [
    'a README included from the top of its crate',
    'README.md',
    { ...crate(), 'src/lib.rs': '#![doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"))]' },
    ['cargo test -p x'],
  ],
  ['two test files of one name', 'tests/u/test_a.py', python, [`${pytest} tests/test_a.py tests/u/test_a.py`]],
  ['a plugin with a plain name', 'shop.py', { ...python, 'conftest.py': 'pytest_plugins = ["shop"]' }, [pytest]],
  ['a conftest.py that collects', 'shop.py', { ...python, 'conftest.py': 'collect_ignore = ["x"]' }, [pytest]],
  ["a plugin's option", 'shop.py', { ...python, ...settings('addopts = "--mypy"') }, [pytest]],
  ['a document among testpaths', 'README.rst', { ...python, ...settings('testpaths = ["README.rst"]') }, [pytest]],
  ['a text file in the manual', 'docs/v.txt', { ...python, 'tests/test_b.py': 'open("docs/v.txt")' }, [pytest]],
  ['every page of the manual', 'docs/a.md', { ...python, 'tests/test_b.py': 'Path("docs").glob("*.md")' }, [pytest]],
  ['examples that Sybil runs', 'docs/a.rst', { ...python, 'conftest.py': 'Sybil(patterns=["*.rst"])' }, [pytest]],
  [
    'a document embedded from above its package',
    'a/x/y/help.md',
    { ...go, 'a/a.go': 'package a\n//go:embed x/*/*.md', 'a/x/y/y.go': 'package y' },
    ['go test ./...'],
  ],
  ['doctest.testfile', 'README.md', { ...python, 'tests/test_b.py': 'doctest.testfile("README.md")' }, [pytest]],
  ['a path in a variable', 'README.md', { ...python, 'tests/test_b.py': 'P = TOP / "README.md"\nopen(P)' }, [pytest]],
  [
    'a source file linked into a .NET project',
    'A/Shared/x.cs',
    {
      'A/A.csproj': '<Project/>',
      'B/BTests.csproj': '<Project><ItemGroup><Compile Include="..\\A\\Shared\\x.cs"/></ItemGroup></Project>',
    },
    ['dotnet test BTests.csproj'],
  ],
];

it.each(CASES)('plans the tests for %s', async (_, changed, files, expected) => {
  const { checks } = await (await repoWith(files)).impact({ paths: [changed] });
  expect(checks.filter(({ kind }) => kind === 'test').map(({ command }) => command)).toEqual(expected);
});

it('compiles a changed Gradle source set that `test` leaves out', async () => {
  const repo = await repoWith({ 'settings.gradle': "include 'a'", 'a/src/main/java/A.java': '' });
  const { checks } = await repo.impact({ paths: ['a/src/intTest/java/B.java'] });
  expect(checks.map(({ command }) => command)).toEqual(['gradle :a:intTestClasses', 'gradle :a:test']);
});

it('has a test command of any kind import the changed Python package from this tree', async () => {
  const repo = await repoWith({ 'core/pyproject.toml': '[project]', 'core/src/shop/__init__.py': '' });
  const { checks } = await repo.impact({ paths: ['core/src/shop/a.py'], policy: 'commands: { test: tox }' });
  expect(checks).toMatchObject([{ command: 'tox', importsFrom: ['core/src'] }]);
});

describe.skipIf(process.platform === 'win32')('a check that the base fails too', () => {
  const withProgram = async (name: string, script: string, files: Record<string, string>) => {
    const repo = await repoWith(files);
    writeFileSync(join(repo.sandbox.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return repo;
  };
  const REPORTS = `! grep -Hn odd *.py | sed 's/:odd/:1: odd/' | grep .`;
  const linted = { 'pyproject.toml': '[tool.ruff]', 'a.py': 'odd\n' };

  it('passes only when a tool that lists every finding lists no new one, under the same settings', async () => {
    const repo = await withProgram('ruff', REPORTS, linted);
    repo.write({ 'a.py': 'fine\nodd\n' });
    expect(await repo.verify()).toMatchObject({
      kind: 'passed',
      checks: [{ name: "lint (only the base's findings)" }],
    });
    repo.write({ 'b.py': 'odd\n' });
    expect(await repo.verify()).toMatchObject({
      kind: 'failed',
      evidence: expect.stringMatching(/new:\nb.py:1:1: odd$/),
    });
    repo.write({ 'b.py': '', 'ruff.toml': '' });
    expect((await repo.verify()).kind).toBe('cannot-run');
  });

  it('asks a person about any other command', async () => {
    const repo = await withProgram('own-lint', REPORTS, linted);
    repo.write({ 'b.py': '' });
    expect(await repo.verify({ policy: 'commands: { lint: own-lint }' })).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining('fails on the base too'),
    });
  });

  it('tries alone the features that never worked together', async () => {
    const cargo = `case "$*" in *--all-features*) echo 'error: clash'; exit 1;; *'--features b'*) ! grep error src/lib.rs;; esac`;
    const repo = await withProgram('cargo', cargo, crate('[features]\na = []\nb = []'));
    repo.write({ 'src/lib.rs': 'fine\n' });
    expect((await repo.verify()).kind).toBe('passed');
    repo.write({ 'src/lib.rs': 'error: in b\n' });
    expect(await repo.verify()).toMatchObject({ kind: 'failed', evidence: expect.stringContaining('--features b') });
  });
});

it.skipIf(process.platform === 'win32').each([
  ['tests/test_b.py', 'class TestB(TestCase):\n    def test_b(self): pass\n', 'passed'],
  ['tests/test_b.py', 'def test_b(): pass\n', 'failed'],
  ['tests/test_b.py', 'class TestB:\n    def test_b(self): pass\n', 'failed'],
  ['tests/b_test.py', 'class B(TestCase):\n    def test_b(self): pass\n', 'failed'],
])('runs pytest where unittest would pass over a test: %s with %j', async (path, text, kind) => {
  const repo = await repoWith({ 'requirements.txt': 'flask\n', 'tests/test_a.py': '' });
  writeFileSync(join(repo.sandbox.bin, 'python3'), '#!/bin/sh\n[ "$2" = unittest ]\n', { mode: 0o755 });
  repo.write({ [path]: text });
  expect((await repo.verify()).kind).toBe(kind);
});

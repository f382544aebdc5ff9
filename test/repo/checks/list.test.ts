import { describe, expect, it } from 'vitest';
import { listChecks } from '../../../companion/src/repo/checks/list.ts';
import { ciWith, json, repositoryOf } from '../rig.ts';

const python = process.platform === 'win32' ? 'python' : 'python3';
const node = (scripts: object, more = {}) => ({ 'package.json': json({ name: 'shop', scripts, ...more }) });
const go = { 'go.mod': 'module shop\n', 'a.go': '' };
const listOf = (files, commands = {}) => {
  const { tree, map } = repositoryOf(files);
  return listChecks(tree, map, commands);
};
const commandsOf = (files, commands?) =>
  listOf(files, commands).checks.flatMap(({ command, cwd, isBackup }) =>
    isBackup ? [] : cwd === '.' ? command : `${cwd}: ${command}`,
  );

describe('with no confirmed commands', () => {
  it.each([
    [
      "a Makefile's flags (chi)",
      { ...go, Makefile: 'GO ?= go\ntest: unit\nunit:\n\t$(GO) test -race ./...\n' },
      ['make test'],
    ],
    ["CI's flags", { ...go, ...ciWith(['go test -race ./...']) }, ['go test -race ./...']],
    [
      'a justfile',
      { ...go, justfile: 'lint:\n    go vet ./...\n\ntest *args:\n    go test ./... {{args}}\n' },
      ['just lint', 'just test'],
    ],
    ['a Taskfile', { ...go, 'Taskfile.yml': 'tasks:\n  test:\n    cmds: [go test -race ./...]\n' }, ['task test']],
    ['no tool that a Go project does not ask for', { ...go, '.golangci.yml': '' }, ['go test ./...']],
    [
      "CI's clippy and fmt (heck)",
      {
        'Cargo.toml': '[package]\nname = "x"',
        ...ciWith(['cargo test', 'cargo fmt -- --check', 'cargo clippy -- -D warnings']),
      },
      ['cargo fmt -- --check', 'cargo clippy -- -D warnings', 'cargo test'],
    ],
    [
      "CI's pyright (itsdangerous)",
      { 'setup.py': '', 'test_a.py': '', ...ciWith(['pyright', 'pytest']) },
      ['pyright', 'pytest'],
    ],
    [
      'no ruff that has only settings (tomlkit)',
      { 'pyproject.toml': '[tool.ruff]\n[tool.pytest]', 'test_a.py': '' },
      [`${python} -m pytest`],
    ],
    [
      'a ruff that is a dependency too',
      { 'pyproject.toml': '[dependency-groups]\ndev = ["ruff"]\n[tool.ruff]' },
      ['ruff check .'],
    ],
    [
      'pytest for tests that unittest would pass over',
      { 'setup.py': '', 'test_a.py': 'def test_a():\n  pass' },
      [`${python} -m pytest`],
    ],
    [
      "a Rakefile's task, and no rspec (rack-test)",
      { Gemfile: 'gem "minitest"', Rakefile: 'task "spec" do\nend', 'spec/spec_helper.rb': '' },
      ['bundle exec rake spec'],
    ],
    [
      'a test script that watches, once',
      node({ lint: 'eslint .', test: 'node --test --watch' }),
      ['npm run lint', "npm exec -c 'node --test'"],
    ],
    [
      'the only test script, whatever its name',
      node({ lint: 'eslint .', 'test:coverage': 'c8 node --test' }),
      ['npm run lint', 'npm run test:coverage'],
    ],
    ['the linter that only looks', node({ lint: 'eslint --fix .', 'lint:check': 'eslint .' }), ['npm run lint:check']],
    [
      "what a root script starts, once, and a member's script that it does not",
      {
        ...node({ test: 'npm test --workspaces' }, { workspaces: ['*'] }),
        'a/package.json': json({ scripts: { test: 'mocha', lint: 'eslint .' } }),
      },
      ['a: npm run lint', 'npm run test'],
    ],
    [
      'the builds that a root script picks by name, once (clack)',
      {
        ...node({ build: 'pnpm --filter "@shop/*" run build' }),
        'pnpm-lock.yaml': '',
        'pnpm-workspace.yaml': 'packages: ["*"]',
        'ui/package.json': json({ name: '@shop/ui', scripts: { build: 'unbuild' } }),
        'demo/package.json': json({ name: 'demo', scripts: { build: 'vite build' } }),
      },
      ['pnpm run build', 'demo: pnpm run build'],
    ],
  ])('yah runs %s', (_, files, expected) => expect(commandsOf(files)).toEqual(expected));

  it.each([
    [
      'a linter that rewrites files (clack)',
      node({ lint: 'biome lint --write --unsafe', test: 'mocha' }),
      'npm run lint',
      '--write --unsafe',
    ],
    [
      'a test script that nothing starts',
      node({ test: 'mocha', 'test:e2e': 'playwright test' }),
      'npm run test:e2e',
      'no check starts',
    ],
    [
      'a build with CMake, beside a demo (cJSON)',
      { Makefile: 'test:\n\t./demo\n', ...ciWith(['cmake -B out']) },
      'cmake -B out',
      'confirmed',
    ],
    [
      'a script that needs a step before it',
      { ...node({ e2e: 'playwright test' }), ...ciWith(['npx playwright install', 'npm run e2e']) },
      'npm run e2e',
      'confirmed',
    ],
    [
      'a target that starts containers',
      { ...go, Makefile: 'test:\n\tdocker compose run tests\n' },
      'make test',
      'container',
    ],
  ])('yah names, and does not run, %s', (_, files, step, reason) => {
    expect(listOf(files).notRun).toEqual([{ step, reason: expect.stringContaining(reason) }]);
    expect(commandsOf(files)).not.toContain(step);
  });
});

describe('with confirmed commands', () => {
  const files = {
    ...node({ lint: 'eslint .', test: 'sh qa/run.sh', deps: 'knip' }),
    'qa/run.sh': 'mocha',
    ...ciWith(['npm test', 'npm run deps']),
  };

  it('the kinds run in their order and other names as written, while a kind that is left open is detected', () => {
    const commands = { smoke: 'b', test: 'c', 'lint:built': 'd', build: 'a', setup: 'x', deploy: 'x' };
    expect(commandsOf(files, commands)).toEqual(['npm run lint', 'a', 'b', 'c', 'd']);
  });

  it('a step of CI is named unless some command does all that it does', () => {
    expect(listOf(files, { test: 'mocha' }).notRun).toEqual([
      { step: 'npm run deps', reason: 'CI runs it, and `commands` does not' },
    ]);
    expect(
      listOf({ ...files, ...ciWith(['npm test -- --bail', 'A=1 npm test']) }, { test: 'npm test' }).notRun,
    ).toHaveLength(2);
  });

  it('the files that define them are known', () => {
    expect(listOf(files, { test: 'npm test' }).definedBy).toEqual(['.github/yah.yml', 'package.json', 'qa/run.sh']);
  });
});

import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { cachePath } from '../../companion/src/repo/cache.ts';
import { loadMap } from '../../companion/src/repo/map/load.ts';
import { describeRepo } from '../../companion/src/repo/map/report.ts';
import { json, repositoryOf, repoWith } from './rig.ts';

const mapOf = (files: Record<string, string>) => repositoryOf(files).map;
const python = process.platform === 'win32' ? 'python' : 'python3';
const wrapper = process.platform === 'win32' ? '.\\gradlew' : './gradlew';
const pom = (name: string, body = '') =>
  `<?xml version="1.0"?><project><groupId>shop</groupId><artifactId>${name}</artifactId>${body}</project>`;
const dependency = (name: string, group = 'shop') =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>${name}</artifactId></dependency></dependencies>`;

/** The stack, its files, each package's dependencies by path, and the projects' commands. */
const STACKS: [string, Record<string, string>, Record<string, string[]>, string[]][] = [
  [
    'pnpm',
    {
      'package.json': json({
        scripts: { lint: 'eslint .', format: 'prettier --write .', release: 'changeset publish' },
      }),
      'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n  - '!packages/old' # retired\n",
      'packages/core/package.json': json({ name: 'core' }),
      'packages/web/package.json': json({ name: 'web', devDependencies: { kernel: 'workspace:core@*', react: '19' } }),
      'packages/web/template/package.json': json({ name: 'template', scripts: { test: 'vitest' } }),
      'packages/old/package.json': json({ name: 'old' }),
      'test/fixtures/bad/package.json': '{',
    },
    { '.': [], 'packages/core': [], 'packages/web': ['packages/core'] },
    ['pnpm run lint'],
  ],
  [
    'yarn',
    {
      'package.json': json({
        workspaces: { packages: ['./libs/*/'] },
        scripts: { test: 'jest --watch', 'test:unit': 'jest', 'test:ui': 'vitest --ui' },
      }),
      'yarn.lock': '',
      'libs/a/package.json': json({ name: 'a' }),
      'libs/b/package.json': json({ name: 'b', dependencies: { c: 'file:../a' } }),
    },
    { '.': [], 'libs/a': [], 'libs/b': ['libs/a'] },
    ['yarn run test:unit', 'npm exec -c jest'],
  ],
  [
    'cargo',
    {
      'Cargo.toml':
        '[workspace]\nmembers = ["crates/*"]\n[workspace.dependencies]\ncore = { path = "crates/core" }\n[workspace.lints.clippy]\nall = "deny"\n',
      'crates/core/Cargo.toml': '[package]\nname = "core"\n[dependencies]\nserde = "1"\n',
      'crates/cli/Cargo.toml': `[package]\nname = "cli"\n[dependencies]\ncore.workspace = true\n[target.'cfg(unix)'.dev-dependencies]\nsys = { path = "../../sys" }\n`,
      'sys/Cargo.toml': '[package]\nname = "sys"\n',
    },
    { '.': [], 'crates/cli': ['crates/core', 'sys'], 'crates/core': [], sys: [] },
    ['cargo test --workspace'],
  ],
  [
    'pip, with tables after a hard one',
    {
      'pyproject.toml': `[project]\nname = "shop"\ndependencies = ["mypy"]\n[tool.coverage.report]\nexclude_lines = [\n  '^\\s*pass\\s*$', # [odd]\n  """a]b""",\n]\n[tool.mypy]\nfiles = ["src"]\n[tool.pytest.ini_options]\n`,
      'tests/test_a.py': '',
      'docs/requirements.txt': 'sphinx\n',
      'docs/conf.py': '',
    },
    { '.': [] },
    ['mypy', `${python} -m pytest`],
  ],
  [
    'unittest',
    { 'requirements.txt': 'flask\n', 'tests/test_a.py': '' },
    { '.': [] },
    [`${python} -m unittest discover -s tests`],
  ],
  [
    'uv',
    {
      'pyproject.toml': '[dependency-groups]\ndev = ["ruff"]\n[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.ruff]\n',
      'libs/a/pyproject.toml': '[project]\nname = "Shop_Core"\n',
      'libs/b/pyproject.toml': '[project]\nname = "b"\ndependencies = ["shop-core[all]>=1"]\n',
    },
    { '.': [], 'libs/a': [], 'libs/b': ['libs/a'] },
    ['uv run ruff check .'],
  ],
  [
    'go.work',
    {
      'go.work': 'go 1.22\nuse (\n\t./api // the server\n\t"./examples/lib"\n)\n',
      'api/go.mod': 'module shop.test/api\r\nrequire shop.test/lib v0.0.0\r\n',
      'api/cart/cart.go': '',
      'api/cart/testdata/x.go': '',
      'examples/lib/go.mod': 'module shop.test/lib\n',
    },
    { api: ['examples/lib'], 'api/cart': [], 'examples/lib': [] },
    ['go test ./...'],
  ],
  [
    'gradle',
    {
      gradlew: '',
      'settings.gradle.kts': `include(\n  ":app",\n  ":core:data-model",\n)\n// include(":old")\ninclude "cli"\nproject(":cli").projectDir = file("tools/cli")\n`,
      'app/build.gradle.kts': 'dependencies { implementation(projects.core.dataModel) /* project(":cli") */ }',
      'app/src/main/kotlin/App.kt': '',
      'core/data-model/build.gradle': '',
      'tools/cli/build.gradle': "dependencies { api project(path: ':app') }",
      'old/build.gradle': '',
      'buildSrc/settings.gradle': '',
    },
    { '.': [], app: ['core/data-model'], 'core/data-model': [], 'tools/cli': ['app'] },
    [`${wrapper} test`],
  ],
  [
    'maven',
    {
      'pom.xml': pom(
        'parent',
        `<modules><module>core</module><!-- <module>old</module> --><module>web</module></modules><dependencyManagement>${dependency('core')}</dependencyManagement>`,
      ),
      'core/pom.xml': pom('core', dependency('web', 'elsewhere')),
      'web/pom.xml': pom(
        'web',
        `<parent><groupId>shop</groupId><artifactId>parent</artifactId></parent>${dependency('core', '${project.groupId}')}`,
      ),
    },
    { '.': [], core: [], web: ['.', 'core'] },
    ['mvn -B test'],
  ],
  [
    '.NET',
    {
      'Shop.sln':
        'Project("{F}") = "Core", "src\\Core\\Core.csproj", "{1}"\r\nProject("{F}") = "Specs", "tests\\Specs\\Specs.fsproj", "{2}"\r\n',
      'src/Core/Core.csproj': '<Project />',
      'tests/Specs/Specs.fsproj':
        '<Project><ItemGroup><PackageReference Include="xunit"/><ProjectReference Include="..\\..\\src\\Core\\Core.csproj"/></ItemGroup></Project>',
    },
    { '.': [], 'src/Core': [], 'tests/Specs': ['src/Core'] },
    ['dotnet build Shop.sln', 'dotnet test Shop.sln'],
  ],
  [
    'deno',
    { 'deno.jsonc': '{ // tasks\n "tasks": { "test": { "command": "deno test -A" } }, "lint": {} }' },
    { '.': [] },
    ['deno lint', 'deno task test'],
  ],
  [
    'bundler',
    {
      Gemfile: 'gem "rspec"\ngem "cart", path: "gems/cart"\n',
      'spec/a_spec.rb': '',
      'gems/cart/cart.gemspec': 's.name = "cart"',
    },
    { '.': ['gems/cart'], 'gems/cart': [] },
    ['bundle exec rspec'],
  ],
  [
    'composer',
    { 'composer.json': json({ scripts: { lint: ['@cs'], cs: 'phpcs' } }), 'phpunit.xml.dist': '' },
    { '.': [] },
    ['vendor/bin/phpunit', 'composer run lint'],
  ],
  [
    'mix',
    {
      'apps/a/mix.exs': 'app: :a',
      'apps/b/mix.exs': 'app: :b, deps: [{:a, in_umbrella: true}]',
      'apps/b/test/b_test.exs': '',
    },
    { 'apps/a': [], 'apps/b': ['apps/a'] },
    ['mix compile', 'mix test'],
  ],
  [
    'pub',
    {
      'pubspec.yaml': 'name: app\ndependencies:\n  flutter: { sdk: flutter }\n  ui: { path: ui }\n',
      'test/a_test.dart': '',
      'ui/pubspec.yaml': 'name: ui\n',
    },
    { '.': ['ui'], ui: [] },
    ['flutter analyze', 'flutter test', 'dart analyze'],
  ],
];

describe('the map', () => {
  it.each(STACKS)('reads %s', (_, files, edges, commands) => {
    const map = mapOf(files);
    expect(map.problems).toEqual([]);
    expect(Object.fromEntries(map.packages.map(({ path, dependsOn }) => [path, dependsOn]))).toEqual(edges);
    expect(map.projects.flatMap((project) => project.commands.map(({ run }) => run))).toEqual(commands);
  });

  it('survives any damage to a manifest, and its edges lead to packages', () => {
    const damage = fc.tuple(
      fc.constantFrom(...STACKS),
      fc.nat(),
      fc.nat(),
      fc.oneof(fc.string(), fc.json()),
      fc.boolean(),
    );
    fc.assert(
      fc.property(damage, ([[, files], which, at, junk, replace]) => {
        const [path, text] = Object.entries(files)[which % Object.keys(files).length];
        const cut = at % (text.length + 1);
        const { packages } = mapOf({
          ...files,
          [path]: replace ? junk : text.slice(0, cut) + junk + text.slice(cut + 3),
        });
        expect(packages.map((each) => each.path)).toEqual(
          expect.arrayContaining(packages.flatMap((each) => each.dependsOn)),
        );
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it('reads manifests as Windows tools save them', async () => {
    const repo = await repoWith({
      'package.json': `\uFEFF${json({ name: 'café', scripts: { test: 'jest' } }).replaceAll('\n', '\r\n')}`,
      'api/requirements.txt': '\uFEFFpytest==8\r\n',
      'api/test_a.py': '',
    });
    const { projects, packages } = await loadMap(repo.checkout);
    expect(packages.map(({ name }) => name)).toEqual(['café', 'api']);
    expect(projects.flatMap(({ commands }) => commands.map(({ run }) => run))).toEqual([
      'npm run test',
      `${python} -m pytest`,
    ]);
  });
});

describe('yah map', () => {
  const workspace = { 'package.json': json({ workspaces: ['**'] }), 'core/package.json': json({ name: 'core' }) };

  it('follows the branch, a new package and an edit that keeps the size, and leaves git status clean', async () => {
    const repo = await repoWith(workspace);
    expect((await repo.yah(['map'])).stdout).toContain('shop, on work');
    await repo.git('switch', 'main');
    expect((await repo.yah(['map'])).stdout).toContain('shop, on main');
    expect(await repo.git('status', '--porcelain', '--ignored')).toBe('');
    const names = async () => (await loadMap(repo.checkout)).packages.map(({ name }) => name);
    repo.write({ 'web/package.json': json({ name: 'web' }) });
    expect(await names()).toEqual(['root', 'core', 'web']);
    repo.write({ 'web/package.json': json({ name: 'app' }) });
    expect(await names()).toEqual(['root', 'core', 'app']);
  });

  it('asks git nothing in a large repository until a manifest is edited or put into any folder', async () => {
    const data = Array.from({ length: 800 }, (_, index) => [`data/${'long-name-'.repeat(7)}${index}`, '']);
    const repo = await repoWith({ ...workspace, ...Object.fromEntries(data) });
    mkdirSync(join(repo.path, 'apps/web'), { recursive: true });
    // Files that were written just now are not trusted to keep their times.
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    onTestFinished(() => later.mockRestore());
    const names = async () => (await describeRepo(repo.checkout, { commands: {} })).packages.map(({ name }) => name);
    expect(await names()).toEqual(['root', 'core']);
    process.env.GIT_TRACE = join(repo.sandbox.root, 'trace');
    expect(await names()).toEqual(['root', 'core']);
    expect(existsSync(process.env.GIT_TRACE)).toBe(false);
    repo.write({ 'apps/web/package.json': json({ name: 'web' }) });
    expect(await names()).toEqual(['root', 'web', 'core']);
    repo.write({ 'apps/web/package.json': json({ name: 'app' }) });
    expect(await names()).toEqual(['root', 'app', 'core']);
  });

  it.each([0, 800])('notices an edit to a script that a check starts, among %i other files', async (count) => {
    const data = Array.from({ length: count }, (_, index) => [`data/${'long-name-'.repeat(7)}${index}`, '']);
    const scripts = { 'package.json': json({ scripts: { test: 'sh check.sh' } }), 'check.sh': 'mocha\n' };
    const repo = await repoWith({ ...scripts, ...Object.fromEntries(data) });
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    onTestFinished(() => later.mockRestore());
    const kinds = async () => (await describeRepo(repo.checkout, { commands: {} })).checks.map(({ kind }) => kind);
    expect(await kinds()).toEqual(['test']);
    writeFileSync(join(repo.path, 'check.sh'), 'npm publish\n');
    expect(await kinds()).toEqual([]);
  });

  it('lists the packages that others use before a crowd of fixtures', async () => {
    const demos = Array.from({ length: 20 }, (_, index) => [
      `a/${index}/package.json`,
      json({ dependencies: { core: '*' } }),
    ]);
    const repo = await repoWith({ ...workspace, ...Object.fromEntries(demos) });
    const { stdout } = await repo.yah(['map']);
    expect(stdout).toContain('packages core; used by 20\n');
    expect(stdout.split('\n').length).toBeLessThan(20);
  });

  it('gives one answer under concurrent use, with a damaged cache, and where no cache can be written', async () => {
    const repo = await repoWith({ 'go.mod': 'module shop\n', 'a/a.go': 'import "shop/b"', 'b/b.go': '' });
    const run = async () => (await repo.yah(['map'])).stdout;
    const [first, ...others] = await Promise.all([run(), run(), run()]);
    expect(first).toContain('a; uses b');
    expect(others).toEqual([first, first]);
    const folder = cachePath(repo.checkout, '');
    for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '{"key":');
    expect(await run()).toBe(first);
    await repo.git('worktree', 'add', '--detach', '../other');
    repo.write({ '.git/worktrees/other/yah': 'a file where the folder would be' });
    expect((await repo.yah(['map', '--cwd', '../other'])).stdout).toBe(first.replace('on work', 'on a detached HEAD'));
  });
});

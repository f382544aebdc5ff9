import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { shortened } from '../../../companion/src/repo/checks/check.ts';
import { readCi } from '../../../companion/src/repo/checks/ci/commands.ts';
import { entriesOf } from '../../../companion/src/repo/checks/ci/matrix.ts';
import { ciWith, json, repositoryOf } from '../rig.ts';

const project = {
  'package.json': json({ scripts: { test: 'rimraf coverage && mocha', ship: 'npm publish', wipe: 'rm -rf src' } }),
  'src/cart.js': '',
  'test/cart.test.js': '',
  'ci/do.sh': 'case $1 in\n  test) npm test ;;\n  prod) npm publish ;;\nesac\n',
  'ci/outer.sh': 'sh ci/do.sh "$1"\n',
  'ci/root.sh': 'sudo make test\n',
  'ci/tools.sh': '$as_root apt-get install -y jq\nnpm test\n',
};
const read = (files) => readCi(repositoryOf({ ...project, ...files }));
const linesOf = (files) =>
  read(files).commands.map(({ command, obstacle }) => (obstacle ? `${command} ✗ ${obstacle}` : command));
const matrix = (values) => ({ strategy: { matrix: values } });

describe('the commands of CI', () => {
  it.each([
    [
      'the lines of a step, less those that only print',
      ciWith(['node --version\necho go\nflake8 . && pytest -q']),
      ['flake8 .', 'pytest -q'],
    ],
    ['a continued line', ciWith(['go test \\\n  -race ./...']), ['go test -race ./...']],
    [
      'each task of a matrix',
      ciWith(['npm run ${{ matrix.task }}'], matrix({ node: [20, 22], task: ['a', 'b'] })),
      ['npm run a', 'npm run b'],
    ],
    [
      'the Linux entry of a matrix, and a step for Windows alone',
      ciWith(['npm test', { if: "runner.os == 'Windows'", run: 'check.bat' }], {
        'runs-on': '${{ matrix.os }}',
        ...matrix({ os: ['windows-latest', 'ubuntu-latest'] }),
      }),
      ['npm test', 'check.bat ✗ it runs on Windows'],
    ],
    [
      'variables of the workflow, the job and the step',
      ciWith(
        [{ run: 'cargo test ${{ env.FLAGS }}', env: { C: 'x y' } }],
        { env: { B: '${{ env.FLAGS }}' } },
        { env: { FLAGS: '--all', CI: true } },
      ),
      ["FLAGS=--all B=--all C='x y' cargo test --all"],
    ],
    [
      'a variable that the shell expands',
      ciWith([{ run: 'go test $FLAGS', env: { FLAGS: '-race' } }]),
      ['export FLAGS=-race && go test $FLAGS'],
    ],
    ['a variable that an earlier step sets', ciWith(['echo "TZ=UTC" >> $GITHUB_ENV', 'npm test']), ['TZ=UTC npm test']],
    [
      'a working directory',
      ciWith(['mocha'], { defaults: { run: { 'working-directory': './my web' } } }),
      ["cd 'my web' && mocha"],
    ],
    ['a folder that is made and entered', ciWith(['mkdir out\ncd out\nctest']), ['mkdir -p out && cd out && ctest']],
    [
      'a pipeline under bash',
      ciWith([{ run: 'mocha | tee log', shell: 'bash' }]),
      ["bash -eo pipefail -c 'mocha | tee log'"],
    ],
    [
      'a script that fails by itself',
      ciWith(['if grep -r TODO src; then exit 1; fi']),
      ['if grep -r TODO src; then exit 1; fi'],
    ],
    ['nothing whose failure is ignored', ciWith(['eslint . || true', { run: 'tsc', 'continue-on-error': true }]), []],
    [
      'nothing that runs only after a failure, or on the trunk',
      ciWith([
        { if: 'failure()', run: 'a' },
        { if: "github.ref == 'refs/heads/main'", run: 'b' },
      ]),
      [],
    ],
    [
      'a step whose condition only a run can answer',
      ciWith([{ if: "needs.changes.outputs.go == 'true'", run: 'go vet' }]),
      ['go vet'],
    ],
    [
      'nothing from a workflow for releases',
      ciWith(['npm test'], {}, { on: { push: { tags: ['v*'] }, release: null } }),
      [],
    ],
    [
      "the repository's own action and workflow, with their inputs",
      {
        ...ciWith([], { uses: './.github/workflows/shared.yml', with: { suite: 'fast' }, steps: undefined }),
        '.github/workflows/shared.yml': stringify({
          on: 'workflow_call',
          jobs: { a: { steps: [{ uses: './.github/actions/try', with: { name: '${{ inputs.suite }}' } }] } },
        }),
        '.github/actions/try/action.yml': stringify({
          inputs: { name: {}, flag: { default: '-x' } },
          runs: { using: 'composite', steps: [{ run: 'pytest ${{ inputs.flag }} ${{ inputs.name }}', shell: 'bash' }] },
        }),
      },
      ['pytest -x fast'],
    ],
    [
      'by name, what cannot be read off',
      {
        ...ciWith([{ uses: 'actions/setup-go@v5' }, { uses: 'golangci/golangci-lint-action@v8' }]),
        '.gitlab-ci.yml': '',
        '.github/workflows/b.yml': 'on: [',
      },
      [
        'golangci/golangci-lint-action ✗ it is an action',
        '.github/workflows/b.yml ✗ it cannot be read',
        ".gitlab-ci.yml ✗ yah reads only GitHub's workflows",
      ],
    ],
  ])('are %s', (_, files, expected) => expect(linesOf(files)).toEqual(expected));

  it('are not the lines that only fit the machine to each entry of a matrix', () => {
    const steps = [
      'nvm install ${{ matrix.node }}',
      'npm rm nyc\nnpm install mocha@2',
      'npm ls ||:',
      'npm ls | sort >> "$GITHUB_OUTPUT"',
      'npm test',
    ];
    const bash = { defaults: { run: { shell: 'bash' } } };
    expect(linesOf(ciWith(steps, matrix({ node: [8, 10, 12] }), bash))).toEqual(['npm test']);
  });

  it('are found in a job whose matrix a run computes, unless they use it', () => {
    const steps = ['rake test', 'tox -e ${{ matrix.env }}', 'check ${{ toJSON(needs) }}'];
    expect(linesOf(ciWith(steps, matrix('${{ fromJSON(needs.plan.outputs.all) }}')))).toEqual([
      'rake test',
      expect.stringContaining('knows matrix.env'),
      expect.stringContaining('knows needs'),
    ]);
  });

  it('have one line for all the entries of a matrix that would build the same folder again', () => {
    const steps = ['cmake -B out -DCC=${{ matrix.cc }}', 'ctest --test-dir out'];
    expect(linesOf(ciWith(steps, matrix({ cc: ['a', 'b', 'c', 'd'] })))).toEqual([
      'cmake -B out -DCC=a',
      'ctest --test-dir out',
      'cmake -B out -DCC=b ✗ it is one of the other entries of a matrix',
    ]);
  });

  it('are named by their program, however many variables come before it', () => {
    const [{ command }] = read(ciWith([{ run: 'pyright', env: { LONG: 'a b '.repeat(100) } }])).commands;
    expect(shortened(command)).toBe('… pyright');
  });

  it('are for the shell that the matrix names', () => {
    const job = { ...matrix({ shell: ['bash'] }), defaults: { run: { shell: '${{ matrix.shell }}' } } };
    expect(linesOf(ciWith(['npm test'], job))).toEqual(['npm test']);
  });

  it('are the same from a file that Windows saved', () => {
    const [[path, text]] = Object.entries(ciWith(['cd web\nmocha \\\n  --bail']));
    expect(linesOf({ [path]: text.replaceAll('\n', '\r\n') })).toEqual(['cd web && mocha --bail']);
  });

  it('are read from any damaged workflow without a crash', () => {
    const [[path, text]] = Object.entries(
      ciWith(
        [{ if: 'matrix.a', run: 'cd a && b ${{ matrix.a }} | c', env: { A: 1 } }],
        matrix({ a: [1], include: [{ b: 2 }] }),
      ),
    );
    const damage = fc.tuple(fc.nat(text.length), fc.oneof(fc.string(), fc.json()));
    fc.assert(
      fc.property(damage, ([at, junk]) =>
        read({ [path]: text.slice(0, at) + junk + text.slice(at + 3) }).commands.every(
          ({ command }) => command.length > 0,
        ),
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('a step is never run', () => {
  it.each([
    ['npm publish', 'publishes'],
    ['npm run ship', 'publishes'],
    ['c8 --all npm run ship', 'publishes'],
    ['git ls-files | xargs rm', 'deletes'],
    ['jq . a.json | fetch-all', 'cannot tell'],
    ['rm -rf src', 'deletes'],
    ['npm run wipe', 'deletes'],
    ['find . -name "*.js" -delete', 'deletes'],
    ['rm -rf node_modules\nnpm test', 'deletes'],
    ['sudo make test', 'sudo'],
    ['sudo apt-get install -y jq && npm test', 'sudo'],
    ['sh ci/root.sh', 'sudo'],
    ['sh ci/do.sh prod', 'with some arguments ci/do.sh runs `npm publish`'],
    ['sh ci/outer.sh prod', 'with some arguments ci/do.sh runs `npm publish`'],
    ['sh ci/tools.sh', 'changes the machine'],
    ["sed -i 's/it(/it.skip(/' test/cart.test.js", 'rewrites'],
    ['mocha > src/cart.js', 'rewrites'],
    ['cargo fmt --all', 'rewrites'],
    ['git clean -fdx', 'rewrites'],
    ['bash <(curl -s https://example.invalid/upload)', 'reaches a server'],
    ['docker compose up --exit-code-from tests', 'reaches a server'],
    ['npx prisma migrate reset', 'database'],
    ['git diff --exit-code', 'uncommitted'],
    ['mocha --token ${{ secrets.TOKEN }}', 'secret'],
    [{ run: 'npm test', env: { KEY: '${{ secrets.KEY }}' } }, 'secret'],
    [{ run: 'npm test', env: { GH_TOKEN: '${{ github.token }}' } }, 'secret'],
    ['commitlint --from ${{ github.event.pull_request.base.sha }}', 'knows github.event'],
    [{ run: 'Invoke-Pester', shell: 'pwsh' }, 'pwsh'],
  ])('if it is %j', (step, reason) => {
    const { commands } = read(ciWith([step]));
    expect(commands.length).toBeGreaterThan(0);
    for (const { obstacle } of commands) expect(obstacle).toContain(reason);
  });

  it.each([
    [{ env: { KEY: '${{ secrets.KEY }}' } }, 'secret'],
    [{ environment: 'production' }, 'deploys'],
    [{ services: { db: { image: 'postgres' } } }, 'service'],
  ])('if its job has %j', (job, reason) =>
    expect(linesOf(ciWith(['npm test'], job))).toEqual([expect.stringContaining(reason)]),
  );

  it("but one is that clears its own output, or ignores the workflow's secret", () => {
    expect(linesOf(ciWith(['npm test'], {}, { env: { CODECOV_TOKEN: '${{ secrets.CODECOV }}' } }))).toEqual([
      'npm test',
    ]);
  });
});

describe('setup', () => {
  const setupOf = (steps) => read(ciWith([...steps, 'npm test'])).setup?.command;

  it("is what installs the project's dependencies, and nothing that changes the machine", () => {
    const steps = [
      'npm i -g pnpm',
      'go install example.invalid/tool@v1',
      'npm ci',
      { run: 'yarn --immutable', 'working-directory': 'web' },
    ];
    expect(setupOf(steps)).toBe('npm ci && (cd web && yarn --immutable)');
  });

  it("gives pip an environment of the project's own", () => {
    expect(setupOf(['if [ -f dev.txt ]; then python -m pip install -r dev.txt; fi'])).toMatch(
      /^python3 -m venv \.venv && .*activate && if .* pip install -r dev.txt; fi$/,
    );
  });
});

it("expands a matrix by GitHub's rules", () => {
  const include = [{ os: 'a', fast: true }, { os: 'c' }];
  expect(entriesOf({ os: ['a', 'b'], v: [1, 2], exclude: [{ os: 'b', v: 1 }], include })).toEqual([
    { os: 'a', v: 1, fast: true },
    { os: 'a', v: 2, fast: true },
    { os: 'b', v: 2 },
    { os: 'c' },
  ]);
  expect(entriesOf({ include })).toEqual(include);
});

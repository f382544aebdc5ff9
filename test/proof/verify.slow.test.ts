import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { ciWith, json, repoWith } from '../repo/rig.ts';

const CHECK = `if (require('./src/total.js') !== 3) { console.log('FAIL total is wrong'); process.exit(1); }\n`;
const shop = (scripts: object = { test: 'node check.js' }) => ({
  'package.json': json({ name: 'shop', scripts }),
  'check.js': CHECK,
  'src/total.js': 'module.exports = 3;\n',
  'README.md': '# Shop\n',
});
const SOUND = { 'src/total.js': 'module.exports = 1 + 2;\n' };
const BROKEN = { 'src/total.js': 'module.exports = 4;\n' };
const policy = 'commands: { test: node check.js }';

describe('yah verify', () => {
  it('passes sound code and fails broken code, with the evidence', async () => {
    const repo = await repoWith(shop());
    await repo.commit(SOUND);
    expect(await repo.yah(['verify'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^PASS {2}1 check: test /),
      stderr: '[1/1] test: npm run test',
    });
    repo.write(BROKEN);
    expect(await repo.yah(['verify'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('FAIL total is wrong'),
    });
    expect(await repo.git('status', '--porcelain', '--ignored')).toBe(' M src/total.js');
  });

  it('exits non-zero, with the cause, for an unknown base, a mistyped tier and a repository without checks', async () => {
    const repo = await repoWith(shop({ test: 'echo "Error: no test specified" && exit 1' }));
    await repo.commit(BROKEN);
    expect(await repo.yah(['verify', '--base', 'mian'])).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining('"mian"'),
    });
    expect(await repo.yah(['verify', '--tier', 'critcal'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('critcal'),
    });
    expect(await repo.yah(['verify'])).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('no checks') });
  });
});

describe('no false pass', () => {
  it('sees a broken commit on a detached HEAD, with only the remote copy of the base', async () => {
    const repo = await repoWith(shop());
    await repo.commit(BROKEN);
    await repo.git('switch', '--detach');
    await repo.git('update-ref', 'refs/remotes/origin/main', 'main');
    await repo.git('branch', '-D', 'main');
    expect(await repo.verify({ base: 'main', policy })).toMatchObject({ kind: 'failed', check: { name: 'test' } });
  });

  it('checks everything when nothing differs from the base, or there is no trunk', async () => {
    const repo = await repoWith({ ...shop(), ...BROKEN });
    expect((await repo.verify({ policy })).kind).toBe('failed');
    await repo.git('branch', '-D', 'main');
    repo.write({ 'README.md': '# Store\n' });
    expect((await repo.verify({ policy })).kind).toBe('failed');
  });

  it('cannot run when the tool is missing', async () => {
    const repo = await repoWith({ 'go.mod': 'module example.test/shop\n', 'main.go': 'package main\n' });
    repo.write({ 'main.go': 'package main\nbroken\n' });
    const result = await repo.verify({ env: { PATH: repo.sandbox.bin } });
    expect(result).toMatchObject({ kind: 'cannot-run', cause: expect.stringContaining('not on PATH') });
  });

  it('names a manifest that is saved as UTF-16, and minds no stray byte in one', async () => {
    const files = { 'shop.py': '', 'test_shop.py': '', 'setup.cfg': Buffer.from('# Zoë', 'latin1') };
    const repo = await repoWith({ ...files, 'requirements.txt': Buffer.from('\uFEFFpytest==9\r\n', 'utf16le') });
    repo.write({ 'shop.py': 'total = 1\n' });
    const cause = expect.stringContaining('requirements.txt cannot be read (it is not saved as UTF-8)');
    expect(await repo.verify()).toMatchObject({ kind: 'cannot-run', cause });
    repo.write({ 'requirements.txt': 'pytest==9\r\n' });
    expect(await repo.impact()).toMatchObject({
      problems: [],
      checks: [{ command: expect.stringContaining('pytest') }],
    });
  });

  it.skipIf(process.platform === 'win32')("has Python import this tree's code, and not an installed copy", async () => {
    const repo = await repoWith({
      'app/pyproject.toml': '[project]\nname = "app"\ndependencies = ["core", "pytest"]',
      'app/src/app/__init__.py': '',
      'app/tests/test_app.py': '',
      'core/pyproject.toml': '[project]\nname = "core"',
      'core/core/__init__.py': '',
    });
    writeFileSync(join(repo.sandbox.bin, 'python3'), '#!/bin/sh\necho "$PYTHONPATH"; exit 1', { mode: 0o755 });
    expect(
      await repo.verify({ env: { PYTHONPATH: 'mine' }, policy: 'commands: { setup: pip install ./app }' }),
    ).toMatchObject({
      evidence: expect.stringContaining(`${repo.path}/app/src:${repo.path}/core:mine`),
    });
  });

  it('cannot run when a package manager has no network', async () => {
    const say = "console.error('error: Failed to download `idna`\\n  cause: dns error'); process.exit(2);";
    const repo = await repoWith({ ...shop(), 'check.js': say });
    expect(await repo.verify()).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining('could not download'),
    });
  });

  it('says that nothing applies to documentation', async () => {
    const repo = await repoWith({ ...shop(), ...BROKEN });
    await repo.commit({ 'README.md': '# Store\n', 'docs/use.md': 'Use it.\n' });
    expect(await repo.verify()).toMatchObject({ kind: 'nothing-applies', tier: 'docs' });
  });

  it.each([
    ['removes the script', { 'package.json': json({ name: 'shop' }) }],
    ['empties the script', shop({ test: '' })],
    ['replaces it with an echo', shop({ test: 'echo fine' })],
    ['ignores its failure', shop({ test: 'node check.js || true' })],
    ['hands it to an empty script', shop({ test: 'npm run other', other: 'exit 0' })],
    ['keeps only a linter', shop({ lint: 'node --check check.js' })],
  ])('fails a branch that %s', async (_, files) => {
    const repo = await repoWith(shop());
    repo.write({ ...files, ...BROKEN });
    expect(await repo.verify()).toMatchObject({
      kind: 'failed',
      evidence: expect.stringContaining('main has `npm run test`'),
    });
  });

  it('fails a branch that empties the file that its check runs', async () => {
    const repo = await repoWith(shop());
    repo.write({ ...BROKEN, 'check.js': '// later\n' });
    expect(await repo.verify()).toMatchObject({
      kind: 'failed',
      evidence: expect.stringContaining('main has `npm run test`'),
    });
  });

  it('does not take a runner that ran nothing for a pass', async () => {
    const repo = await repoWith(shop());
    const options = { policy: 'commands: { test: node --test, lint: node --check check.js }' };
    expect((await repo.verify(options)).kind).toBe('no-checks');
    repo.write({ 'total.test.js': CHECK, ...BROKEN });
    process.env.NODE_TEST_CONTEXT = 'child-v8';
    expect((await repo.verify(options)).kind).toBe('failed');
  });

  it('fails a branch that deletes the manifest, or every test', async () => {
    const repo = await repoWith({ ...shop({ test: 'node --test' }), 'test/total.test.js': CHECK });
    await repo.git('rm', 'test/total.test.js');
    expect(await repo.verify()).toMatchObject({ kind: 'failed', evidence: expect.stringContaining('has test files') });
    await repo.git('reset', '--hard');
    await repo.git('rm', 'package.json');
    expect(await repo.verify()).toMatchObject({ kind: 'failed', check: { name: 'checks-kept' } });
  });

  it("fails a branch that hollows the policy's command, or covers a script with an empty one", async () => {
    const hollow = 'commands: { test: "true" }';
    for (const before of [policy, 'judge: optional']) {
      const repo = await repoWith({ ...shop(), '.github/yah.yml': before });
      repo.write({ ...BROKEN, '.github/yah.yml': hollow });
      expect(await repo.verify({ policy: hollow })).toMatchObject({ kind: 'failed', check: { name: 'checks-kept' } });
    }
  });

  it('lets a branch change a check for another real one, or drop one that the base has retired', async () => {
    const repo = await repoWith(shop({ test: 'node check.js', lint: 'node --check check.js' }));
    repo.write(shop({ 'test:ci': 'node ./check.js' }));
    expect(await repo.verify({ policy: 'commands: { lint: off }' })).toMatchObject({
      kind: 'passed',
      checks: [{ command: 'npm run test:ci' }],
    });
  });

  it('lets a branch confirm one command that starts the checks of several kinds', async () => {
    const repo = await repoWith(shop({ lint: 'node --check check.js', test: 'npm run lint && node check.js' }));
    const confirmed = 'commands: { test: npm test }';
    repo.write({ '.github/yah.yml': confirmed });
    expect(await repo.verify({ policy: confirmed })).toMatchObject({ kind: 'passed', checks: [{ name: 'test' }] });
  });

  it('fails a branch whose only new check cannot fail', async () => {
    const repo = await repoWith(shop({}));
    repo.write({ ...shop({ test: 'exit 0' }), ...BROKEN });
    expect(await repo.verify()).toMatchObject({ kind: 'failed', evidence: expect.stringContaining('cannot fail') });
  });

  it.each([
    ["a Makefile's tests with a stack's own", { ...shop({}), Makefile: 'test:\n\tnode check.js\n' }],
    ['a formatter with a linter', shop({ 'format:check': 'node --check check.js' })],
  ])('lets a branch replace %s', async (_, files) => {
    const repo = await repoWith(files);
    repo.write(shop({ lint: 'node --check check.js', test: 'node check.js' }));
    expect(await repo.verify({ only: ['test'] })).toMatchObject({ kind: 'passed' });
  });

  it('lets a branch move from Maven to Gradle', async () => {
    const repo = await repoWith({ 'pom.xml': '<project/>', 'src/main/java/A.java': '' });
    await repo.git('mv', 'pom.xml', 'build.gradle');
    expect(await repo.verify({ env: { PATH: '' } })).toMatchObject({ checks: [{ command: 'gradle test' }] });
  });

  it('fails on a manifest that the branch broke, naming the line', async () => {
    const repo = await repoWith(shop());
    repo.write({ 'package.json': '{\n"name": shop\n}' });
    expect(await repo.verify()).toMatchObject({
      kind: 'failed',
      evidence: expect.stringMatching(/package.json.*line 2/),
    });
  });

  it('does not pass a tree that a check rewrote', async () => {
    const repo = await repoWith({
      ...shop(),
      'fix.js': `require('fs').writeFileSync('src/total.js', 'module.exports = 3;');`,
    });
    await repo.commit(BROKEN);
    const result = await repo.verify({ policy: 'commands: { lint: node fix.js, test: node check.js }' });
    expect(result).toMatchObject({ kind: 'failed', evidence: expect.stringContaining('src/total.js') });
  });
});

describe('what runs', () => {
  const mark = (name: string) => `node -e "require('fs').appendFileSync('${name}', process.env.RAIL ?? 'x')"`;

  it("runs the policy's checks with the given environment, but not setup or deploy", async () => {
    const repo = await repoWith({ ...shop(), 'run.log': '' });
    repo.write(SOUND);
    const commands = {
      setup: mark('setup.out'),
      deploy: mark('deploy.out'),
      test: mark('test.out'),
      smoke: `${mark('smoke.out')} && echo again>> run.log`,
    };
    const result = await repo.verify({ policy: json({ commands }), env: { RAIL: 'on' } });
    expect(result).toMatchObject({ kind: 'passed', checks: [{ name: 'test' }, { name: 'smoke' }] });
    expect(repo.read('test.out')).toBe('on');
    expect(await repo.git('ls-files', '--others')).toBe('smoke.out\ntest.out');
    expect((await repo.verify({ policy: json({ commands }) })).kind, 'with its own reports rewritten').toBe('passed');
  });

  it('never runs a script that would publish', async () => {
    const repo = await repoWith(shop({ test: mark('test.out'), posttest: 'npm run ship', ship: 'npm publish' }));
    repo.write(SOUND);
    expect(await repo.verify()).toMatchObject({ kind: 'cannot-run', cause: expect.stringContaining('npm publish') });
    expect(existsSync(join(repo.path, 'test.out'))).toBe(false);
  });

  it.each([
    ['a shell file', { test: 'sh ci.sh' }, { 'ci.sh': 'node check.js\r\nnpm publish\r\n' }, ''],
    ['a program', { test: 'node ci.js' }, { 'ci.js': "if (false) spawnSync('npm', ['publish']);" }, ''],
    [
      'a Makefile',
      { test: 'make all' },
      { Makefile: 'all: ship\r\nship:\r\n\techo \\\r\n\tok\r\n\t-npm publish\r\n' },
      '',
    ],
    ['a script named for it', { test: 'npm run publish:site', 'publish:site': 'node check.js' }, {}, ''],
    ["the policy's command", { all: 'node check.js', postall: 'npm publish' }, {}, 'commands: { test: npm run all }'],
  ])('sees a publishing step behind %s', async (_, scripts, files, policy) => {
    const repo = await repoWith({ ...shop(scripts), ...files });
    // With no program on PATH, nothing can run even if this breaks.
    expect(await repo.verify({ policy, env: { PATH: '' } })).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining('never publishes'),
    });
  });

  it('reuses a pass only on the same tree, committed or not, and never when told to run again', async () => {
    const repo = await repoWith({ ...shop(), '.gitignore': '*.out\n' });
    const options = { policy: json({ commands: { test: mark('runs.out') } }) };
    repo.write({ ...SOUND, 'src/naïve name.js': '1;\n' });
    rmSync(join(repo.path, 'check.js'));
    const first = await repo.verify(options);
    await repo.git('add', '--all');
    await repo.git('commit', '--message', 'Work');
    expect(first.tree).toBe(await repo.git('rev-parse', 'HEAD^{tree}'));
    expect(await repo.verify(options)).toMatchObject({ kind: 'passed', tree: first.tree, checks: [{ reused: true }] });
    expect(repo.read('runs.out')).toBe('x');
    await repo.verify({ ...options, rerun: true });
    repo.write(BROKEN);
    await repo.verify(options);
    expect(repo.read('runs.out')).toBe('xxx');
  });

  it('does not reuse a pass after an edit inside a submodule', async () => {
    const repo = await repoWith(shop());
    const library = await repo.sandbox.repo({ 'value.js': 'process.exit(0);\n' }, 'library');
    await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.path, 'library');
    await repo.git('commit', '--message', 'Add the library');
    const options = { policy: json({ commands: { test: 'node library/value.js --run' } }) };
    expect((await repo.verify(options)).kind).toBe('passed');
    repo.write({ 'library/value.js': 'process.exit(1);\n' });
    expect((await repo.verify(options)).kind).toBe('failed');
  });

  it('sets no variable that CI would not', async () => {
    const print = "console.log('FAIL', JSON.stringify(process.env)); process.exit(1);";
    const repo = await repoWith({ ...shop(), 'check.js': print });
    const before = Object.keys(process.env);
    process.env.NO_COLOR = '1';
    const { evidence } = await repo.verify({ policy, verbose: true });
    const added = Object.entries(JSON.parse(evidence.split('FAIL')[1])).filter(
      ([name]) => ![...before, 'PWD', 'SHLVL', '_'].includes(name),
    );
    expect(added).toEqual([['CI', 'true']]);
  });

  it.each([{ test: 'node --test --watch' }, { 'test:coverage': 'node --test' }])(
    'runs the tests of %j',
    async (scripts) => {
      const repo = await repoWith({ ...shop({ lint: 'node --check check.js', ...scripts }), 'total.test.js': CHECK });
      repo.write(BROKEN);
      expect(await repo.verify()).toMatchObject({
        kind: 'failed',
        evidence: expect.stringContaining('total is wrong'),
      });
    },
  );

  it('names with a pass the steps of CI that it did not run, and the checks that it left out', async () => {
    const repo = await repoWith({ ...shop(), ...ciWith(['npm test', 'nosuchlint .', 'sudo make e2e']) });
    repo.write(SOUND);
    const { exitCode, stdout } = await repo.yah(['verify']);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(
        /^PASS.*\nnot run +nosuchlint \. +\(it needs a program.*\n +sudo make e2e +\(it uses sudo\)$/,
      ),
    ]);
    await repo.git('checkout', '.');
    repo.write({ 'README.md': '# Store\n' });
    expect((await repo.yah(['verify'])).stdout).toMatch(/nothing applies.*\nnarrowed .*npm run test/);
  });

  it("turns to the stack's own tests when the program that CI runs them with is missing", async () => {
    const repo = await repoWith({ 'go.mod': 'module shop\n', 'a.go': '', ...ciWith(['tox']) });
    expect(await repo.verify({ env: { PATH: '' } })).toMatchObject({
      kind: 'cannot-run',
      checks: [{ command: 'go test ./...' }],
      notRun: [{ step: 'tox' }],
    });
  });

  it('speaks of commands.setup where packages are needed and no lockfile says how to install them', async () => {
    const repo = await repoWith({
      'package.json': json({ scripts: { test: 'mocha' }, devDependencies: { mocha: '11' } }),
    });
    expect(await repo.verify()).toMatchObject({ kind: 'cannot-run', cause: expect.stringContaining('commands.setup') });
  });

  it('cannot run a check that outlasts its time', async () => {
    const repo = await repoWith({ ...shop(), 'check.js': 'setInterval(() => {}, 1000);' });
    expect(await repo.verify({ policy, timeoutSeconds: 0.2 })).toMatchObject({
      kind: 'cannot-run',
      cause: expect.stringContaining('timed out'),
    });
  });

  it("ends a check's whole process tree when aborted", async () => {
    const repo = await repoWith({
      ...shop(),
      'check.js': `require('child_process').spawn(process.execPath, ['server.js']);`,
      'server.js': `const s = require('http').createServer((_, r) => r.end()).listen(0, '127.0.0.1', () => require('fs').writeFileSync('port', '' + s.address().port));`,
    });
    const stop = new AbortController();
    const running = repo.verify({ policy, signal: stop.signal });
    const reach = () => fetch(`http://127.0.0.1:${repo.read('port').match(/\d+/)[0]}`);
    await vi.waitFor(reach, { timeout: 120_000 });
    stop.abort();
    await expect(running).rejects.toThrow(/abort/);
    await expect(reach()).rejects.toThrow('fetch failed');
  });
});

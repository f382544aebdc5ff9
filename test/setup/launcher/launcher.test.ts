import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeArguments } from '../../../companion/src/setup/launcher/launch.ts';
import { modelForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { AWKWARD_HOME } from '../machine/machine.ts';
import { AWKWARD_TASK, projectsForTest } from './projects.ts';

test.each([
  [[], ['/yah:auto']],
  [['here'], ['/yah:auto here']],
  [['document', 'the', '--force', 'flag'], ['/yah:auto document the --force flag']],
  [['--force is undocumented'], ['/yah:auto --force is undocumented']],
  [['- fix the list'], ['/yah:auto - fix the list']],
  [
    ['--resume', 'abc'],
    ['--resume', 'abc'],
  ],
  [['-c'], ['-c']],
  [
    ['--add-dir', 'a', 'b', '--', 'fix', '-v'],
    ['/yah:auto fix -v', '--add-dir', 'a', 'b'],
  ],
  [
    ['--model=opus', '--'],
    ['/yah:auto', '--model=opus'],
  ],
  [['--', '--force', 'breaks'], ['/yah:auto --force breaks']],
])('%j starts claude with %j', (words, expected) => {
  expect(claudeArguments(words)).toEqual(expected);
});

test('yah alone lists the projects, and a name or a path starts claude there', async () => {
  const { home, shop, recordLaunches } = await projectsForTest();
  const started = recordLaunches();
  expect((await home.yah([])).stdout).toMatch(/^shop +main/);
  expect(JSON.parse((await home.yah(['--json'])).stdout).projects).toMatchObject([{ name: 'shop', path: shop.path }]);

  for (const [words, args] of [
    [
      ['shop', '--version', '--help'],
      ['--version', '--help'],
    ],
    [['shop', '--', '--force'], ['/yah:auto --force']],
    [['open', 'shop', AWKWARD_TASK], [`/yah:auto ${AWKWARD_TASK}`]],
    [['--cwd', shop.path, '.', 'here'], ['/yah:auto here']],
  ]) {
    expect([(await home.yah(words)).exitCode, started()]).toEqual([7, { args, cwd: shop.path }]);
  }
});

test('a slip gets a suggestion and no launch, and a run cannot launch or set up', async () => {
  const { shop, recordLaunches } = await projectsForTest();
  const started = recordLaunches();
  for (const [words, message] of [
    [['wher'], 'Did you mean where?'],
    [['shpo', 'add', 'it'], 'Did you mean shop?'],
    [['add', 'Apple', 'Pay'], 'Open a new project by its path'],
    [['./STATE.md'], 'is not a folder'],
    [['open', 'nothing'], 'There is no project'],
  ]) {
    const { exitCode, stderr } = await shop.yah(words);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  for (const words of [['shop'], ['setup', '--auto-merge', '--yes']]) {
    expect((await shop.yah(words, { env: { YAH_RUN: '1' } })).stderr).toContain("A run's session may not");
  }
  expect(started).toThrow(/ENOENT/);
});

test('the repository that you are in opens by its name, and a project that has moved says so', async () => {
  const { sandbox, recordLaunches } = await projectsForTest();
  const started = recordLaunches();
  const unseen = await sandbox.repo(undefined, 'till');
  await unseen.yah(['till', 'add', 'refunds']);
  expect(started()).toEqual({ args: ['/yah:auto add refunds'], cwd: unseen.path });

  sandbox.data.write({ 'config.json': JSON.stringify({ projects: { shop: { path: '~/gone' } } }) });
  expect((await unseen.yah(['shop'])).stderr).toContain('"shop" is at ~/gone, where there is no git repository');
});

test("a task's text reaches the model through the real claude as it was typed, and none of it runs", async () => {
  const { sandbox, home, shop } = await projectsForTest();
  const model = await modelForTest(sandbox, { steps: [{ text: 'Done.' }] });
  const task = `${AWKWARD_TASK} and yah's $0 !\`yah guide fix\` !\`touch x\``;
  const { exitCode, all } = await home.yah(['shop', '-p', '--plugin-dir', projectPath('plugin'), '--', task]);
  expect(exitCode, all).toBe(0);
  const sent = JSON.stringify(model.requests.find(({ kind }) => kind === 'turn').body.messages);
  expect(sent).toContain(JSON.stringify(`<command-args>${task}</command-args>`).slice(1, -1));
  expect(sent).toContain('yah auto');
  expect(sent).not.toContain(readFileSync(projectPath('plugin/guides/fix.md'), 'utf8').split('\n')[0]);
  expect(existsSync(join(shop.path, 'x'))).toBe(false);
});

test("bash's function passes text and the exit code on, and leaves the shell in the project", async () => {
  const { home, shop, setup, recordLaunches } = await projectsForTest({ homeName: AWKWARD_HOME });
  const started = recordLaunches();
  home.write({ rc: await setup('--launcher', 'bash') });
  const script = '. ./rc; set -u; yah shop "$1"; echo "$? $PWD"; cd /; yah --version >/dev/null; pwd';
  expect((await home.run('bash', ['-c', script, 'bash', AWKWARD_TASK])).all).toBe(`7 ${shop.path}\n/`);
  expect(started()).toEqual({ args: [`/yah:auto ${AWKWARD_TASK}`], cwd: shop.path });
});

test('plugin/bin/yah works through a chain of links, and through a linked folder', async () => {
  const sandbox = sandboxForTest({ homeName: AWKWARD_HOME });
  const inHome = (path) => join(sandbox.home, path);
  mkdirSync(inHome('local'));
  symlinkSync(projectPath('plugin/bin'), inHome('folder'));
  symlinkSync(projectPath('plugin/bin/yah'), inHome('absolute'));
  symlinkSync('../absolute', inHome('local/yah'));
  for (const path of ['folder/yah', 'local/yah']) {
    expect((await sandbox.run(inHome(path), ['--version'])).all).toMatch(/^\d+\.\d+\.\d+$/);
  }
});

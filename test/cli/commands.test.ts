import { expect, test } from 'vitest';
import { COMMAND_NAMES } from '../../companion/src/cli/catalogue.ts';
import { suggest } from '../../companion/src/setup/launcher/suggest.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { projectsForTest } from '../setup/launcher/projects.ts';
import { everyCommand, exampleOf, helpOf, root } from './definitions.ts';

const suggested = async (...words: string[]) => (await suggest(root, words, async () => [])).map(({ word }) => word);
const flagsOf = (command) => command.createHelp().visibleOptions(command);

test.each(everyCommand)(
  '$name has help with an example, takes --cwd, and completes',
  async ({ name, path, command }) => {
    const flags = flagsOf(command).map(({ long }) => long);
    expect([command.description(), exampleOf(command)]).toEqual([
      expect.stringMatching(/\w/),
      expect.stringContaining(name),
    ]);
    expect(flags).toContain('--cwd');
    expect(flagsOf(command).filter(({ description }) => !description)).toEqual([]);
    // No help is coloured even in a terminal, so none is in a pipe or under NO_COLOR.
    expect(helpOf(command, { colours: true })).not.toContain('\x1b');

    const known = [command, ...command.commands].flatMap((each) => each.options.map(({ long }) => long));
    const shown =
      exampleOf(command)
        .replace(/'[^']*'/g, '')
        .match(/(?<= )--[a-z-]+/g) ?? [];
    expect(shown.filter((flag) => !known.includes(flag))).toEqual([]);

    expect(await suggested(...path, '--')).toEqual(flags);
    if (path.length > 0) expect(await suggested(...path)).toContain(path.at(-1));
  },
);

test.each([
  [
    ['setup', '--tier', 'max'],
    ['max5', 'max20'],
  ],
  [['setup', '--tier=p'], ['--tier=pro']],
  [['setup', '--tier', '=', 'p'], ['pro']],
  [
    ['setup', '--tier', '='],
    ['pro', 'max5', 'max20', 'api'],
  ],
  [['setup', '--install-rules', '--dry'], ['--dry-run']],
  [
    ['--cwd', 'plan', 'plan', 'cl'],
    ['claim', 'close'],
  ],
  [
    ['plan', 'set', 'P1', 'b'],
    ['branch', 'base'],
  ],
  [['help', 'wher'], ['where']],
  [['where', '--cwd', ''], []],
  [['run', '--watch'], ['--watch']],
])('after %j comes %j', async (words, expected) => {
  expect((await suggested(...words)).sort()).toEqual(expected.toSorted());
});

test('bash completes commands, projects, phases and guides through the installed function', async () => {
  const { home, shop, setup } = await projectsForTest();
  await setup('--install-launcher', '.bashrc');
  const script = `. "$1"; complete -p yah
    for line in 'yah sh' 'yah doc' 'yah plan close P' 'yah guide critiq'; do
      COMP_WORDS=($line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _yah; echo "\${COMPREPLY[*]}"
    done`;
  const { all } = await shop.run('bash', ['-c', script, 'bash', `${home.path}/.bashrc`]);
  expect(all.split('\n')).toEqual(['complete -o default -F _yah yah', 'shop', 'doctor', 'P1 P2', 'critique']);
});

// These start an agent or wait for one, and what they print is tested with them.
const STARTS_AN_AGENT = ['yah open', 'yah run', 'yah judge', 'yah gpt'];

test('each command, run from elsewhere with --cwd, prints no escape code into a pipe', async () => {
  const { home, shop, recordLaunches } = await projectsForTest();
  recordLaunches();
  const commands = everyCommand.filter(({ name, path }) => path.length <= 1 && !STARTS_AN_AGENT.includes(name));
  for (const { name, path, command } of commands) {
    const first = command.commands.length > 0 && path.length > 0 ? [command.commands[0].name()] : [];
    const { all } = await home.yah([...path, ...first, '--cwd', shop.path]);
    expect(all, name).toMatch(/\w/);
    expect(all, name).not.toContain('\x1b');
    expect(all, name).not.toMatch(/not (in )?a git repository|unknown option/);
  }
});

test('the catalogue lists exactly the commands that exist', () => {
  expect(COMMAND_NAMES.toSorted()).toEqual(root.commands.map((command) => command.name()));
});

test('a typing mistake is named, with a command that works', async () => {
  const { shop } = await projectsForTest();
  const mistakes = [
    [['status'], 1, /^yah: unknown command 'status'\n.*yah where/],
    [['adopt', 'plan.md'], 1, /Did you mean yah plan adopt <file>/],
    [['help', 'wher'], 1, /Did you mean where/],
    [['wrap', '--don'], 1, /Did you mean --done\?\)\nFor example: yah wrap --message/],
    [['plan', 'set', 'P1'], 1, /missing required argument 'field'\nFor example: yah plan set P2 pr 12/],
    [['map', '--cwd', 'STATE.md'], 1, /^yah: .*no such folder/],
    [['run', '--follow', '--stop'], 5, /cannot be used with/],
    [['run', 'P9', '--detach'], 5, /^yah: .*no phase P9/],
  ];
  for (const [args, exit, message] of mistakes) {
    const { exitCode, stdout, stderr } = await shop.yah(args);
    expect([exitCode, stdout, stderr]).toEqual([exit, '', expect.stringMatching(message)]);
  }
});

test('a folder that was removed under the shell is named as the cause', async () => {
  const sandbox = sandboxForTest();
  const script = 'mkdir gone && cd gone && rmdir ../gone && node "$0" where; node "$0" shop';
  const { stderr } = await sandbox.run('bash', ['-c', script, projectPath('plugin/dist/yah.cjs')]);
  expect(stderr.split('\n')).toEqual(Array(2).fill(expect.stringMatching(/^yah: .* has been removed/)));
});

test('a reader that has gone, from either stream, changes no exit code', async () => {
  const repo = await sandboxForTest().repo({ 'package.json': '{ "scripts": { "test": "node cart.js" } }' });
  repo.write({ 'cart.js': "console.log('checked');" });
  const verify = repo.yah(['verify'], { all: false, buffer: false });
  verify.stdout.destroy();
  verify.stderr.destroy();
  expect((await verify).exitCode).toBe(0);
});

test('--help shows the commands of a normal day, and `help all` shows the rest', async () => {
  const { home } = await projectsForTest({ isNew: true });
  const listedIn = (text: string) => COMMAND_NAMES.filter((name) => new RegExp(`^  ${name}  `, 'm').test(text));
  const [front, all] = [(await home.yah(['--help'])).stdout, (await home.yah(['help', 'all'])).stdout];
  expect(listedIn(front)).toEqual(['open', 'where', 'plan', 'run', 'steer', 'prove', 'wrap', 'sync']);
  expect(front).toContain('yah help all');
  expect(listedIn(all)).toEqual(COMMAND_NAMES);
  expect((await home.yah(['help', 'plan', 'close'])).stdout).toContain('Usage: yah plan close');
});

test('a shared option may come before the name of the command', async () => {
  const { home, shop } = await projectsForTest();
  expect((await home.yah(['--cwd', shop.path, 'plan', 'show'])).stdout).toContain('Checkout');
});

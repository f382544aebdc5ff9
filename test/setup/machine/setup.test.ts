import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codexRequests, pointCodexAt } from '../../rig/codex.ts';
import { modelForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { AWKWARD_HOME, machineForTest } from './machine.ts';

const OWN_LINE = '{\n\t"statusLine": { "type": "command", "command": "echo mine", "padding": 2 }\n}\n';
const backupsIn = (folder) =>
  readdirSync(folder.path).filter((name) => /^settings\.json\.bak-yah-\d{8}-\d{6}/.test(name));

test('everything at once works in an awkward home folder, and uninstalling gives back every byte', async () => {
  const machine = machineForTest({ homeName: AWKWARD_HOME });
  const { home, claude } = machine;
  home.write({ '.bashrc': 'alias yah=true\nexport A=1' });
  claude.write({
    'settings.json': '\uFEFF{\r\n    "env": {"KEY": "made-up-secret"},\r\n    "ultracode": false\r\n}',
    'CLAUDE.md': '# Mine\r\n',
    'plugins/known_marketplaces.json': '{"you-are-here": {"source": {"source": "github", "repo": "acme/yah"}}}',
  });
  const before = machine.files();
  const flags = ['--ultracode', '--auto-update', '--auto-merge', '--install-rules', '--install-launcher=~/.bashrc'];

  expect(await machine.setup('--tier', 'max20', ...flags, '--dry-run')).toMatch(
    /- ultracode: false\n +\+ ultracode: true/,
  );
  expect(readdirSync(claude.path).sort()).toEqual(['CLAUDE.md', 'plugins', 'settings.json']);
  expect(machine.files()).toEqual(before);

  expect(await machine.setup('--tier', 'max20', ...flags)).not.toContain('made-up-secret');
  const text = claude.read('settings.json');
  expect(text).toMatch(/^\uFEFF\{\r\n {4}"env": \{"KEY": "made-up-secret"\},\r\n {4}"ultracode": true,\r\n {4}"status/);
  expect(text).not.toMatch(/[^\r]\n/);
  const { statusLine, workflowSizeGuideline, extraKnownMarketplaces } = JSON.parse(text.slice(1));
  expect([workflowSizeGuideline, extraKnownMarketplaces, machine.config()]).toEqual([
    'medium',
    { 'you-are-here': { source: { source: 'github', repo: 'acme/yah' }, autoUpdate: true } },
    { tier: 'max20', auto_merge: true, ultracode: true },
  ]);
  const rules = readFileSync(projectPath('plugin/RULES.md'), 'utf8').trim();
  expect(claude.read('CLAUDE.md')).toContain(rules.replaceAll('\n', '\r\n'));
  const input = '{"model": {"display_name": "Opus"}}';
  expect((await home.run('sh', ['-c', statusLine.command], { input })).all).toContain('Opus');
  expect((await home.run('bash', ['-c', '. ./.bashrc; yah --version'])).all).toMatch(/^\d+\.\d+\.\d+$/);

  expect(await machine.setup('--tier', 'max20', ...flags)).toBe('Nothing to change.');
  expect((await home.yah(['setup', '--uninstall'])).all).toContain(machine.sandbox.data.path);
  expect(machine.files()).toEqual(before);
});

test('an opt-in by itself changes nothing else, and what setup creates is private', async () => {
  const machine = machineForTest();
  await machine.setup('--auto-merge');
  const inData = (name) => join('.claude/you-are-here', name);
  expect(Object.keys(machine.files())).toEqual(['.gitconfig', inData('config.json'), inData('setup-state.json')]);
  expect(machine.config()).toEqual({ auto_merge: true });
  expect(statSync(machine.sandbox.data.path).mode & 0o777).toBe(0o700);
});

test('the saved commands outlive an upgrade of the plugin and of Node, and the removal of the plugin', async () => {
  const machine = machineForTest();
  const { home, claude } = machine;
  claude.write({ 'settings.json': OWN_LINE });
  const first = machine.installVersion('aaaa1111');
  await home.run(join(first, 'bin/yah'), [
    'setup',
    '--yes',
    '--statusline',
    'command',
    '--install-launcher',
    '.bashrc',
  ]);
  for (const saved of [claude.read('settings.json'), home.read('.bashrc')]) {
    expect(saved).not.toContain('aaaa1111');
    expect(saved).not.toContain(process.execPath);
  }
  const version = async () => (await home.run('bash', ['-c', '. ./.bashrc; yah --version'])).all;

  const second = machine.installVersion('bbbb2222');
  expect(await version()).toMatch(/\+bbbb2222$/);
  rmSync(first, { recursive: true });
  expect(await machine.statusline()).toBe('mine\nOpus');

  rmSync(second, { recursive: true });
  expect([await machine.statusline(), await version()]).toEqual(['mine', expect.stringMatching(/no longer installed/)]);
});

describe("the user's own statusline", () => {
  test('is shown, and with nobody to ask nothing is written', async () => {
    const machine = machineForTest();
    machine.claude.write({ 'settings.json': OWN_LINE });
    const before = machine.files();
    const { exitCode, all } = await machine.home.yah(['setup', '--tier', 'pro']);
    expect([exitCode, machine.files()]).toEqual([1, before]);
    expect(all).toMatch(/- statusLine.command: "echo mine".*Pass --yes/s);
  });

  test('is kept and backed up; after any number of setups, uninstalling gives it back', async () => {
    const machine = machineForTest();
    const { claude } = machine;
    claude.write({ 'settings.json': OWN_LINE });
    await machine.setup('--tier', 'pro');
    expect([await machine.statusline(), machine.settings().statusLine.padding]).toEqual(['mine\nOpus', 2]);
    await machine.setup('--tier', 'api', '--node', 'env node');
    expect([await machine.statusline(), machine.config().statusline_command]).toEqual(['mine\nOpus', 'echo mine']);
    await machine.setup('--statusline', 'replace');
    expect([await machine.statusline(), machine.settings().statusLine.command]).toEqual([
      'Opus',
      expect.stringMatching(/^env node /),
    ]);

    expect(backupsIn(claude).sort().map(claude.read)).toEqual([OWN_LINE, expect.stringContaining('statusline.cjs')]);
    await machine.setup('--uninstall');
    expect(claude.read('settings.json')).toBe(OWN_LINE);
  });
});

test('a linked file stays a link, and keeps its mode', async () => {
  const machine = machineForTest();
  const { home, claude } = machine;
  home.write({ 'dotfiles/settings.json': '{ }' });
  const [target, link] = [join(home.path, 'dotfiles/settings.json'), join(claude.path, 'settings.json')];
  chmodSync(target, 0o640);
  mkdirSync(claude.path);
  symlinkSync('../dotfiles/settings.json', link);
  const shape = () => [
    lstatSync(link).isSymbolicLink(),
    statSync(target).mode & 0o777,
    readdirSync(join(target, '..')),
  ];

  await machine.setup();
  expect([shape(), home.read(target)]).toEqual([
    [true, 0o640, ['settings.json']],
    expect.stringContaining('statusLine'),
  ]);
  expect(statSync(join(claude.path, backupsIn(claude)[0])).mode & 0o777).toBe(0o640);
  await machine.setup('--uninstall');
  expect([shape(), home.read(target)]).toEqual([[true, 0o640, ['settings.json']], '{ }']);

  rmSync(target);
  const { exitCode, all } = await home.yah(['setup', '--yes']);
  expect([exitCode, lstatSync(link).isSymbolicLink()]).toEqual([1, true]);
  expect(all).toContain('link that leads nowhere');
});

test.each([
  [
    'a trailing comma',
    { '.claude/settings.json': '{\n "permissions": {"deny": ["Bash(rm *)"]},\n}' },
    [],
    /settings.json: line 2 .*trailing comma/,
  ],
  [
    'an rc file that is not UTF-8',
    { '.zshrc': Buffer.from('# café', 'latin1') },
    ['--install-launcher', '.zshrc'],
    /not UTF-8.*function yah/s,
  ],
  ["somebody else's yah.cmd", { 'yah.cmd': '@echo hi' }, ['--install-launcher', 'yah.cmd'], /is not yah's/],
  ['a Node that is not there', {}, ['--node', 'no-such-node'], /does not start Node/],
  ['no marketplace to update', {}, ['--auto-update'], /no marketplace you-are-here/],
  ['a damaged record', { '.claude/you-are-here/setup-state.json': '{"changes": [' }, [], /setup-state.json is damaged/],
  ['a codex that is signed out', {}, ['--codex'], /Run `codex login`/],
])('%s stops setup before it writes anything', async (name, files, flags, message) => {
  const machine = machineForTest();
  machine.home.write(files);
  const outsideCodex = () => Object.entries(machine.files()).filter(([path]) => !path.startsWith('.codex'));
  const before = outsideCodex();
  const { exitCode, stderr } = await machine.home.yah(['setup', '--yes', '--tier', 'pro', ...flags]);
  expect([exitCode, stderr, outsideCodex()], name).toEqual([1, expect.stringMatching(message), before]);
});

test('GPT is turned on only once the real codex has answered', async () => {
  const machine = machineForTest();
  const model = await modelForTest(machine.sandbox, { steps: [{ status: 400 }, { text: 'ready' }] });
  pointCodexAt(machine.sandbox, model);
  await machine.home.run('codex', ['login', '--with-api-key'], { input: 'made-up-key' });

  await machine.setup('--codex', '--dry-run');
  expect(codexRequests(model)).toEqual([]);
  expect((await machine.home.yah(['setup', '--codex', '--yes'])).stderr).toContain('did not answer');
  expect(machine.config).toThrow(/ENOENT/);
  await machine.setup('--codex');
  expect([machine.config(), codexRequests(model).map((body) => body.model)]).toEqual([
    { codex: true },
    ['gpt-6.1-sol', 'gpt-6.1-sol'],
  ]);
});

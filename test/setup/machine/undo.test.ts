import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { printSetting, readSetting, withSetting } from '../../../companion/src/base/text/json-edit.ts';
import { applySetup, applyUndo } from '../../../companion/src/setup/machine/apply.ts';
import { marked, readBlock, withBlock } from '../../../companion/src/setup/machine/block-text.ts';
import { readRecord, recordPath } from '../../../companion/src/setup/machine/record.ts';
import { draftUndo } from '../../../companion/src/setup/machine/undo.ts';
import { draftSetup } from '../../../companion/src/setup/machine/wishes.ts';
import { dataFolderForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { machineForTest } from './machine.ts';

const seeded = { seed: 11, numRuns: 300 };
const line = (command: string, more = {}) => ({ statusLine: { type: 'command', command, ...more } });

function inProcess() {
  const machine = machineForTest();
  dataFolderForTest(machine.sandbox);
  const argv = vi.spyOn(process, 'argv', 'get').mockReturnValue(['node', projectPath('plugin/dist/yah.cjs')]);
  onTestFinished(() => argv.mockRestore());
  const wishes = (more = {}) => ({ node: ['node'], statusline: 'keep', ...more });
  return {
    ...machine,
    wishes,
    setup: (more = {}) => applySetup(wishes(more), draftSetup(wishes(more))),
    save: (settings) => machine.claude.write({ 'settings.json': JSON.stringify(settings, null, 2) }),
    async uninstall() {
      const draft = draftUndo(readRecord().changes);
      await applyUndo(draft);
      return draft.notes.join('\n');
    },
  };
}

test.each([
  ['another setting', {}, (s) => ({ ...s, model: 'opus' }), { model: 'opus' }, /^$/],
  ['a new statusline', line('old'), (s) => ({ ...s, ...line('new') }), line('new'), /Left statusLine.command.*"old"/],
  [
    'padding on their own line',
    line('old'),
    (s) => line(s.statusLine.command, { padding: 1 }),
    line('old', { padding: 1 }),
    /^$/,
  ],
  ["padding on yah's line", {}, (s) => line(s.statusLine.command, { padding: 1 }), {}, /^$/],
  ['a removed statusline', line('old'), () => ({}), {}, /^$/],
  ['an opt-in turned off', {}, (s) => ({ ...s, ultracode: false }), { ultracode: false }, /Left ultracode/],
])('uninstalling after %s', async (_, initial, edit, expected, notes) => {
  const { save, setup, settings, uninstall } = inProcess();
  save(initial);
  await setup({ ultracode: true });
  save(edit(settings()));
  expect([await uninstall(), settings()]).toEqual([expect.stringMatching(notes), expected]);
});

test('a statusline chosen between two setups is the one that comes back', async () => {
  const { save, setup, settings, config, uninstall } = inProcess();
  await setup();
  save(line('second'));
  await setup();
  expect(config().statusline_command).toBe('second');
  expect([await uninstall(), settings()]).toEqual(['', line('second')]);
});

test.each([
  ['python3 "/home/me/.claude/plugins/marketplaces/you-are-here/scripts/statusline.py"', true],
  [`node "${projectPath('plugin/dist/statusline.cjs')}"`, true],
  ['node "C:\\me\\.claude\\plugins\\cache\\you-are-here\\yah\\abc\\dist\\statusline.cjs"', true],
  ['node /home/me/.claude/you-are-here/bin/statusline.cjs | tr a-z A-Z', false],
])("yah's statusline never wraps itself: %s", async (command, isReplaced) => {
  const { save, setup, settings, config } = inProcess();
  save(line(command));
  await setup({ tier: 'pro' });
  expect([settings().statusLine.command !== command, config()]).toEqual([isReplaced, { tier: 'pro' }]);
});

test("another tool's script with the same name is the user's, and is kept", async () => {
  const { save, setup, config } = inProcess();
  save(line('node ~/hud/plugin/dist/statusline.cjs'));
  await setup();
  expect(config().statusline_command).toBe('node ~/hud/plugin/dist/statusline.cjs');
});

test("with the record lost, uninstalling says that yah's statusline is still there", async () => {
  const { setup, uninstall } = inProcess();
  await setup();
  rmSync(recordPath());
  expect(await uninstall()).toMatch(/Remove it by hand/);
});

test("another marketplace keeps the object that setup made for yah's", async () => {
  const { claude, save, setup, settings, uninstall } = inProcess();
  claude.write({ 'plugins/known_marketplaces.json': '{"you-are-here": {"source": {"source": "git", "url": "u"}}}' });
  await setup({ statusline: 'skip', autoUpdate: true });
  save({ extraKnownMarketplaces: { ...settings().extraKnownMarketplaces, other: {} } });
  expect([await uninstall(), settings()]).toEqual(['', { extraKnownMarketplaces: { other: {} } }]);
});

test('lines round a block stay, an edited block stays, and files that setup made go', async () => {
  const { home, setup, uninstall } = inProcess();
  const [added, edited, made, cmd] = ['a.bashrc', 'b.bashrc', 'c.bashrc', 'yah.cmd'].map((name) =>
    join(home.path, name),
  );
  writeFileSync(added, 'first');
  for (const path of [added, edited, made]) await setup({ statusline: 'skip', launcher: { path, shell: 'bash' } });
  await setup({ statusline: 'skip', launcher: { path: cmd, shell: 'cmd' } });
  writeFileSync(added, 'last\n', { flag: 'a' });
  const theirs = readFileSync(edited, 'utf8').replace('return', 'echo bye; return');
  writeFileSync(edited, theirs);
  expect(await uninstall()).toMatch(/^Left the launcher block in .*b\.bashrc alone[^\n]*$/);
  expect([home.read(added), home.read(edited), existsSync(made), existsSync(cmd)]).toEqual([
    'first\nlast\n',
    theirs,
    false,
    false,
  ]);
});

test('a setting saved while the user decides is kept, unless it is the one that they were asked about', async () => {
  const { save, settings, wishes } = inProcess();
  save({ model: 'opus' });
  const shown = draftSetup(wishes());
  save(line('theirs'));
  await expect(applySetup(wishes(), shown)).rejects.toThrow(/changed while you were deciding/);
  save({ model: 'sonnet' });
  await applySetup(wishes(), shown);
  expect(Object.keys(settings())).toEqual(['model', 'statusLine']);
  expect(settings().model).toBe('sonnet');
});

test.each([
  ['settings.json', '// mine\n{}', /line 1 is not valid JSON/],
  ['settings.json', '{\n"a": 1\n"b": 2}', /line 3 is not valid JSON/],
  ['settings.json', '{"a": [1', /line 1 is not valid JSON/],
  ['settings.json', '[]', /does not hold a JSON object/],
  ['settings.json', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  ['you-are-here/config.json', '{"tier": pro}', /config.json: line 1/],
  ['rc', 'a\n# >>> you-are-here >>>\nmine\n', /from line 2 on.*not one pair/],
])('%s holding %j is refused', (file, content, message) => {
  const { claude, wishes } = inProcess();
  claude.write({ [file]: content });
  const launcher = { path: join(claude.path, 'rc'), shell: 'bash' };
  expect(() => draftSetup(wishes({ tier: 'pro', launcher }))).toThrow(message);
});

test('of two keys with one name, the one that counts is edited', () => {
  expect(withSetting('{"a": 1, "a": 2}', ['a'], '3')).toBe('{"a": 1, "a": 3}');
});

test('a setting changes only its own value, and undoing it restores any layout', () => {
  const keys = fc.constantFrom('a', 'b', 'statusLine', 'é"');
  const layout = fc.tuple(
    fc.constantFrom('', ' ', '  ', '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\n'),
  );
  const property = fc.property(
    fc.dictionary(keys, fc.jsonValue()),
    layout,
    keys,
    fc.jsonValue(),
    (object, [indent, newline, end], key, value) => {
      const text = (JSON.stringify(object, null, indent) + end).replaceAll('\n', newline);
      const edited = withSetting(text, [key], printSetting(text, [key], value));
      expect(JSON.parse(edited)).toEqual(JSON.parse(JSON.stringify({ ...object, [key]: value })));
      expect(withSetting(edited, [key], readSetting(text, [key]))).toBe(text);
      expect(Object.keys(JSON.parse(withSetting(text, [key], undefined)))).toEqual(
        Object.keys(object).filter((each) => each !== key),
      );
    },
  );
  fc.assert(property, seeded);
});

test('adding a block is repeatable, and taking it out restores any text', () => {
  const block = marked('launcher', 'one\ntwo');
  const texts = fc.tuple(
    fc.array(fc.constantFrom('', ' ', 'export A=1', '# you-are-here')),
    fc.constantFrom('\n', '\r\n'),
  );
  const property = fc.property(texts, ([lines, newline]) => {
    const text = lines.join(newline);
    const added = withBlock(text, 'launcher', block);
    expect([readBlock(added, 'launcher'), withBlock(added, 'launcher', block)]).toEqual([block, added]);
    expect(withBlock(added, 'launcher', undefined)).toBe(text);
  });
  fc.assert(property, seeded);
});

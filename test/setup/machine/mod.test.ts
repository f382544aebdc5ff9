// Setup on a machine whose Claude Code can run the plugin's mod.
import { expect, test } from 'vitest';
import { machineForTest } from './machine.ts';

const OWN = { type: 'command', command: 'echo mine', padding: 1 };

function machineWithOwnLine() {
  const machine = machineForTest();
  machine.claude.write({ 'settings.json': JSON.stringify({ statusLine: OWN }) });
  return machine;
}

test("setup takes out the command that it once installed, gives back the user's own, and can undo both", async () => {
  const machine = machineWithOwnLine();
  await machine.setup();
  expect(await machine.statusline()).toBe('mine\nOpus');
  machine.installVersion('aaaa1111');
  expect(await machine.setup()).toContain("The plugin draws yah's statusline itself");
  expect([machine.settings(), machine.config()]).toEqual([{ statusLine: OWN }, {}]);
  expect((await machine.home.yah(['doctor'])).all).toContain("The plugin's mod draws it.");
  await machine.setup('--uninstall');
  expect(machine.settings()).toEqual({ statusLine: OWN });
});

test('a choice of no line, or of the command, outlasts a later setup', async () => {
  const machine = machineWithOwnLine();
  machine.installVersion('aaaa1111');
  await machine.setup('--statusline', 'skip');
  await machine.setup('--tier', 'pro');
  expect([machine.settings(), machine.config()]).toEqual([{ statusLine: OWN }, { statusline: false, tier: 'pro' }]);
  await machine.setup('--statusline', 'command');
  await machine.setup('--tier', 'max5');
  expect(await machine.statusline()).toBe('mine\nOpus');
  await machine.setup('--statusline', 'replace');
  expect([machine.settings(), machine.config()]).toEqual([{}, { tier: 'max5' }]);
});

import { expect, test } from 'vitest';
import { projectPath } from '../../rig/project.ts';
import { machineForTest } from './machine.ts';
import { terminalForTest } from './terminal.ts';

async function setUpInTerminal(lastKey: string, ending: string) {
  const machine = machineForTest();
  machine.claude.write({ 'settings.json': '{"statusLine": {"type": "command", "command": "echo mine"}}' });
  const before = machine.files();
  const program = ['sh', '-c', 'SHELL=/bin/bash "$0" setup; cat', projectPath('plugin/bin/yah')];
  const terminal = await terminalForTest(machine.sandbox, machine.home, program);
  for (const [question, ...keys] of [
    ['Which Claude plan', 'Down', 'Enter'],
    ['You have a statusline: echo mine', 'Enter'],
    ['quality profile', 'y'],
    ['merge your green', 'Enter'],
    ["Claude Code's sandbox", 'y'],
    ['to GPT', 'Enter'],
    ['Add the yah command', 'Enter'],
    ["Add yah's rules", 'Enter'],
    ['Make these changes?', lastKey],
  ]) {
    await terminal.shows(question);
    await terminal.press(...keys);
  }
  await terminal.shows(ending);
  return { ...machine, before };
}

test('a guided setup writes what was chosen, and Enter opts in to nothing that spends or merges', async () => {
  const { config, statusline, home } = await setUpInTerminal('y', 'Done.');
  expect(config()).toEqual({ tier: 'max20', statusline_command: 'echo mine', ultracode: true, sandbox: true });
  expect([await statusline(), home.read('.bashrc')]).toEqual(['mine\nOpus', expect.stringContaining('function yah')]);
});

test.each(['n', 'C-c'])('%s at the last question writes nothing', async (key) => {
  const { files, before } = await setUpInTerminal(key, 'Nothing was written.');
  expect(files()).toEqual(before);
});

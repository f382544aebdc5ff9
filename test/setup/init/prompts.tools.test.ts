import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

/** Runs `yah init` in a terminal of its own, pressing each answer's keys once its question shows. */
async function initInTerminal(answers: string[][], ending: string) {
  const sandbox = sandboxForTest();
  sandbox.install('tmux');
  const repo = await sandbox.repo();
  const tmux = (...args: string[]) => repo.run('tmux', ['-S', join(sandbox.root, 'tmux'), ...args]);
  onTestFinished(async () => void (await tmux('kill-server')));
  // A copy, since this checkout may itself be a clone from GitHub, and then init would not ask.
  cpSync(projectPath('plugin/dist'), join(sandbox.root, 'plugin/dist'), { recursive: true });
  await tmux(
    'new-session',
    '-d',
    '-x200',
    '-y200',
    'sh',
    '-c',
    'node "$0" init; cat',
    join(sandbox.root, 'plugin/dist/yah.cjs'),
  );
  const screen = async () => (await tmux('capture-pane', '-p')).stdout;
  for (const [question, ...keys] of [...answers, [ending]]) {
    await expect.poll(screen, { timeout: 60_000 }).toContain(question);
    if (keys.length > 0) await tmux('send-keys', ...keys);
  }
  const files = [
    '.github/workflows/yah.yml',
    '.github/yah.yml',
    '.github/workflows/yah-judge.yml',
    '.github/workflows/yah-build.yml',
    '.claude/settings.json',
    'CLAUDE.md',
  ];
  return { shown: await screen(), written: files.filter((file) => existsSync(join(repo.path, file))) };
}

const where = ['Which GitHub repository holds yah', 'acme/yah@v1', 'Enter'];
// Enter takes the default, which is no.
const hosted = [
  ['Have a model judge', 'y'],
  ['builds a committed plan', 'Enter'],
];

test('asks where the Action is, shows the changes, and writes only what was accepted', async () => {
  const answers = [where, ['Write .github', 'y'], ...hosted, ['Enable the yah plugin', 'n'], ["Add yah's block", 'y']];
  const { shown, written } = await initInTerminal(answers, 'Next:');
  expect(shown).toMatch(/uses: acme\/yah@v1.*Write \.github/s);
  expect(written).toEqual([
    '.github/workflows/yah.yml',
    '.github/yah.yml',
    '.github/workflows/yah-judge.yml',
    'CLAUDE.md',
  ]);
  expect(shown).toContain('needs these secrets');
});

test('stopping at the last question writes nothing', async () => {
  const answers = [
    where,
    ['Write .github', 'y'],
    ...hosted,
    ['Enable the yah plugin', 'y'],
    ["Add yah's block", 'C-c'],
  ];
  expect((await initInTerminal(answers, 'Stopped.')).written).toEqual([]);
});

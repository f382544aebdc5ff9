import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

/** Starts a program in a tmux of the sandbox's own. */
export async function terminalForTest(sandbox, folder, program: string[]) {
  sandbox.install('tmux');
  const tmux = (...args: string[]) => folder.run('tmux', ['-u', '-S', join(sandbox.root, 'tmux'), ...args]);
  onTestFinished(async () => void (await tmux('kill-server')));
  await tmux('new-session', '-d', '-x200', '-y200', ...program);
  const screen = async () => (await tmux('capture-pane', '-p', '-J')).stdout;
  return {
    screen,
    shows: (text: string | RegExp) => expect.poll(screen, { timeout: 60_000, interval: 200 }).toMatch(text),
    type: (text: string) => tmux('send-keys', '-l', '--', text),
    press: (...keys: string[]) => tmux('send-keys', ...keys),
  };
}

import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

/** Starts a program in a tmux of the sandbox's own. */
export async function terminalForTest(sandbox, folder, program: string[]) {
  sandbox.install('tmux');
  const tmux = (...args: string[]) => folder.run('tmux', ['-u', '-S', join(sandbox.root, 'tmux'), ...args]);
  await tmux('new-session', '-d', '-x200', '-y200', ...program);
  const pid = Number((await tmux('display-message', '-p', '#{pane_pid}')).stdout);
  onTestFinished(async () => {
    // A shell that is hung up on saves its history, into a sandbox that is being removed.
    process.kill(pid, 'SIGKILL');
    await tmux('kill-server');
  });
  const screen = async () => (await tmux('capture-pane', '-p', '-J')).stdout;
  return {
    screen,
    shows: (text: string | RegExp) => expect.poll(screen, { timeout: 60_000, interval: 200 }).toMatch(text),
    type: (text: string) => tmux('send-keys', '-l', '--', text),
    press: (...keys: string[]) => tmux('send-keys', ...keys),
  };
}

// The pinned `claude` as a person runs it: in a terminal, with the plugin, seen through tmux.
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { projectPath } from './project.ts';

const PATIENCE_MS = 120_000;

async function until(isDone: () => Promise<boolean>, describe: () => Promise<string>) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await isDone()); await sleep(300))
    if (Date.now() > deadline) throw new Error(await describe());
}

/** Claude Code writes type files into a plugin folder that it is pointed at, so it gets a copy. */
export function copyOfPlugin(sandbox): string {
  const plugin = join(sandbox.root, 'you-are-here', 'plugin');
  cpSync(projectPath('plugin'), plugin, { recursive: true });
  return plugin;
}

/** Answers with a function that lists the scripts that Node has been started on in the sandbox. */
export function countNodeProcesses(sandbox): () => string[] {
  const [script, record] = ['count.cjs', 'started.txt'].map((name) => join(sandbox.root, name));
  appendFileSync(record, '');
  const line = "require('path').basename(process.argv[1] ?? '', '.cjs') + '\\n'";
  appendFileSync(script, `require('fs').appendFileSync(${JSON.stringify(record)}, ${line});`);
  sandbox.env.NODE_OPTIONS = `--require ${JSON.stringify(script)}`;
  return () => readFileSync(record, 'utf8').split('\n').filter(Boolean);
}

/** With `plugin: null` it uses the installed one, which `settings` must enable. Call `end()` when done. */
export async function startInteractive(sandbox, repo, { settings = {}, plugin = copyOfPlugin(sandbox) } = {}) {
  sandbox.install('tmux');
  sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({
    'settings.json': JSON.stringify(settings),
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      projects: { [repo.path]: { hasTrustDialogAccepted: true } },
    }),
  });
  const tmux = (...words: string[]) => repo.run('tmux', ['-u', '-S', join(sandbox.root, 'tmux'), ...words]);
  const claude = ['claude', ...(plugin ? ['--plugin-dir', plugin] : []), '--model', 'opus', '--effort', 'high'];
  await tmux('new-session', '-d', '-x', '150', '-y', '50', ...claude);
  const pid = Number((await tmux('display-message', '-p', '#{pane_pid}')).stdout);
  const screen = async (): Promise<string> => (await tmux('capture-pane', '-p')).stdout;
  const holds = (shown: string, text: string | RegExp) =>
    typeof text === 'string' ? shown.includes(text) : text.test(shown);
  const shows = (text: string | RegExp) =>
    until(
      async () => holds(await screen(), text),
      async () => `The screen never showed ${text}:\n${await screen()}`,
    );
  return {
    pid,
    screen,
    shows,
    hides: (text: string | RegExp) =>
      until(
        async () => !holds(await screen(), text),
        async () => `The screen still shows ${text}:\n${await screen()}`,
      ),
    resize: (columns: number) => tmux('resize-window', '-x', String(columns)),
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    async say(text: string) {
      await tmux('send-keys', '-l', text);
      await shows(text);
      await tmux('send-keys', 'Enter');
    },
    async end() {
      await tmux('kill-session');
      // It writes to the sandbox until it has ended.
      const state = async () => (await sandbox.run('ps', ['-o', 'stat=', '-p', `${pid}`])).stdout;
      await until(
        async () => /^(Z.*)?$/.test(await state()),
        async () => 'claude did not end.',
      );
    },
  };
}

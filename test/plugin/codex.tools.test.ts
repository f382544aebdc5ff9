// The hooks in the real `codex`, which runs them only after a yes in its terminal interface.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { printNote } from '../../companion/src/brain/note.ts';
import { codexRequests } from '../rig/codex.ts';
import { codexWithPlugin, NEXT, textOf } from './install.ts';

test('once its hooks are trusted, the block and the recalled notes reach the model', async () => {
  const { sandbox, repo, model } = await codexWithPlugin();
  sandbox.install('tmux');
  repo.write({
    'docs/brain/refunds.md': printNote({ title: 'Refunds', summary: 'They settle overnight.', source: 'PR #27' }),
  });
  const tmux = (...args: string[]) => repo.run('tmux', ['-u', '-S', join(sandbox.root, 'tmux'), ...args]);
  const screen = async () => (await tmux('capture-pane', '-p')).stdout;
  const patience = { timeout: 60_000, interval: 300 };
  /** Keys that come just after a screen is drawn may be dropped, so they are sent until it has moved on. */
  const answer = async (question: string, key: string, then: string) => {
    await expect.poll(screen, patience).toContain(question);
    const press = async () => {
      const shown = await screen();
      if (shown.includes(question) && !shown.includes(then)) await tmux('send-keys', key);
      return shown;
    };
    await expect.poll(press, { ...patience, interval: 2_000 }).toContain(then);
  };

  await tmux(
    'new-session',
    '-d',
    '-x',
    '120',
    '-y',
    '40',
    'codex',
    '--disable',
    'daemon_auto_start',
    '-m',
    'gpt-6.3-astra',
  );
  onTestFinished(async () => void (await tmux('kill-session')));
  await answer('Trust this folder?', 'Enter', 'Hooks need review');
  await answer('Hooks need review', '2', '› 2. Trust all');
  await answer('› 2. Trust all', 'Enter', 'Ask Codex');
  await expect.poll(() => sandbox.at(sandbox.env.CODEX_HOME).read('config.toml'), patience).toContain('trusted_hash');
  await tmux('kill-session');

  await repo.run('codex', ['exec', 'fix refunds']);
  const prompt = textOf(codexRequests(model).at(-1).input);
  expect(prompt).toContain(`PHASE P2 Payment form (1/2 tasks)\nNEXT ${NEXT}`);
  expect(prompt).toContain('They settle overnight.');
});

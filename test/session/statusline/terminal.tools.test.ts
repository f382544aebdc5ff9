// The statusline in a real interactive `claude`, seen through tmux.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { modelForTest, sandboxForTest } from '../../rig/for-test.ts';
import { rateLimitHeaders } from '../../rig/model.ts';
import { projectPath } from '../../rig/project.ts';
import { rateLimits } from '../../rig/session.ts';

test("the line follows a session, fits a narrow window, and sits under the user's own", async () => {
  const sandbox = sandboxForTest();
  sandbox.install('tmux');
  const repo = await sandbox.repo({ 'STATE.md': readFileSync(projectPath('test/fixtures/state-cases/00-clean.md')) });
  await repo.git('switch', '--create', 'checkout/payment');
  const { five_hour, seven_day } = rateLimits();
  await modelForTest(sandbox, {
    steps: [{ text: 'Done.', usage: { cache_read_input_tokens: 152_000 }, repeat: true }],
    headers: rateLimitHeaders({
      fiveHour: 0.31,
      week: 0.48,
      fiveHourReset: five_hour.resets_at,
      weekReset: seven_day.resets_at,
    }),
  });
  const statusLine = { type: 'command', command: `node "${projectPath('plugin/dist/statusline.cjs')}"` };
  sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({
    'settings.json': JSON.stringify({ statusLine }),
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      projects: { [repo.path]: { hasTrustDialogAccepted: true } },
    }),
  });

  const tmux = (...args) => repo.run('tmux', ['-u', '-S', join(sandbox.root, 'tmux'), ...args]);
  const screen = async () => (await tmux('capture-pane', '-p')).stdout;
  const shows = (pattern) => expect.poll(screen, { timeout: 60_000, interval: 300 }).toMatch(pattern);
  const say = async (text) => {
    await tmux('send-keys', '-l', text);
    await shows(text);
    await tmux('send-keys', 'Enter');
  };
  await tmux(
    'new-session',
    '-d',
    '-x',
    '140',
    '-y',
    '40',
    'claude',
    '--plugin-dir',
    projectPath('plugin'),
    '--model',
    'opus',
    '--effort',
    'high',
  );
  const pid = Number((await tmux('display-message', '-p', '#{pane_pid}')).stdout);
  onTestFinished(async () => {
    await tmux('kill-session');
    // It writes to the sandbox until it has ended.
    await expect
      .poll(async () => (await sandbox.run('ps', ['-o', 'stat=', '-p', `${pid}`])).stdout, { timeout: 60_000 })
      .toMatch(/^(Z.*)?$/);
  });

  await shows(/Opus [\d.]+ high \| checkout\/payment/);
  await say('add Apple Pay');
  await shows(
    'high | 152k wrap | 5h 31% | wk 48% (pace 52%) | checkout/payment | PR#12 | CHECKOUT P2/3 | 1 waiting on you',
  );
  await say('and refunds');
  await shows('time to /yah:wrap');

  await tmux('resize-window', '-x', '50');
  await shows(/^ *152k wrap \| checkout\/payment \| P2\/3 \| 1 on you$/m);

  await tmux('resize-window', '-x', '140');
  sandbox.data.write({ 'config.json': '{"statusline_command": "echo my own line"}' });
  await say('/clear');
  await shows(/my own line.*\n *Opus [\d.]+ high \| 5h 31%/);
});

// The hooks inside the real `claude`, with no statusline.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { printNote } from '../../../companion/src/brain/note.ts';
import { machineWithSource } from '../../plugin/install.ts';
import { modelForTest } from '../../rig/for-test.ts';
import { rateLimits } from '../../rig/session.ts';

const carrying = (thousands) => ({ usage: { cache_read_input_tokens: thousands * 1_000 } });
const turnsOf = (model) => model.requests.filter(({ kind }) => kind === 'turn').map(({ body }) => JSON.stringify(body));
const timesIn = (requests, text) => requests.map((request) => request.split(text).length - 1);

test('recall and each nudge reach the model once, from a plugin installed from git under an awkward home folder', async () => {
  const { sandbox, url, remove } = await machineWithSource();
  onTestFinished(remove);
  await sandbox.run('claude', ['plugin', 'install', 'yah', '--marketplace', url], { reject: true });
  const note = printNote({ title: 'Refunds', summary: 'They settle overnight.', source: 'PR #27' });
  const repo = await sandbox.repo({ 'docs/brain/refunds.md': note });
  const plugins = sandbox.at(join(sandbox.env.CLAUDE_CONFIG_DIR, 'plugins'));
  const { installPath } = JSON.parse(plugins.read('installed_plugins.json')).plugins['yah@you-are-here'][0];
  cpSync(installPath, `${installPath}-old`, { recursive: true });
  sandbox.data.write({ 'config.json': '{"ultracode": true, "codex": true}' });
  const useWeek = (week) =>
    sandbox.data.write({
      'limits.json': JSON.stringify({ seven_day: { ...rateLimits({ week }).seven_day, seen_at: Date.now() / 1000 } }),
    });

  const steps = [155, 160, 205, 210, 215].map((size) => ({ text: 'Done.', ...carrying(size) }));
  const model = await modelForTest(sandbox, { steps });
  for (const turn of steps.keys()) {
    useWeek(turn < 2 ? 90 : 10);
    // The last two turns stand for a session that still runs the version before the installed one.
    const plugin = turn > 2 ? ['--plugin-dir', `${installPath}-old`] : [];
    const flags = [...plugin, '--model', 'fable', ...(turn > 0 ? ['--continue'] : [])];
    expect(await repo.run('claude', ['-p', 'fix refunds', ...flags])).toMatchObject({ exitCode: 0, stdout: 'Done.' });
  }

  // Each request repeats the conversation, so a count that stays at one was said once.
  const expected = {
    'They settle overnight.': [1, 1, 1, 1, 1],
    'one agent per independent unit': [1, 1, 1, 1, 1],
    'GPT is on': [1, 1, 1, 1, 1],
    'A newer yah is installed': [0, 0, 0, 1, 1],
    'ahead of pace': [1, 1, 1, 1, 1],
    'a premium model': [0, 1, 1, 1, 1],
    'Context is 155k, past the wrap mark': [0, 1, 1, 1, 1],
    'past the wrap mark': [0, 1, 1, 1, 1],
    'behind pace': [0, 0, 1, 1, 1],
    'k: wrap now': [0, 0, 0, 1, 1],
  };
  const requests = turnsOf(model);
  expect(Object.fromEntries(Object.keys(expected).map((text) => [text, timesIn(requests, text)]))).toEqual(expected);
});

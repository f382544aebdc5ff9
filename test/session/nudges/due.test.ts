import { cpSync, existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { saveLimits } from '../../../companion/src/agents/usage/limits.ts';
import { parseConfig } from '../../../companion/src/base/config/config.ts';
import { linesFor, nudgesDue } from '../../../companion/src/session/nudges/due.ts';
import { rememberModel } from '../../../companion/src/session/nudges/session.ts';
import { takeSnapshot } from '../../../companion/src/session/statusline/files.ts';
import { dataFolderForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { responseLine, statuslineInput } from '../../rig/session.ts';

const DAY = 24 * 3_600_000;

function session(settings = {}) {
  const data = dataFolderForTest();
  const input = { session_id: 'one', transcript_path: join(data.path, 'one.jsonl') };
  const { config } = parseConfig(settings);
  return {
    data,
    input,
    reach: (tokens, more = {}) => data.write({ 'one.jsonl': responseLine(tokens, more) }),
    prompt: (changes = {}, now = Date.now()) => linesFor('context', nudgesDue({ ...input, ...changes }, config, now)),
  };
}

/** With half of the week gone. */
const useWeek = (usedPct, now = Date.now()) =>
  saveLimits({ seven_day: { usedPct, resetsAt: now + 3.5 * DAY, seenAt: now } }, now);

test.each([
  ['each mark nudges once', [149, 150, 160, 200, 250], ['', 'wrap mark', '', 'wrap now', '']],
  ['a jump past both nudges once', [210, 160], ['wrap now', '']],
  ['only falling below amber re-arms', [150, 120, 150, 119, 150], ['wrap mark', '', '', '', 'wrap mark']],
])('%s', (_, sizes, expected) => {
  const { reach, prompt } = session();
  const said = sizes.map((size) => {
    reach(size * 1_000);
    return (prompt().match(/wrap mark|wrap now/g) ?? []).join();
  });
  expect(said).toEqual(expected);
});

test("without a transcript, the statusline's numbers serve", () => {
  const { data, prompt } = session();
  takeSnapshot(statuslineInput(data.path, { session_id: 'one', tokens: 152_000 }), Date.now());
  expect(prompt()).toContain('Context is 152k');
});

test('a premium model nudges once a session, known from the transcript, from the start or from a switch', () => {
  const { input, reach, prompt } = session();
  reach(9_000, { timestamp: '2020-01-01' });
  expect(prompt()).toBe('');
  rememberModel({ ...input, model: 'claude-mythos-1' });
  expect([prompt(), prompt()]).toEqual([expect.stringContaining('claude-mythos-1, a premium model'), '']);
  reach(9_000, { model: 'claude-fable-5-2' });
  expect(prompt({ session_id: 'two' })).toContain('claude-fable-5-2');
});

test('each side of pace nudges once a day, across sessions', () => {
  const { prompt } = session();
  const morning = new Date(2027, 0, 1, 9).getTime();
  const at = (usedPct, hours, session_id) => {
    const now = morning + hours * 3_600_000;
    useWeek(usedPct, now);
    return prompt({ session_id }, now).match(/ahead of|behind/)?.[0];
  };
  const said = [
    at(65, 0, 'a'),
    at(66, 1, 'a'),
    at(70, 2, 'b'),
    at(31, 3, 'b'),
    at(30, 4, 'b'),
    at(20, 5, 'c'),
    at(70, 24, 'a'),
  ];
  expect(said).toEqual([undefined, 'ahead of', undefined, undefined, 'behind', undefined, 'ahead of']);
});

test.each([
  [{}, 10, /yah:deep.*xhigh/, /workflows/],
  [{ tier: 'pro' }, 10, /xhigh/, /yah:deep/],
  [{ ultracode: true }, 10, /size guideline/, /four agents/],
  [{ ultracode: true }, 90, /four agents at most/, /xhigh/],
  [{ ultracode: true }, 50, /lookups on sonnet low, mechanical stages on opus medium.*never fable\./, /GPT/],
  [{ ultracode: true, roles: { judge: 'fable low' } }, 50, /judges on fable low/, /never/],
  [{ codex: true }, 50, /yah gpt research/, /judges/],
  [{ codex: true, ultracode: true }, 50, /GPT critiques and judges/, /or codex/],
  [{ codex: true, ultracode: true, roles: { critic: 'opus' } }, 50, /yah gpt mockup/, /GPT critiques/],
])('with %j at %i%% of the week, the advice comes once', (settings, used, says, omits) => {
  const { prompt } = session(settings);
  useWeek(used);
  const advice = prompt();
  expect(advice).toMatch(says);
  expect(advice).not.toMatch(omits);
  expect(prompt()).toBe('');
});

test('a new session clears session files over three days old, and its id cannot leave the folder', () => {
  const { data, prompt } = session();
  const old = ['state-a.json', 'guard-a.json', 'recall-a.flag', 'config.json'];
  data.write(Object.fromEntries([...old, 'state-b.json'].map((name) => [name, '{}'])));
  for (const name of old) utimesSync(join(data.path, name), 1, 1);
  prompt({ session_id: '/../x' });
  const left = [...old, 'state-b.json', 'guard-____x.json'].filter((name) => existsSync(join(data.path, name)));
  expect(left).toEqual(['config.json', 'state-b.json', 'guard-____x.json']);
});

describe('the prompt hook', () => {
  test('reports each problem of the config once, to the person, and still nudges', async () => {
    const { data } = sandboxForTest();
    const prompt = async (config, session_id) => {
      data.write({ 'config.json': config });
      return JSON.parse((await data.hook('prompt', { session_id, prompt: 'hi' })).stdout || '{}');
    };
    expect(await prompt('{"amber": "lots", "codex": true}', 'a')).toEqual({
      systemMessage: expect.stringContaining('config.json: amber must be a number above 0, not "lots"'),
      hookSpecificOutput: {
        hookEventName: 'UserPromptSubmit',
        additionalContext: expect.stringContaining('GPT is on'),
      },
    });
    expect(await prompt('{"amber": "lots"}', 'b')).toEqual({});
    expect((await prompt('{"amber": 1,}', 'b')).systemMessage).toContain('not valid JSON');
    expect(await prompt('{}', 'b')).toEqual({});
    expect((await prompt('{"amber": 1,}', 'b')).systemMessage).toContain('not valid JSON');
  });

  test("gives Codex recall, and none of the nudges about Claude's commands", async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo({ 'docs/brain/refunds.md': 'They settle overnight.' });
    sandbox.data.write({ 'config.json': '{"codex": true}' });
    const { stdout } = await repo.hook('prompt', { session_id: 'a', turn_id: 't', cwd: repo.path, prompt: 'refunds' });
    expect(stdout).toContain('They settle overnight.');
    expect(stdout).not.toContain('yah gpt');
  });

  test('says once that a newer yah is installed', async () => {
    const sandbox = sandboxForTest();
    const plugins = sandbox.at(join(sandbox.env.CLAUDE_CONFIG_DIR, 'plugins'));
    const folder = (version) => join(plugins.path, 'cache/you-are-here/yah', version);
    cpSync(projectPath('plugin'), folder('old'), { recursive: true });
    const promptWith = async (version) => {
      plugins.write({
        'installed_plugins.json': JSON.stringify({
          plugins: { 'yah@you-are-here': [{ installPath: folder(version) }] },
        }),
      });
      return (await sandbox.run('node', [join(folder('old'), 'dist/prompt.cjs')], { input: '{"session_id":"a"}' })).all;
    };
    const said = [await promptWith('old'), await promptWith('new'), await promptWith('new')];
    expect(said).toEqual(['', expect.stringContaining('/reload-plugins'), '']);
  });
});

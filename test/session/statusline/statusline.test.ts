import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { identify } from '../../../companion/src/agents/processes.ts';
import { parseConfig } from '../../../companion/src/base/config/config.ts';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { columnsOf } from '../../../companion/src/base/text/terminal.ts';
import { pidFile } from '../../../companion/src/run/status.ts';
import { takeSnapshot } from '../../../companion/src/session/statusline/files.ts';
import { fitLine } from '../../../companion/src/session/statusline/fit.ts';
import { segmentsOf } from '../../../companion/src/session/statusline/segments.ts';
import { pullCachePath } from '../../../companion/src/session/where/pull-cache.ts';
import { dataFolderForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { captured, rateLimits, responseLine, statuslineInput } from '../../rig/session.ts';

const plain = { env: { NO_COLOR: '1' } };
const { config } = parseConfig({});
const segments = (input) => segmentsOf(takeSnapshot(input, Date.now()), config);
const line = (input, width = Infinity) => fitLine(segments(input), { width, colour: false });

async function shop(sandbox) {
  const repo = await sandbox.repo();
  await repo.git('switch', '--create', 'checkout/payment');
  repo.write({ 'STATE.md': readFileSync(projectPath('test/fixtures/state-cases/00-clean.md')) });
  await repo.hook('session-start', { session_id: 's', cwd: repo.path, source: 'startup' });
  return repo;
}

test('shows the session and the project, and starts no process (claude-hud#703)', async () => {
  const sandbox = sandboxForTest();
  const repo = await shop(sandbox);
  const spy =
    "process.on('exit', () => console.error(process.moduleLoadList.filter((name) => /child_process/.test(name)).join()))";
  repo.write({ '../spy.cjs': spy });
  const env = { NO_COLOR: '1', NODE_OPTIONS: '--require ../spy.cjs' };
  const { stdout, stderr } = await repo.hook('statusline', statuslineInput(repo.path), { env });
  expect(stderr).toBe('');
  expect(stdout).toBe(
    'Opus 5.6 high | 142k | 5h 31% | wk 48% (pace 52%) | checkout/payment | PR#12 | CHECKOUT P2/3 | 1 waiting on you',
  );
  expect(sandbox.data.read('usage-log.csv')).toMatch(/^date,time,five_hour_pct,.*\n.*,31,48,52,claude-opus-5-6\n$/);

  const sparse = {
    model: 'opus',
    context_window: { current_usage: { input_tokens: -5 } },
    rate_limits: { five_hour: { used_percentage: 33 }, seven_day: { used_percentage: 44, resets_at: null } },
  };
  expect((await repo.hook('statusline', sparse, { env })).stdout).toMatch(/^opus \| 5h 33% \| wk 44% \| checkout/);

  const narrow = await repo.hook('statusline', statuslineInput(repo.path), { env: { COLUMNS: '54' } });
  expect(narrow.stdout).toBe('\x1b[33m142k\x1b[0m | checkout/payment | PR#12 | P2/3 | \x1b[33m1 on you\x1b[0m');
});

test('shows a run, a PR that Claude Code names, an edited plan and a detached HEAD', async () => {
  const sandbox = sandboxForTest();
  const data = dataFolderForTest(sandbox);
  const repo = await shop(sandbox);
  const input = statuslineInput(repo.path);
  const withRun = (record) => {
    data.write({ [pidFile(findCheckout(repo.path))]: JSON.stringify({ pid: process.pid, target: 'P2', ...record }) });
    return segments(input).at(-1);
  };
  expect(withRun({ activity: 'slice 2' })).toMatchObject({ text: 'RUN P2: slice 2', colour: 'green' });
  expect(withRun({ exit: 2, reason: 'needs you' })).toMatchObject({
    text: 'RUN P2 exit 2: needs you',
    colour: 'amber',
  });
  expect(withRun({ exit: 2, reason: 'P2 asks', watcher: process.pid })).toMatchObject({
    text: 'RUN P2 waiting: P2 asks',
    colour: 'amber',
  });
  expect(withRun({ exit: 2, reason: 'P2 asks', watcher: 2 ** 30 }).text).toBe('RUN P2 exit 2: P2 asks');
  expect(withRun({ pid: 2 ** 30 })).toMatchObject({ text: 'RUN P2 died', colour: 'red' });

  const withPull = (state) => {
    const pulls = [{ number: 14, head: 'checkout/payment', state }];
    data.write({ [pullCachePath(findCheckout(repo.path))]: JSON.stringify({ v: 1, pulls }) });
    return line(input).match(/PR#\d+/)[0];
  };
  expect([withPull('open'), withPull('closed')]).toEqual(['PR#14', 'PR#12']);
  expect(line({ ...input, pr: { number: 99 } })).toContain('| PR#99 |');
  repo.write({ 'STATE.md': '# Edited\n' });
  await repo.git('switch', '--detach');
  expect(line(input)).toContain('| detached | CHECKOUT P2/3? |');
});

test.each(
  [
    [{ tokens: 119_999 }, '119k', 'green'],
    [{ tokens: 120_000 }, '120k', 'amber'],
    [{ tokens: 150_000 }, '150k wrap', 'red'],
    [{ tokens: 200_000 }, '200k wrap now', 'red'],
    [{ rate_limits: rateLimits({ week: 67 }) }, 'wk 67% (pace 52%)', undefined],
    [{ rate_limits: rateLimits({ week: 68 }) }, 'wk 68% (pace 52%)', 'red'],
    [{ rate_limits: rateLimits({ week: 33 }) }, 'wk 33% (pace 52%)', undefined],
    [{ rate_limits: rateLimits({ week: 32 }) }, 'wk 32% (pace 52%)', 'green'],
    [{ rate_limits: rateLimits({ fiveHour: 91.4 }) }, '5h 91%', 'red'],
    [{ model: { id: 'claude-fable-5-2', display_name: 'Fable 5.2' } }, 'Fable 5.2 high PREMIUM', 'red'],
  ].map(([changes, text, colour]) => [text, colour, changes]),
)('%s is %s', (text, colour, changes) => {
  const { path } = dataFolderForTest();
  const found = segments(statuslineInput(path, changes)).find((segment) => segment.text === text);
  expect([found.text, found.colour]).toEqual([text, colour]);
});

describe('context is the current request, never a total (ccusage#823)', () => {
  test.each([
    ['first-render', 'Opus 5.6 high'],
    ['after-clear', 'Opus 5.6 high'],
    ['after-compact', 'Opus 5.6 high'],
    ['subscriber', 'Opus 5.6 high | 142k'],
    ['api-key-cache-cold', 'Opus 5.6 medium | 142k | cache cold'],
  ])('%s', (name, expected) => {
    const data = dataFolderForTest();
    data.write({ 'old.jsonl': responseLine(380_000) });
    const input = { ...captured(name), rate_limits: undefined, transcript_path: join(data.path, 'old.jsonl') };
    input.context_window.total_input_tokens = 12_000_000;
    expect(line(input)).toBe(expected);
  });

  test('the transcript stands in for fields that the input lacks', () => {
    const data = dataFolderForTest();
    data.write({ 'old.jsonl': responseLine(80_000, { timestamp: new Date(Date.now() - 3_700_000) }) });
    expect(line({ cwd: data.path, transcript_path: join(data.path, 'old.jsonl') })).toBe('80k | cache cold');
  });
});

test('an idle session shows the newest limits, never expired ones, and an API key shows none', () => {
  const { path } = dataFolderForTest();
  const idle = (rate_limits) => line({ cwd: path, rate_limits });
  expect(idle({ seven_day: { used_percentage: 97, resets_at: 1_700_000_000 } })).toBe('');
  line(statuslineInput(path));
  expect(idle(rateLimits({ fiveHour: 2, week: 30 }))).toBe('5h 31% | wk 48% (pace 52%)');
  expect(idle(undefined)).toBe('');
});

test('a data folder that cannot be written costs nothing on the line', () => {
  const sandbox = sandboxForTest({ isNew: true });
  dataFolderForTest(sandbox);
  sandbox.at(sandbox.home).write({ '.claude': 'a file' });
  expect(line(statuslineInput(sandbox.root))).toBe('Opus 5.6 high | 142k | 5h 31% | wk 48% (pace 52%)');
});

test('any text fits any width, and cannot move the cursor', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '支', '🚀', 'e\u0301', '\x1b', '\n'), maxLength: 30 });
  const segment = fc.record({ text, short: text, keep: fc.nat(5) });
  const property = fc.property(fc.array(segment), fc.integer({ min: -3, max: 90 }), (given, width) => {
    const fitted = fitLine(given, { width, colour: false });
    expect(columnsOf(fitted)).toBeLessThanOrEqual(Math.max(width, 0));
    expect(fitted).not.toMatch(/\p{Cc}|\p{Cs}/u);
  });
  fc.assert(property, { seed: 4 });
  expect(['支払い', '🚀', 'e\u0301'].map(columnsOf)).toEqual([6, 2, 1]);
});

describe("the user's own statusline", () => {
  async function wrapping(statusline_command, sandbox = sandboxForTest()) {
    sandbox.data.write({ 'config.json': JSON.stringify({ statusline_command }) });
    return (await sandbox.at(sandbox.root).hook('statusline', { model: { id: 'opus' } }, plain)).all;
  }

  test.each([
    ['gets the same input', 'echo mine; cat', 'mine\n{"model":{"id":"opus"}}\nopus'],
    ['may be missing', 'no-such-program', 'opus'],
    ["may be yah's", `node "${projectPath('plugin/dist/statusline.cjs')}"`, 'opus'],
  ])('%s', async (_, command, expected) => {
    expect(await wrapping(command)).toBe(expected);
  });

  test('is ended with its children when it hangs', async () => {
    const sandbox = sandboxForTest();
    expect(await wrapping('sleep 600 & echo $! > child; echo early; wait', sandbox)).toBe('early\nopus');
    const pid = sandbox.at(sandbox.root).read('child').trim();
    await expect.poll(() => identify(Number(pid)), { timeout: 30_000 }).toBeUndefined();
  });
});

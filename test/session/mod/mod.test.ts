import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../../companion/src/base/config/config.ts';
import {
  asksAQuestion,
  mayGoOn,
  taskAfterClear,
  wrapAfterCall,
} from '../../../companion/src/session/mod/after-wrap.ts';
import { asStatuslineInput } from '../../../companion/src/session/mod/engine.ts';
import { FileCopies } from '../../../companion/src/session/mod/file-copies.ts';
import { takeSnapshot } from '../../../companion/src/session/statusline/files.ts';
import { segmentsOf } from '../../../companion/src/session/statusline/segments.ts';
import { checkoutRewrite } from '../../plugin/install.ts';
import { dataFolderForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

test('Claude Code accepts the mod, so none of its imports needs Node', async () => {
  const { exitCode, all } = await sandboxForTest().run('claude', ['plugin', 'validate', projectPath('plugin')]);
  expect(all).toContain('ui.render{component=StatusLine}');
  expect(exitCode, all).toBe(0);
});

test("Codex gets the same plugin and hooks, less Claude Code's own", () => {
  const json = (path: string) => JSON.parse(readFileSync(projectPath('plugin', path), 'utf8'));
  const { hooks: file, ...manifest } = json('.codex-plugin/plugin.json');
  expect(manifest).toEqual(json('.claude-plugin/plugin.json'));
  const { PostToolUse: _, UserPromptExpansion: __, ...hooks } = json('hooks/hooks.json').hooks;
  expect(json(file)).toEqual({ hooks });
});

test.each([
  ['claude-haiku-4-5-20251001', undefined, ['Haiku 4.5', '90k']],
  ['claude-opus-4-20250514', { isWarm: false, ttl: '5m' }, ['Opus 4', '90k']],
  ['claude-fable-5-2[1m]', { isWarm: false, ttl: '1h', expiresAt: 1 }, ['Fable 5.2 PREMIUM', '90k', 'cache cold']],
  ['gateway-model', undefined, ['gateway-model', '90k']],
])("the mod's reading of %s gives the command's segments", (model, promptCache, expected) => {
  const input = asStatuslineInput({ context: { tokens: 90_000 }, rateLimits: [], promptCache }, model);
  const snapshot = takeSnapshot({ ...input, cwd: dataFolderForTest().path }, Date.now());
  expect(segmentsOf(snapshot, parseConfig({}).config).map(({ text }) => text)).toEqual(expected);
});

test('work on copies follows one file to another, writes once, and reads again only what changed', async () => {
  const sandbox = sandboxForTest();
  const [pointer, target, output] = ['pointer', 'target', 'output'].map((name) => join(sandbox.root, name));
  sandbox.at(sandbox.root).write({ pointer: target, target: 'one' });
  const calls = [];
  const files = {
    stat: async (path) => statSync(path),
    read: async (path) => calls.push(path) && readFileSync(path, 'utf8'),
    write: async (path, text) => calls.push(text) && writeFileSync(path, text),
    rename: async (from, to) => renameSync(from, to),
  };
  const copies = new FileCopies();
  const work = (disk) => disk.write(output, `saw ${disk.text(disk.text(pointer) ?? 'nowhere')}`);
  await copies.run(files, work);
  writeFileSync(target, 'three');
  await copies.run(files, work);
  expect(calls).toEqual([pointer, target, 'saw one', target, 'saw three']);
  expect(readFileSync(output, 'utf8')).toBe('saw three');
});

test('a real wrap is recognised, but not one that failed, nor text that only speaks of one', async () => {
  const repo = await checkoutRewrite(sandboxForTest());
  repo.write({ 'a.txt': 'a' });
  const { stdout } = await repo.yah(['wrap', '--message', 'Add a', '--next', 'Add b']);
  const wrapIn = (command, result) => wrapAfterCall(undefined, command, result);
  expect(wrapIn('yah wrap --stdin', { result: { stdout } })).toEqual({ hasCommitted: true, next: 'Add b' });
  expect(wrapIn('yah wrap --done', { isError: true, result: { stdout } })).toBeUndefined();
  expect(wrapIn('cat notes.txt', { result: { stdout } })).toBeUndefined();
  expect(wrapIn('cat wrap.md', { result: { stdout: 'End with "Safe to /clear."' } })).toBeUndefined();
});

test.each([
  ['the hand-over', 'yah auto --hand-over', {}, true],
  ['a hand-over that failed', 'yah auto --hand-over', { isError: true }, false],
  ['a second wrap whose proof needs a look', 'yah wrap --done', { isError: true }, false],
  ['another command', 'npm run migrate', {}, false],
  ['an edit', '', {}, false],
])('whether a wrap still ends the turn after %s', (_, command, result, stands) => {
  const wrap = { hasCommitted: true };
  expect(wrapAfterCall(wrap, command, result)).toBe(stands ? wrap : undefined);
});

test.each([
  ['Committed. **Should refunds be partial?**\n\nSafe to /clear.', true],
  ['Shall I go on? Safe to /clear.', true],
  ['It reads `cart?.total` from https://shop.test/?page=2. Safe to /clear.', false],
])('whether %j asks a question', (answer, asks) => expect(asksAQuestion(answer)).toBe(asks));

test('sessions that only reword NEXT do not go on for ever', () => {
  const [built, studied] = [true, false].map((hasCommitted) => ({ hasCommitted, next: 'Style the button' }));
  const reworded = { hasCommitted: false, next: 'Give the button a style' };
  expect([mayGoOn(built, [built]), mayGoOn(reworded, [built])]).toEqual([true, true]);
  expect([mayGoOn(studied, [built]), mayGoOn(reworded, [studied])]).toEqual([false, false]);
});

test('sessions that commit stop after ten clears with no word from the person', () => {
  const wrap = { hasCommitted: true, next: 'Style the button' };
  expect([9, 10].map((count) => mayGoOn(wrap, Array(count).fill(wrap)))).toEqual([true, false]);
});

test('only an open phase or a NEXT is taken up after a clear', () => {
  const steps = ['start', 'continue', 'watch', 'answer', 'yours', 'merge', 'ask', undefined];
  expect(steps.filter((step) => taskAfterClear(step) !== undefined)).toEqual(['start', 'continue']);
});

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asData } from '../../companion/src/agents/agent.ts';
import {
  addEvent,
  denialsOf,
  emptySummary,
  endingOf,
  parseEvent,
  toolCallsIn,
} from '../../companion/src/agents/claude-stream.ts';
import { readSliceResult } from '../../companion/src/run/decide/closing-message.ts';
import { projectPath } from '../rig/project.ts';
import { seededRuns, textOf } from '../rig/seeded.ts';

const captured = (name: string) =>
  readFileSync(projectPath('test/fixtures/stream', `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n');

function read(lines: string[], needs = {}, exit = {}) {
  const summary = emptySummary();
  const events = lines.flatMap((line) => parseEvent(line) ?? []);
  const mode = events.find((event) => event.subtype === 'init')?.permissionMode;
  for (const event of events) addEvent(summary, event, { mode, ...needs });
  return {
    ...endingOf(summary, { complaint: '', ...exit }, ''),
    denials: denialsOf(summary).map(({ refusedBy }) => refusedBy),
  };
}

test.each([
  ['success', { kind: 'answered', denials: [] }],
  ['api-429', { kind: 'overloaded' }],
  ['api-500', { kind: 'overloaded' }],
  ['api-529', { kind: 'overloaded' }],
  ['usage-limit-reached', { kind: 'limited', window: 'five_hour', resetsAt: 1798799079 }],
  ['budget-exhausted', { kind: 'failed', reason: expect.stringContaining('budget') }],
  ['sigint', { kind: 'failed' }],
  ['auto-mode-unchecked', { kind: 'cannot-start' }],
  ['skill-inline-command-failed', { kind: 'cannot-start' }],
  ['auto-mode-flagged', { kind: 'answered', denials: ['auto_mode'] }],
  ['hook-denial', { kind: 'answered', denials: ['hook'] }],
  ['deny-rule', { kind: 'answered', denials: ['rule'] }],
  ['json-schema', { kind: 'answered', structured: expect.any(Object) }],
  ['background-two-results', { kind: 'answered', text: expect.stringContaining('YAH-RESULT:') }],
])('the captured stream %s', (name, expected) => {
  expect(read(captured(name))).toMatchObject(expected);
});

test('a missing skill and a wrong mode are told from init alone', () => {
  expect(read(captured('unknown-slash-command'), { skill: 'yah:resume' }).kind).toBe('cannot-start');
  expect(read(captured('auto-mode-unavailable'), { mode: 'auto' }).kind).toBe('cannot-start');
});

test('a result outlives the timeout that follows it, but nothing outlives a stop', () => {
  expect(read(captured('success'), {}, { cutOff: 'timeout' }).kind).toBe('answered');
  expect(read(captured('success').slice(0, -1), {}, { cutOff: 'timeout' }).kind).toBe('failed');
  expect(read(captured('success'), {}, { cutOff: 'aborted' }).kind).toBe('aborted');
});

test('no stray line, and nothing that a tool prints, changes how a session ended', () => {
  const lines = captured('success');
  const printed = fc
    .oneof(fc.string(), fc.constantFrom(...captured('usage-limit-reached'), ...captured('api-529')))
    .map((content) =>
      JSON.stringify({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'a', content }] } }),
    );
  const torn = fc
    .tuple(fc.constantFrom(...captured('api-500')), fc.nat(200))
    .map(([line, end]) => line.slice(0, Math.min(end, line.length - 1)));
  const noise = fc.array(
    fc.tuple(fc.nat(lines.length), fc.oneof(fc.string({ unit: 'binary' }), fc.json(), printed, torn)),
  );
  const property = fc.property(noise, (insertions) => {
    const noisy = [...lines];
    for (const [index, line] of insertions) noisy.splice(index, 0, line);
    expect(read(noisy)).toEqual(read(lines));
  });
  fc.assert(property, seededRuns(200));
});

test('an event with any value in any field throws nothing, and turns no failure into an answer', () => {
  const lines = ['api-500', 'hook-denial', 'usage-limit-reached'].map(captured);
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant({ toString: 1 }));
  const property = fc.property(fc.constantFrom(...lines), fc.noBias(fc.nat()), value, (stream, at, other) => {
    const keys = [...new Set(stream.join().match(/(?<=")\w+(?=":)/g))].filter((key) => key !== 'is_error');
    const swap = (key, old) => (key === keys[at % keys.length] ? other : old);
    const changed = stream.map((line) => JSON.stringify(JSON.parse(line, swap)));
    for (const event of changed.flatMap((line) => parseEvent(line) ?? [])) toolCallsIn(event);
    expect([read(changed).kind, read(stream).kind]).not.toEqual(['answered', expect.not.stringMatching('answered')]);
  });
  fc.assert(property, seededRuns(100));
});

test('a tool call whose command is no text has no subject', () => {
  const content = [{ type: 'tool_use', name: 'Bash', input: { command: { toString: 1 } } }];
  expect(toolCallsIn({ type: 'assistant', message: { content } })).toEqual(['Bash']);
});

test('whatever a session says, only its last line is its result', () => {
  const said = textOf([...' \n`*>a', '\r\n', '```', 'YAH-RESULT: ', 'phase-done', 'blocked']);
  const property = fc.property(said, (text) => {
    expect(readSliceResult(`${text}\nYAH-RESULT: progress`)?.kind).toBe('progress');
    expect(readSliceResult(`${text}\nMore to say.`)).toBeUndefined();
  });
  fc.assert(property, seededRuns(200));
});

test.each([
  ['Did it.\nYAH-RESULT: phase-done\n', { kind: 'phase-done', summary: 'Did it.' }],
  ['`YAH-RESULT: progress`', { kind: 'progress' }],
  ['**YAH-RESULT:** progress', { kind: 'progress' }],
  ['Did it.\r\n```\r\nYAH-RESULT: progress\r\n```', { kind: 'progress', summary: 'Did it.' }],
  ['YAH-RESULT: needs-human: Which one?', { kind: 'needs-human', detail: 'Which one?' }],
  ['No access.\nYAH-RESULT: blocked', { kind: 'blocked', detail: 'No access.' }],
  ['YAH-RESULT: phase-done\nis what I will say later.', undefined],
  ['I am not ready to say YAH-RESULT: phase-done', undefined],
  ['YAH-RESULT: phase-done once the tests pass', undefined],
  ['> YAH-RESULT: phase-done', undefined],
  ['', undefined],
])('the result of %j', (text, expected) => {
  expect(readSliceResult(text)).toEqual(expected && expect.objectContaining(expected));
});

test('text cannot end the mark that makes it data', () => {
  const piece = fc.constantFrom('<', '/', 'data', 'DATA', '>', ' ', '\n', '</data>', 'x');
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(asData('CI', pieces.join('')).match(/<\s*\/\s*data\s*>/gi)).toHaveLength(1);
  });
  fc.assert(property, seededRuns(100));
});

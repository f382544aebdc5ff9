import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokenTotals } from '../../../companion/src/agents/usage/totals.ts';
import { readContext } from '../../../companion/src/agents/usage/transcript.ts';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { responseLine } from '../../rig/session.ts';

const real = (name) => readFileSync(projectPath('test/fixtures/transcript', `${name}.jsonl`), 'utf8');
const boundary = real('compacted')
  .split('\n')
  .find((line) => line.includes('compact_boundary'));
const toolResult = (length) => `${JSON.stringify({ type: 'user', message: { content: 'é"usage"'.repeat(length) } })}\n`;

function transcript(text, { data } = sandboxForTest()) {
  data.write({ 'session.jsonl': text });
  return join(data.path, 'session.jsonl');
}

test.each([
  ['a real session', real('main'), 142_100],
  ['a compaction', `${responseLine(380_000)}${boundary}\n`, 2_677],
  ['a response after a compaction', `${boundary}\n${responseLine(9_000)}`, 9_000],
  ['an API error', responseLine(9_000) + responseLine(10, { model: '<synthetic>' }), 9_000],
  ["a subagent's response", responseLine(9_000) + responseLine(500, { isSidechain: true }), 9_000],
  ['a half-written line', responseLine(9_000) + responseLine(500).slice(0, -9), 9_000],
  ['a tool result of megabytes', responseLine(9_000) + toolResult(300_000), 9_000],
  ['no response', toolResult(1), undefined],
  ['nothing', '', undefined],
])('the context after %s', (_, text, tokens) => {
  expect(readContext(transcript(text))?.tokens).toBe(tokens);
});

test('the last response is found wherever the reads divide the file', () => {
  const sandbox = sandboxForTest();
  const filler = fc.array(fc.nat(6_000), { maxLength: 4 }).map((lengths) => lengths.map(toolResult).join(''));
  const property = fc.property(filler, fc.nat(70_000), filler, (before, length, after) => {
    const text = responseLine(500) + before + responseLine(9_000, { padding: 'x'.repeat(length) }) + after;
    expect(readContext(transcript(text, sandbox)).tokens).toBe(9_000);
  });
  fc.assert(property, { seed: 4, numRuns: 40 });
});

test('totals count lines longer than one read, and a last line with no ending', () => {
  const lines = [10, 700_000, 700_000, 2_500_000, 10].map((length, id) =>
    responseLine(100, { id: `msg_${id}`, padding: 'é'.repeat(length / 2) }),
  );
  expect(tokenTotals(transcript(lines.join('').trimEnd(), sandboxForTest()))).toMatchObject({ requests: 5 });
});

test('totals count a response once, however many lines repeat it, and include subagents', () => {
  const sandbox = sandboxForTest();
  const path = transcript(real('main'), sandbox);
  expect(tokenTotals(path)).toEqual({
    subagents: 0,
    input: 300,
    cacheWrite: 6_000,
    cacheRead: 420_000,
    output: 60,
    requests: 3,
  });
  sandbox.data.write({ 'session/subagents/agent-1.jsonl': responseLine(1_010, { timestamp: '2027-02-01' }) });
  expect(tokenTotals(path)).toMatchObject({ cacheRead: 421_000, requests: 4 });
  expect(tokenTotals(path, { since: Date.parse('2027-01-15') })).toMatchObject({ cacheRead: 1_000, requests: 1 });
});

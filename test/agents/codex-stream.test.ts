import { expect, test } from 'vitest';
import { costOf, endingOfFailure } from '../../companion/src/agents/codex-stream.ts';

const now = new Date(2027, 0, 2, 11, 33).getTime();
const limit = (when: string) => `You’ve hit your usage limit. Upgrade to Pro or try again at ${when}.`;
const seconds = (day: number, hour: number, minute: number) => new Date(2027, 0, day, hour, minute).getTime() / 1000;

test.each([
  [limit('12:33 PM'), { kind: 'limited', window: 'five_hour', resetsAt: seconds(2, 12, 34) }],
  [limit('Jan 5th, 2027 3:05 PM'), { kind: 'limited', window: 'Codex usage', resetsAt: seconds(5, 15, 6) }],
  ['Quota exceeded. Check your plan and billing details.', { kind: 'limited', window: 'Codex usage' }],
  ['We’re currently experiencing high demand, which may cause temporary errors.', { kind: 'overloaded' }],
  ['exceeded retry limit, last status: 429 Too Many Requests', { kind: 'overloaded' }],
  ['unexpected status 503 Service Unavailable: down', { kind: 'overloaded' }],
  ['unexpected status 401 Unauthorized: no', { kind: 'cannot-start' }],
  ['unexpected status 404 Not Found: The model does not exist', { kind: 'failed' }],
])('"%s" is told apart from the other failures', (message, ending) => {
  expect(endingOfFailure(message, now)).toMatchObject({ ...ending, reason: expect.stringContaining(message) });
});

test('cached tokens have their own price, and are not paid for twice', () => {
  const usage = { input_tokens: 3_000_000, cached_input_tokens: 2_000_000, output_tokens: 100_000 };
  expect(costOf(usage, { input: 2, cached_input: 0.25, output: 10 })).toBe(3.5);
});

test('with no prices in the config a session still costs something, so a cap in dollars holds', () => {
  expect(costOf({ input_tokens: 3_000_000, cached_input_tokens: 2_000_000, output_tokens: 100_000 })).toBe(3.4);
  expect(costOf({ input_tokens: 100, cached_input_tokens: 0, output_tokens: 20 })).toBe(0.01);
});

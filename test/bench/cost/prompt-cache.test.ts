import { expect, test } from 'vitest';
import { promptCache } from './prompt-cache.ts';

const marked = (text: string, ttl?: string) => ({ type: 'text', text, cache_control: { type: 'ephemeral', ttl } });
const request = (system: string, said: string[], model = 'one') => ({
  model,
  system: [marked(system, '1h')],
  messages: said.map((text, index) => ({ role: 'user', content: index < said.length - 1 ? text : [marked(text)] })),
});

test('a request reads the longest prefix that was marked before, and writes the rest', () => {
  const send = promptCache();
  const rules = 'r'.repeat(8_000);
  const first = send(request(rules, ['a']));
  const { ephemeral_1h_input_tokens: system, ephemeral_5m_input_tokens: message } = first.cache_creation;
  expect([first.cache_read_input_tokens, system > 2_000, message > 0]).toEqual([0, true, true]);

  const readBy = (...parts) => send(request(...parts)).cache_read_input_tokens;
  expect(readBy(rules, ['a', 'b'])).toBe(system + message);
  expect(readBy(rules, ['c'])).toBe(system);
  expect(readBy(rules, ['a', ...Array(25).fill('far')])).toBe(system);
  expect([readBy(`${rules}.`, ['a']), readBy(rules, ['a'], 'another')]).toEqual([0, 0]);
  expect(send(request('too short', ['a'])).cache_creation_input_tokens).toBe(0);
});

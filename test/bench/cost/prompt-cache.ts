// The API's prompt cache, by its published rules, so that the scripted model can answer with the usage of a real one.
import { createHash } from 'node:crypto';

/** The tokenizer is not public. Both sides of a comparison are counted alike. */
export const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

const SHORTEST_CACHED = 1024;
const LOOK_BACK = 20;

/** Dollars for a million tokens, by family. The benchmark stops if the pinned `claude` prices a side differently. */
const PRICES = { sonnet: { input: 2, cached: 0.1, output: 10 }, opus: { input: 4, cached: 0.2, output: 20 } };

/** What the API would charge for one response. */
export function priceOf(model: string, usage): number {
  const { input, cached, output } = PRICES[model.split('-')[1]];
  const { ephemeral_5m_input_tokens: brief, ephemeral_1h_input_tokens: long } = usage.cache_creation;
  const sent = usage.input_tokens + 1.25 * brief + 2 * long;
  return (sent * input + usage.cache_read_input_tokens * cached + usage.output_tokens * output) / 1e6;
}

/** A request's prompt in the order in which it is cached: tools, system prompt, messages. */
export function blocksOf({ tools = [], system = [], messages }) {
  const asBlocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
  return [
    ...tools.filter((tool) => !tool.defer_loading),
    // This line tells the API which client calls. It differs from one session to the next, and is no part of the prompt.
    ...asBlocks(system).filter(({ text }) => !text.startsWith('x-anthropic-billing-header:')),
    ...messages.flatMap(({ role, content }) => asBlocks(content).map((block) => ({ role, ...block }))),
  ];
}

/** Answers with the input usage of each request in turn. No entry expires. */
export function promptCache() {
  const stored = new Set<string>();
  return (body) => {
    const hash = createHash('sha256').update(body.model);
    let total = 0;
    const prefixes = blocksOf(body).map(({ cache_control: mark, ...block }) => {
      total += tokensIn(block);
      const key = hash
        .update(JSON.stringify(Object.entries(block).sort()))
        .copy()
        .digest('hex');
      return { key, tokens: total, ttl: mark && total >= SHORTEST_CACHED ? (mark.ttl ?? '5m') : undefined };
    });
    const isLookedAt = (index: number) => prefixes.slice(index, index + LOOK_BACK).some(({ ttl }) => ttl);
    const read = prefixes.findLast(({ key }, index) => stored.has(key) && isLookedAt(index))?.tokens ?? 0;
    const written = { '5m': 0, '1h': 0 };
    let cached = read;
    for (const { key, tokens, ttl } of prefixes) {
      if (!ttl || tokens <= read) continue;
      stored.add(key);
      written[ttl] += tokens - cached;
      cached = tokens;
    }
    return {
      input_tokens: total - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
      cache_creation: { ephemeral_5m_input_tokens: written['5m'], ephemeral_1h_input_tokens: written['1h'] },
    };
  };
}

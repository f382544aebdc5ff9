// What `codex exec --json` says. It reports a failure only as a sentence, so the kind of failure is read from that.
import * as z from 'zod';
import type { Config } from '../base/config/config.ts';
import { parseJson } from '../base/files/json.ts';
import type { Ending } from './agent.ts';

const itemSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  command: z.string().optional(),
  changes: z.array(z.object({ path: z.string() })).catch([]),
});
const tokens = z.number().catch(0);
const usageSchema = z.object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens });

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started') }),
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({ type: z.literal('turn.completed'), usage: usageSchema.optional().catch(undefined) }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export const parseCodexEvent = (line: string) => eventSchema.safeParse(parseJson(line)).data;

export function toolCallIn({ command, changes }: z.infer<typeof itemSchema>): string | undefined {
  return command ?? (changes.length > 0 ? `Edit ${changes.map(({ path }) => path).join(' ')}` : undefined);
}

/** Dollars for a million tokens, where the config gives no prices. An estimate, so that a cap in dollars always holds. */
export const ASSUMED_PRICES = { input: 2, cached_input: 0.2, output: 10 };
/** What one request is taken to have used, in a session that ended without reporting its tokens. */
const ASSUMED_REQUEST = { input_tokens: 50_000, cached_input_tokens: 45_000, output_tokens: 1_000 };

/** Codex reports tokens and no price. The cost is rounded up to a cent. */
export function costOf(usage: z.infer<typeof usageSchema>, prices: Config['codex_prices'] = {}): number {
  const { input = ASSUMED_PRICES.input, output = ASSUMED_PRICES.output } = prices;
  const cached_input = prices.cached_input ?? prices.input ?? ASSUMED_PRICES.cached_input;
  const fresh = usage.input_tokens - usage.cached_input_tokens;
  const millionths = fresh * input + usage.cached_input_tokens * cached_input + usage.output_tokens * output;
  return Math.ceil(millionths / 10_000) / 100;
}

export const assumedCostOf = (requests: number, prices: Config['codex_prices']) =>
  requests * costOf(ASSUMED_REQUEST, prices);

const OUTAGE =
  /high demand|at capacity|status:? (408|429|5\d\d)\b|stream disconnected|error sending request|timed out/i;
/** A reset that is further off than this is not the five-hour window's. */
const LONGEST_SHORT_WINDOW_MS = 5.25 * 3_600_000;

export function endingOfFailure(message: string, now: number): Ending {
  const reason = `codex failed: ${message}`;
  if (/hit your usage limit|quota exceeded|out of credits/i.test(message)) {
    const reset = resetIn(message, now);
    const isShort = reset !== undefined && reset - now <= LONGEST_SHORT_WINDOW_MS;
    return { kind: 'limited', window: isShort ? 'five_hour' : 'Codex usage', resetsAt: reset && reset / 1000, reason };
  }
  if (/status:? 40[13]\b|sign in again|missing environment variable/i.test(message))
    return { kind: 'cannot-start', reason: `${reason} Check \`codex login status\`.` };
  return { kind: OUTAGE.test(message) ? 'overloaded' : 'failed', reason };
}

/** "try again at 3:05 PM", or "at Jan 5th, 2027 3:05 PM", in local time. The seconds are cut off, so a minute is added. */
function resetIn(message: string, now: number): number | undefined {
  const [, day, time] = message.match(/try again at (?:(\w+ \d+\w*, \d{4}) )?(\d+:\d\d [AP]M)/i) ?? [];
  const date = day?.replace(/(?<=\d)[a-z]+/, '') ?? new Date(now).toDateString();
  return time ? Date.parse(`${date} ${time}`) + 60_000 || undefined : undefined;
}

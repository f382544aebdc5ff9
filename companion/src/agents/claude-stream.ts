// A headless session's stream, in both directions. Of what comes out only typed events count: text in a tool's output
// decides nothing. What goes in follows the protocol of Claude Code's Agent SDK, where a hook needs no process of its own.
import type { Writable } from 'node:stream';
import * as z from 'zod';
import { asRecord, asText, parseJson } from '../base/files/json.ts';
import { type Conversation, cutShort, type Ending } from './agent.ts';
import type { Exit } from './supervise.ts';
import { contextOf, tokensOf } from './usage/transcript.ts';

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const block = z.object({
  type: z.string(),
  id: maybe(z.string()),
  name: maybe(z.string()),
  input: maybe(z.record(z.string(), z.unknown())),
  tool_use_id: maybe(z.string()),
  text: maybe(z.string()),
  content: z.unknown().optional(),
});
const message = z.object({ id: maybe(z.string()), content: z.array(block), usage: z.unknown().optional() });

const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    tag: maybe(z.string()),
    model: maybe(z.string()),
    permissionMode: maybe(z.string()),
    slash_commands: maybe(z.array(z.string())),
  }),
  z.object({ type: z.literal('assistant'), message, error: maybe(z.string()), parent_tool_use_id: maybe(z.string()) }),
  z.object({
    type: z.literal('user'),
    message,
    tool_result_meta: maybe(z.array(z.object({ id: z.string(), refused_by: maybe(z.string()) }))),
  }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({ subtype: z.string(), input: maybe(z.object({ agent_id: z.unknown().optional() })) }),
  }),
  z.object({ type: z.literal('control_response') }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.looseObject({
      status: maybe(z.string()),
      resetsAt: maybe(z.number()),
      rateLimitType: maybe(z.string()),
    }),
  }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean().catch(true),
    result: maybe(z.string()),
    errors: maybe(z.array(z.string())),
    terminal_reason: maybe(z.string()),
    api_error_status: maybe(z.number()),
    num_turns: maybe(z.number()),
    total_cost_usd: maybe(z.number()),
    structured_output: z.unknown().optional(),
    permission_denials: maybe(
      z.array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: z.unknown().optional() })),
    ),
  }),
]);

export type StreamEvent = z.infer<typeof eventSchema>;
type ResultEvent = Extract<StreamEvent, { type: 'result' }>;

export function parseEvent(line: string): StreamEvent | undefined {
  return eventSchema.safeParse(parseJson(line)).data;
}

export interface DeniedCall {
  tool: string;
  /** The command or path. */
  subject: string;
  /** `hook`, `rule` or `auto_mode`. */
  refusedBy?: string;
  reason: string;
}

export interface Needs {
  mode: string;
  skill?: string;
}

export interface StreamSummary {
  model?: string;
  /** Why this session must not go on. */
  unfit?: string;
  signedOut?: boolean;
  limit?: { window: string; resetsAt?: number };
  /** Background work can add a second result. Cost is cumulative over them, and denials are not. */
  results: ResultEvent[];
  /** The last message that gave a result. A Stop hook or background work can add turns after it that give none. */
  closing?: { id?: string; text: string };
  /** Of the main thread. */
  context?: Pick<Conversation, 'openingTokens' | 'contextTokens' | 'cache'>;
  refusals: Map<string, Pick<DeniedCall, 'refusedBy' | 'reason'>>;
  finished: boolean;
}

export const emptySummary = (): StreamSummary => ({ results: [], refusals: new Map(), finished: false });

/** Adds one event to what is known. Keeps no tool output, so memory does not grow with the stream. */
export function addEvent(summary: StreamSummary, event: StreamEvent, needs: Needs): void {
  if (event.type === 'result') {
    summary.results.push(event);
    summary.finished = true;
  } else if (event.type === 'rate_limit_event') {
    const { status, rateLimitType, resetsAt } = event.rate_limit_info;
    summary.limit = status === 'rejected' ? { window: rateLimitType ?? 'five_hour', resetsAt } : undefined;
  } else if (event.type === 'assistant') {
    summary.signedOut = event.error === 'authentication_failed' || event.error === 'billing_error';
    const { id, content, usage } = event.message;
    if (!event.parent_tool_use_id) addUsage(summary, usage);
    for (const { type, text } of event.parent_tool_use_id ? [] : content) {
      if (text?.includes('YAH-RESULT:')) summary.closing = { id, text };
      // A message that goes on to call a tool did not end the work.
      if (type === 'tool_use' && summary.closing?.id === id) summary.closing = undefined;
    }
  } else if (event.type === 'user') {
    for (const { id, refused_by: refusedBy } of event.tool_result_meta ?? []) {
      const content = event.message.content.find((each) => each.tool_use_id === id)?.content;
      if (refusedBy) summary.refusals.set(id, { refusedBy, reason: typeof content === 'string' ? content : '' });
    }
  } else if (event.type === 'system' && event.subtype === 'init') {
    summary.model = event.model;
    summary.finished = false;
    summary.unfit ??= unfitAtStart(event, needs);
  } else if (event.type === 'system' && event.tag === 'auto_mode_no_server_check') {
    summary.unfit ??=
      'Auto mode cannot check actions through this endpoint. Check ANTHROPIC_BASE_URL and any gateway in between.';
  }
}

function addUsage(summary: StreamSummary, usage: unknown): void {
  const tokens = tokensOf(usage);
  const contextTokens = contextOf(tokens);
  // An API error comes as a message with no usage.
  if (contextTokens === 0) return;
  const { openingTokens = contextTokens, cache = 'none' } = summary.context ?? {};
  const isForAnHour = Boolean(asRecord(asRecord(usage)?.cache_creation)?.ephemeral_1h_input_tokens);
  const written = isForAnHour ? '1h' : '5m';
  summary.context = { openingTokens, contextTokens, cache: tokens.cacheWrite > 0 ? written : cache };
}

function unfitAtStart(init: Extract<StreamEvent, { type: 'system' }>, { mode, skill }: Needs): string | undefined {
  if (skill && !init.slash_commands?.includes(skill)) {
    return `The session has no /${skill}, so the yah plugin did not load. Check --plugin-dir, and run \`yah doctor\`.`;
  }
  if (init.permissionMode === mode) return undefined;
  return `The session started in permission mode "${init.permissionMode}", not "${mode}". Check that your model and settings allow it.`;
}

export function denialsOf({ results, refusals }: StreamSummary): DeniedCall[] {
  return results
    .flatMap((result) => result.permission_denials ?? [])
    .map(({ tool_name, tool_use_id, tool_input }) => ({
      tool: tool_name,
      subject: subjectOf(tool_input),
      reason: '',
      ...refusals.get(tool_use_id),
    }));
}

/** One line for each tool that the event calls. */
export function toolCallsIn(event: StreamEvent): string[] {
  if (event.type !== 'assistant') return [];
  const calls = event.message.content.filter((each) => each.type === 'tool_use');
  return calls.map(({ name, input }) => `${name} ${subjectOf(input)}`.trim());
}

function subjectOf(input: unknown): string {
  const { command, file_path, pattern, url, skill, description } = (input ?? {}) as Record<string, unknown>;
  return [command, file_path, pattern, url, skill, description].map(asText).find(Boolean) ?? '';
}

const MODEL_REFUSED = /\b(model|opus|fable)\b.*\b(not available|access)|\b(access|invalid)\b.*\bmodel\b/i;

export function endingOf(summary: StreamSummary, exit: Exit, loginAdvice: string): Ending {
  if (summary.unfit) return { kind: 'cannot-start', reason: summary.unfit };
  const cut = cutShort(exit);
  if (cut && (cut.kind === 'aborted' || !summary.finished)) return cut;

  const last = summary.results.at(-1);
  if (!last) {
    const said = exit.complaint ? ` It said: ${exit.complaint}` : '';
    if (summary.model === undefined) return { kind: 'cannot-start', reason: `claude did not start.${said}` };
    return { kind: 'failed', reason: `claude ended without a result.${said}` };
  }
  const said = last.result || last.errors?.join(' ') || last.terminal_reason || 'no reason given';
  if (!last.is_error) {
    if (last.num_turns === 0) return { kind: 'cannot-start', reason: `The prompt never reached the model: ${said}` };
    const text = last.result?.includes('YAH-RESULT:') ? last.result : (summary.closing?.text ?? last.result);
    return { kind: 'answered', text: text ?? '', structured: last.structured_output };
  }
  if (last.terminal_reason === 'budget_exhausted') {
    return { kind: 'failed', reason: 'The session reached its budget. Raise --budget, or split the phase.' };
  }
  if (last.terminal_reason !== 'api_error') return { kind: 'failed', reason: `The session ended in an error: ${said}` };

  const status = last.api_error_status;
  // On extra usage the limit reads as rejected while requests go on being served.
  if (summary.limit && status === 429) return { kind: 'limited', ...summary.limit, reason: said };
  if (status === 404 || ((status === 400 || status === 403) && !summary.signedOut && MODEL_REFUSED.test(said)))
    return { kind: 'failed', reason: `The API refused the request (${status}): ${said}`, lacksModel: true };
  if (summary.signedOut || status === 401 || status === 403) {
    return { kind: 'cannot-start', reason: `claude could not log in: ${said.replace(/\.?$/, '.')} ${loginAdvice}` };
  }
  // No status means that the server was never reached.
  if (status === undefined || status === 408 || status === 429 || status >= 500) {
    return { kind: 'overloaded', reason: said };
  }
  return { kind: 'failed', reason: `The API refused the request (${status}): ${said}` };
}

type ControlRequest = Extract<StreamEvent, { type: 'control_request' }>;

/** What to tell the model before its next turn, given the size of its context. */
export type Nudger = (session: { id: string; contextTokens: number }) => Promise<string | undefined>;

const HOOK = 'PostToolBatch';

export function controlSession(stdin: Writable) {
  const send = (message: object) => stdin.writable && stdin.write(`${JSON.stringify(message)}\n`);
  return {
    askBetweenTools() {
      const hooks = { [HOOK]: [{ hookCallbackIds: ['nudge'] }] };
      send({ type: 'control_request', request_id: 'hooks', request: { subtype: 'initialize', hooks } });
    },
    /** Only the last block is searched for commands and @file mentions. */
    prompt(blocks: string[]) {
      send({ type: 'user', message: { role: 'user', content: blocks.map((text) => ({ type: 'text', text })) } });
    },
    /** Every request gets an answer, since the session waits for one. */
    async answer({ request_id, request }: ControlRequest, nudge: () => Promise<string | undefined> | undefined) {
      const respond = (response: object) => send({ type: 'control_response', response: { request_id, ...response } });
      if (request.subtype !== 'hook_callback')
        return respond({ subtype: 'error', error: 'Nobody is there to answer.' });
      // A subagent must not use up the main thread's nudge.
      const additionalContext = asText(request.input?.agent_id) ? undefined : await nudge()?.catch(() => undefined);
      const response = additionalContext ? { hookSpecificOutput: { hookEventName: HOOK, additionalContext } } : {};
      return respond({ subtype: 'success', response });
    },
    /** The program exits once its stdin has ended and its work is done. */
    close: () => void stdin.end(),
  };
}

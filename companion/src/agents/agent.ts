// What Claude and Codex have in common: what a session is given, and how it can end.
import type { DeniedCall } from './claude-stream.ts';
import type { Exit, TimeLimits } from './supervise.ts';
import type { Tokens } from './usage/transcript.ts';

/** What every session is given, whatever it is for. */
export interface Terms extends TimeLimits {
  /** A UUID. */
  id: string;
  budgetUsd: number;
  env?: NodeJS.ProcessEnv;
  /** Gets each raw line of the stream. */
  record?(line: string): void;
  onToolCall?(call: string): void;
}

export interface Question {
  /** The folder that the agent may read. */
  cwd: string;
  /** Other people's text, such as a diff. It reaches the model as it is. */
  material: string;
  instructions: string;
  /** A JSON Schema for the answer. The caller still validates what comes back. */
  schema?: object;
}

/** What decides whether a session is worth resuming, and what that takes. */
export interface Conversation {
  id: string;
  /** With the sessions that it resumed, as Claude Code counts it. */
  totalUsd: number;
  /** The size of its very first request, and of its last. */
  openingTokens: number;
  contextTokens: number;
  /** How long the API keeps its prompts. */
  cache: 'none' | '5m' | '1h';
}

export interface Session {
  ending: Ending;
  usd: number;
  turns: number;
  model: string;
  denials: DeniedCall[];
  /** With its subagents'. */
  tokens?: Tokens;
  conversation?: Conversation;
}

export interface Agent {
  /** Model and effort, as the config names them. */
  name: string;
  ask(question: Question, terms: Terms): Promise<Session>;
}

/** How a session ended. An outage, a spent allowance and a failure each ask for something else. */
export type Ending =
  | { kind: 'answered'; text: string; structured?: unknown }
  /** `resetsAt` is in epoch seconds. */
  | { kind: 'limited'; window: string; resetsAt?: number; reason: string }
  | { kind: 'overloaded'; reason: string }
  /** No other session would fare better until a person acts. */
  | { kind: 'cannot-start'; reason: string }
  /** With `lacksModel`, the account cannot use the model that was asked for. */
  | { kind: 'failed'; reason: string; lacksModel?: boolean }
  | { kind: 'aborted'; reason: string };

/** An ending that is no fault of the session's, so it does not count as a slice. */
export type Interruption = Extract<Ending, { kind: 'limited' | 'overloaded' }>;

export const isInterruption = (ending: Ending): ending is Interruption =>
  ending.kind === 'limited' || ending.kind === 'overloaded';

/** The ending of a program that yah cut short, or undefined when its own words decide. */
export function cutShort({ cutOff }: Exit): Ending | undefined {
  if (cutOff === 'aborted') return { kind: 'aborted', reason: 'The session was stopped.' };
  if (cutOff === 'timeout') return { kind: 'failed', reason: 'The session ran out of time.' };
  if (cutOff === 'idle') return { kind: 'failed', reason: 'The session went silent for longer than run_idle_minutes.' };
  return undefined;
}

/** Marks other people's text, so that a model can tell it from its instructions. The text cannot end the mark. */
export function asData(source: string, text: string): string {
  return `<data source="${source}">\n${text.replace(/<(?=\s*\/?\s*data\b)/gi, '&lt;')}\n</data>`;
}

/** Sets a maintainer's words apart. They are not data, since the session is to act on them. */
export const asQuotation = (text: string) => text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ');

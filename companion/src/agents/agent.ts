// The one interface behind which Claude and Codex answer a read-only question.
import type { Denial } from './claude-stream.ts';
import type { Ending } from './ending.ts';
import type { Limits } from './supervise.ts';
import type { Tokens } from './usage/transcript.ts';

/** What every session is given, whatever it is for. */
export interface Terms extends Limits {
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
  denials: Denial[];
  /** With its subagents'. */
  tokens?: Tokens;
  conversation?: Conversation;
}

export interface Agent {
  /** Model and effort, as the config names them. */
  name: string;
  ask(question: Question, terms: Terms): Promise<Session>;
}

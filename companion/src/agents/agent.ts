// The one interface behind which Claude and Codex answer a read-only question.
import type { Denial } from './claude-stream.ts';
import type { Ending } from './ending.ts';
import type { Limits } from './supervise.ts';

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

export interface Session {
  ending: Ending;
  usd: number;
  turns: number;
  model: string;
  denials: Denial[];
}

export interface Agent {
  /** Model and effort, as the config names them. */
  name: string;
  ask(question: Question, terms: Terms): Promise<Session>;
}

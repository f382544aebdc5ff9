// A session changes files only while a tool runs. What changes in the pauses, while the model thinks, is a person's.
import { appendFileSync, lstatSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asRecord, asText, parseJson } from '../files/json.ts';
import { ifPresent, readIfPresent } from '../files/read.ts';
import type { HookInput } from '../hook-io/hook.ts';
import { RAILS_FOLDER } from './rails-folder.ts';

interface Mark {
  at: number;
  pauses: boolean;
  /** The file that the tool is about to write. */
  edits?: string;
}

export const PAUSES_FILE = 'pauses';
/** The hook events at which a pause begins. Any other ends it. */
const PAUSING = ['UserPromptSubmit', 'PostToolBatch'];

export const pausesPath = (gitDir: string) => join(gitDir, RAILS_FOLDER, PAUSES_FILE);

export function markEvent(path: string, { hook_event_name, agent_id, tool_name, tool_input }: HookInput): void {
  // The tool that started a subagent is still running.
  const pauses = PAUSING.includes(asText(hook_event_name) ?? '') && !agent_id;
  const edits = tool_name === 'Edit' || tool_name === 'Write' ? asText(asRecord(tool_input)?.file_path) : undefined;
  // The disk's own clock, which may be coarser than this machine's, or another machine's.
  appendFileSync(path, '\n');
  appendFileSync(path, `${JSON.stringify({ at: statSync(path).ctimeMs, pauses, edits } satisfies Mark)}\n`);
}

/** Those of `files` that last changed in a pause. One that the session made or edited stays its own. */
export function changedInAPause(path: string, root: string, files: string[]): string[] {
  const marks = (readIfPresent(path) ?? '').split('\n').flatMap((line) => (line && (parseJson(line) as Mark)) || []);
  const pauses = marks.flatMap(({ at, pauses }, index) =>
    pauses ? { from: at, until: marks[index + 1]?.at ?? Infinity } : [],
  );
  const edited = new Set(marks.map(({ edits }) => edits && resolve(edits)));
  const isPaused = (time: number) => pauses.some(({ from, until }) => from < time && time < until);
  return files.filter((file) => {
    const { ctimeMs = 0, birthtimeMs = 0 } = ifPresent(() => lstatSync(join(root, file))) ?? {};
    const isMadeByATool = birthtimeMs > (marks[0]?.at ?? 0) && !isPaused(birthtimeMs);
    return isPaused(ctimeMs) && !isMadeByATool && !edited.has(resolve(root, file));
  });
}

export function forgetPauses(path: string): void {
  rmSync(path, { force: true });
}

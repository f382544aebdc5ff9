// A session changes files only while a tool runs. What changes in the pauses, while the model thinks, is a person's.
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asRecord, asText, parseJson } from '../../base/files/json.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { lstatIfPresent } from '../../base/files/stat.ts';
import type { HookInput } from '../../base/hook-io/hook.ts';

interface Mark {
  at: number;
  pauses: boolean;
  /** The file that the tool is about to write. */
  edits?: string;
  /** The tool starts a job in the background, which may write at any time from then on. */
  lingers?: boolean;
}

export const PAUSES_FILE = 'pauses';
/** The hook events at which a pause begins. Any other ends it. */
const PAUSING = ['UserPromptSubmit', 'PostToolBatch'];
// The shell parser would be nearly all of a hook that runs twice for each tool call.
const QUOTED = /<<-? *['"]?(\w+).*?\n\s*\1\b|'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs;
const LONE_AMPERSAND = /(?<![&|<>])&(?![&>])/;

export const pausesPath = (gitDir: string) => join(gitDir, 'yah-guard', PAUSES_FILE);

export function markEvent(path: string, { hook_event_name, agent_id, tool_name, tool_input }: HookInput): void {
  // The tool that started a subagent is still running.
  const pauses = PAUSING.includes(asText(hook_event_name) ?? '') && !agent_id;
  const { file_path, command } = asRecord(tool_input) ?? {};
  const edits = tool_name === 'Edit' || tool_name === 'Write' ? asText(file_path) : undefined;
  const lingers = tool_name === 'Bash' && LONE_AMPERSAND.test(asText(command)?.replace(QUOTED, '') ?? '');
  try {
    // The disk's own clock, which may be coarser than the system's.
    appendFileSync(path, '\n');
    appendFileSync(path, `${JSON.stringify({ at: statSync(path).ctimeMs, pauses, edits, lingers } satisfies Mark)}\n`);
  } catch (error) {
    // On a full disk, say. In a pause that stayed open, the session's work would be taken for a person's.
    forgetPauses(path);
    throw error;
  }
}

/** Those of `files` that last changed in a pause. One that the session made or edited stays its own. */
export function changedInAPause(path: string, root: string, files: string[]): string[] {
  const marks = (readIfPresent(path) ?? '').split('\n').flatMap((line) => (line && (parseJson(line) as Mark)) || []);
  const trustedUntil = marks.find(({ lingers }) => lingers)?.at ?? Infinity;
  const pauses = marks.flatMap(({ at, pauses }, index) =>
    pauses && at < trustedUntil ? { from: at, until: marks[index + 1]?.at ?? Infinity } : [],
  );
  const edited = new Set(marks.map(({ edits }) => edits && resolve(edits)));
  const isPaused = (time: number) => pauses.some(({ from, until }) => from < time && time < until);
  const isByATool = (time: number) => time > (marks[0]?.at ?? 0) && !isPaused(time);
  return files.filter((file) => {
    // The ctime alone also moves when an indexer or a sync client sets an attribute.
    const { ctimeMs = 0, mtimeMs = 0, birthtimeMs = 0 } = lstatIfPresent(join(root, file)) ?? {};
    return isPaused(ctimeMs) && ![birthtimeMs, mtimeMs].some(isByATool) && !edited.has(resolve(root, file));
  });
}

export function forgetPauses(path: string): void {
  rmSync(path, { force: true });
}

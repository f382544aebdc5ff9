import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { subagentTranscripts, type TokenTotals, tokenTotals } from '../../agents/usage/totals.ts';
import { claudeFolder } from '../../base/config/data-folder.ts';

const count = z.number();

/** Read from Claude Code's transcripts or not given at all: it is never worked out from bytes or time. */
export const usageSchema = z.union([
  z.object({
    kind: z.literal('measured'),
    input: count,
    cacheWrite: count,
    cacheRead: count,
    output: count,
    requests: count,
    subagents: count,
  }),
  z.object({ kind: z.literal('unavailable'), reason: z.string() }),
]);
type Usage = z.infer<typeof usageSchema>;

export async function usageOf(sessions: string[], span: { since: number; until: number }): Promise<Usage> {
  const unavailable = (reason: string): Usage => ({ kind: 'unavailable', reason });
  if (sessions.length === 0) return unavailable('no command ran inside a Claude Code session');

  const usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0, requests: 0 };
  let subagents = 0;
  for (const session of sessions) {
    const transcript = transcriptOf(session);
    // A sum that lacks one session would be a wrong figure.
    if (!transcript) return unavailable(`session ${session} has no transcript in ${claudeFolder()}`);
    const totals = await tokenTotals(transcript, span);
    for (const key of Object.keys(usage) as (keyof TokenTotals)[]) usage[key] += totals[key];
    for (const each of subagentTranscripts(transcript)) if ((await tokenTotals(each, span)).requests > 0) subagents++;
  }
  if (usage.requests === 0)
    return unavailable('the transcript has no response in this span yet; report again after this turn');
  return { kind: 'measured', ...usage, subagents };
}

function transcriptOf(session: string): string | undefined {
  const projects = join(claudeFolder(), 'projects');
  if (!/^[\w-]+$/.test(session) || !existsSync(projects)) return undefined;
  return readdirSync(projects)
    .map((project) => join(projects, project, `${session}.jsonl`))
    .find(existsSync);
}

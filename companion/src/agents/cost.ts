// What a session used, from its transcript.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFolder } from '../base/config/data-folder.ts';
import { asNumber, asRecord, parseJson } from '../base/files/json.ts';
import { linesHolding } from '../base/files/read.ts';
import { tokenTotals } from './usage/totals.ts';
import type { Tokens } from './usage/transcript.ts';

export function transcriptOf(sessionId: string): string | undefined {
  const projects = join(claudeFolder(), 'projects');
  return (existsSync(projects) ? readdirSync(projects) : [])
    .map((project) => join(projects, project, `${sessionId}.jsonl`))
    .find((path) => existsSync(path));
}

/**
 * What a session that sent no result had spent: its closing total, or its last budget reminder. The total of a resumed
 * session includes `usdBefore`, and its reminders do not.
 */
export async function costOnRecord(sessionId: string, usdBefore = 0): Promise<number> {
  const transcript = transcriptOf(sessionId);
  if (!transcript) return 0;
  let [total, reminded] = [0, 0];
  for await (const line of linesHolding(transcript, ['-state"', 'budget_usd"'])) {
    const entry = /"(cost-state|budget_usd)"/.test(line) ? asRecord(parseJson(line)) : undefined;
    total = asNumber(entry?.totalCostUSD) ?? total;
    reminded = asNumber(asRecord(entry?.attachment)?.used) ?? reminded;
  }
  return Math.max(total - usdBefore, reminded);
}

/** With its subagents', and without those of the session that it resumed. */
export async function tokensOnRecord(sessionId: string, startedAt: number): Promise<Tokens | undefined> {
  const transcript = transcriptOf(sessionId);
  return transcript ? tokenTotals(transcript, { since: startedAt }) : undefined;
}

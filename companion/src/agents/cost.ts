import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFolder } from '../base/config/data-folder.ts';
import { asNumber, asRecord, parseJson } from '../base/files/json.ts';
import { linesHolding } from '../base/files/lines.ts';

/** What a session that sent no result had spent, from its transcript: its closing total, or its last budget reminder. */
export async function costOnRecord(sessionId: string): Promise<number> {
  const projects = join(claudeFolder(), 'projects');
  const transcript = (existsSync(projects) ? readdirSync(projects) : [])
    .map((project) => join(projects, project, `${sessionId}.jsonl`))
    .find((path) => existsSync(path));
  if (!transcript) return 0;
  let usd = 0;
  for await (const line of linesHolding(transcript, ['-state"', 'budget_usd"'])) {
    const entry = /"(cost-state|budget_usd)"/.test(line) ? asRecord(parseJson(line)) : undefined;
    usd = Math.max(usd, asNumber(entry?.totalCostUSD ?? asRecord(entry?.attachment)?.used) ?? 0);
  }
  return usd;
}

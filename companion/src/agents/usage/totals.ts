// What a session used, from its transcript.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { asNumber, asRecord, parseJson } from '../../base/files/json.ts';
import { linesHolding } from '../../base/files/read.ts';
import { responseOn, type Tokens } from './transcript.ts';

/** What a session and its subagents used, each response counted once. `span` is in epoch milliseconds. */
export function tokenTotals(transcript: string, span: { since?: number; until?: number } = {}) {
  const { since = -Infinity, until = Infinity } = span;
  const responses = new Map<string | symbol, Tokens>();
  const subagents = new Set<string>();
  for (const path of [transcript, ...subagentTranscripts(transcript)]) {
    for (const line of linesHolding(path, ['usage"'])) {
      const response = responseOn(line);
      const at = response?.at ?? 0;
      if (!response || at < since || at > until) continue;
      // The last line of a response has its final output count.
      responses.set(response.id ?? Symbol(), response.tokens);
      if (path !== transcript) subagents.add(path);
    }
  }
  const sum = (kind: keyof Tokens) => [...responses.values()].reduce((total, tokens) => total + tokens[kind], 0);
  return {
    input: sum('input'),
    cacheWrite: sum('cacheWrite'),
    cacheRead: sum('cacheRead'),
    output: sum('output'),
    requests: responses.size,
    subagents: subagents.size,
  };
}

function subagentTranscripts(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}

export function transcriptOf(sessionId: string): string | undefined {
  const projects = join(claudeFolder(), 'projects');
  return (/^[\w-]+$/.test(sessionId) && existsSync(projects) ? readdirSync(projects) : [])
    .map((project) => join(projects, project, `${sessionId}.jsonl`))
    .find((path) => existsSync(path));
}

/**
 * What a session that sent no result had spent: its closing total, or its last budget reminder. The total of a resumed
 * session includes `usdBefore`, and its reminders do not.
 */
export function costOnRecord(sessionId: string, usdBefore = 0): number {
  const transcript = transcriptOf(sessionId);
  if (!transcript) return 0;
  let [total, reminded] = [0, 0];
  for (const line of linesHolding(transcript, ['-state"', 'budget_usd"'])) {
    const entry = /"(cost-state|budget_usd)"/.test(line) ? asRecord(parseJson(line)) : undefined;
    total = asNumber(entry?.totalCostUSD) ?? total;
    reminded = asNumber(asRecord(entry?.attachment)?.used) ?? reminded;
  }
  return Math.max(total - usdBefore, reminded);
}

/** With its subagents', and without those of the session that it resumed. */
export function tokensOnRecord(sessionId: string, startedAt: number): Tokens | undefined {
  const transcript = transcriptOf(sessionId);
  return transcript ? tokenTotals(transcript, { since: startedAt }) : undefined;
}

// runs/spend.jsonl: a line when a run or a session starts, and one with the same id when it ends. It is never pruned,
// so a plan's appetite counts every run, also one that was killed.
import { mkdirSync } from 'node:fs';
import * as z from 'zod';
import { costOnRecord } from '../../agents/usage/totals.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { parseJson } from '../../base/files/json.ts';
import { readIfPresent } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Plan } from '../../plan/state.ts';
import { appendLine } from './log.ts';

const common = { id: z.string(), at: z.number(), project: z.string(), plan: z.string().optional() };

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session'),
    ...common,
    run: z.string(),
    phase: z.string(),
    /** A slice's kind, `critique` or `judge`. */
    kind: z.string(),
    model: z.string(),
    catchUp: z.boolean().optional(),
    /** What the session that it resumes had cost, which Claude Code's total includes. */
    usdBefore: z.number().optional(),
    /** Absent until it has ended. */
    usd: z.number().optional(),
    tokens: z
      .object({ input: z.number(), cacheWrite: z.number(), cacheRead: z.number(), output: z.number() })
      .optional(),
    ms: z.number().optional(),
    result: z.string().optional(),
  }),
  z.object({
    type: z.literal('run'),
    ...common,
    /** Wall clock, less any sleep through a usage limit. Absent until it has ended. */
    ms: z.number().optional(),
    /** Absent for a run that was killed. */
    exit: z.number().optional(),
    closed: z.array(z.string()).optional(),
  }),
]);

export type SpendEntry = z.infer<typeof entrySchema>;
export type SessionEntry = Extract<SpendEntry, { type: 'session' }>;

export interface Spend {
  usd: number;
  hours: number;
}

const spendPath = () => dataPath('runs', 'spend.jsonl');

export function recordSpend(entry: SpendEntry): void {
  mkdirSync(dataPath('runs'), { recursive: true, mode: 0o700 });
  // Starts on a new line, in case a full disk tore the last one.
  appendLine(spendPath(), `\n${JSON.stringify(entry)}`);
}

/** The last word on each run and session, oldest first. With `containing`, only lines that hold that text. */
export function readSpend(containing = ''): SpendEntry[] {
  const needle = JSON.stringify(containing).slice(1, -1);
  const entries = (readIfPresent(spendPath()) ?? '')
    .split('\n')
    .flatMap((line) => (line !== '' && line.includes(needle) && entrySchema.safeParse(parseJson(line)).data) || []);
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()];
}

export const sessionsIn = (entries: SpendEntry[]) => entries.filter((entry) => entry.type === 'session');
export const runsIn = (entries: SpendEntry[]) => entries.filter((entry) => entry.type === 'run');
export const sum = (values: (number | undefined)[]) => values.reduce((total: number, value) => total + (value ?? 0), 0);
export const dollars = (usd: number) => `$${usd.toFixed(2)}`;

/** Names a plan in the books. */
export function planKey({ mainRoot }: Checkout, { file, title }: Pick<Plan, 'file' | 'title'>): string {
  return `${mainRoot}: ${file ?? title}`;
}

export const readPlanEntries = (plan: string) => readSpend(plan).filter((entry) => entry.plan === plan);
export const planSpend = (plan: string) => spendOf(readPlanEntries(plan));

export function spendOf(entries: SpendEntry[]): Spend {
  return {
    usd: sum(sessionsIn(entries).map((session) => session.usd)),
    hours: sum(runsIn(entries).map((run) => run.ms)) / 3_600_000,
  };
}

/** Closes the entries that a killed run left open. */
export async function settleSpend(run: string, endedAt: number): Promise<void> {
  for (const entry of readSpend(run)) {
    if (entry.ms !== undefined) continue;
    const ms = Math.max(0, endedAt - entry.at);
    if (entry.type === 'run') recordSpend({ ...entry, ms });
    else recordSpend({ ...entry, ms, usd: await costOnRecord(entry.id, entry.usdBefore), result: 'cut off' });
  }
}

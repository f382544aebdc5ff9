import * as z from 'zod';
import { costOnRecord } from '../../agents/usage/totals.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { asRecord } from '../../base/files/json.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Plan } from '../../plan/state.ts';
import { appendJsonLine, parseJsonLines } from './log.ts';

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

export const recordSpend = (entry: SpendEntry) => appendJsonLine(spendPath(), entry);

/** The newest entry of each run and session, oldest first. With `containing`, only lines that hold that text. */
export function readSpend(containing = ''): SpendEntry[] {
  // Each is written at least twice, so only the newest is worth checking.
  const newest = new Map(parseJsonLines(spendPath(), containing).map((entry) => [asRecord(entry)?.id, entry]));
  return [...newest.values()].flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
}

export const sessionsIn = (entries: SpendEntry[]) => entries.filter((entry) => entry.type === 'session');
export const runsIn = (entries: SpendEntry[]) => entries.filter((entry) => entry.type === 'run');
export const sum = (values: (number | undefined)[]) => values.reduce((total: number, value) => total + (value ?? 0), 0);
export const dollars = (usd: number) => `$${usd.toFixed(2)}`;

/** Names a plan in these records. */
export function planKey({ mainRoot }: Checkout, { file, title }: Pick<Plan, 'file' | 'title'>): string {
  return `${mainRoot}: ${file ?? title}`;
}

export const readPlanEntries = (plan: string) => readSpend(plan).filter((entry) => entry.plan === plan);

/** A plan whose file has moved keeps what it has spent. */
export function moveSpend(from: string, to: string): void {
  if (from !== to) for (const entry of readPlanEntries(from)) recordSpend({ ...entry, plan: to });
}

export const usdOf = (entries: SpendEntry[]) => sum(sessionsIn(entries).map(({ usd }) => usd));
export const msOf = (entries: SpendEntry[]) => sum(entries.map(({ ms }) => ms));
export const spendOf = (entries: SpendEntry[]): Spend => ({
  usd: usdOf(entries),
  hours: msOf(runsIn(entries)) / 3_600_000,
});
export const totalOf = (parts: (Spend | undefined)[]): Spend => ({
  usd: sum(parts.map((part) => part?.usd)),
  hours: sum(parts.map((part) => part?.hours)),
});
export const isReview = ({ kind }: { kind: string }) => kind === 'critique' || kind === 'judge';

/** Closes the entries that a killed run left open. */
export function settleSpend(run: string, endedAt: number): void {
  for (const entry of readSpend(run)) {
    if (entry.ms !== undefined) continue;
    const ms = Math.max(0, endedAt - entry.at);
    if (entry.type === 'run') recordSpend({ ...entry, ms });
    else recordSpend({ ...entry, ms, usd: costOnRecord(entry.id, entry.usdBefore), result: 'cut off' });
  }
}

// `yah run --spend` and `--appetite-hint`: what past runs cost.
import type { UsageDay } from '../../agents/usage/log.ts';
import { counts, groupBy } from '../../base/collections.ts';
import { localDate } from '../../base/text/time.ts';
import {
  dollars,
  isReview,
  msOf,
  runsIn,
  type SessionEntry,
  type Spend,
  type SpendEntry,
  sessionsIn,
  usdOf,
} from '../records/spend.ts';

type Totals = ReturnType<typeof totalsOf>;

const BAR_WIDTH = 20;
const USUAL_PHASE: Spend = { usd: 7, hours: 0.6 };

export function spendReport(all: SpendEntry[], usage: UsageDay[], days: number, now = Date.now()) {
  const first = new Date(now);
  first.setDate(first.getDate() - days + 1);
  const since = localDate(first.getTime());
  const entries = all.filter((entry) => localDate(entry.at) >= since);
  const byDay = [...groupBy(entries, (entry) => localDate(entry.at))].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    since,
    days: byDay.map(([date, ofDay]) => ({ date, ...totalsOf(ofDay) })),
    total: totalsOf(entries),
    week: usage.filter((reading) => reading.date >= since),
  };
}

export function renderSpend({ since, days, total, week }: ReturnType<typeof spendReport>): string {
  if (days.length === 0) return `No runs since ${since}.`;
  const bothOf = (totals: Totals) => totals.builds.usd + totals.reviews.usd;
  const highest = Math.max(...days.map(bothOf), 0.01);
  const cells = (usd: number) => Math.round((usd / highest) * BAR_WIDTH);
  const bar = (day: Totals) => '█'.repeat(cells(day.builds.usd)).padEnd(cells(bothOf(day)), '░');
  const row = (name: string, chart: string, totals: Totals) =>
    `${name.padEnd(10)} ${chart.padEnd(BAR_WIDTH)} ${dollars(bothOf(totals)).padStart(8)}  ${describe(totals)}`;
  return [
    ...days.map((day) => row(day.date, bar(day), day)),
    row('total', '█ builds ░ reviews', total),
    ...(week.length > 0 ? [''] : []),
    ...week.map(({ date, weekPct, pacePct }) => `${date} wk ${weekPct}% pace ${pacePct}%`),
  ].join('\n');
}

/** A default appetite: the median finished phase of past runs, times the number of phases. */
export function appetiteHint(entries: SpendEntry[], phases: number): Spend & { finishedPhases: number } {
  const keyOf = (plan: string | undefined, phase: string) => `${plan}\n${phase}`;
  const [runs, sessions] = [runsIn(entries), sessionsIn(entries)];
  const closed = new Set(runs.flatMap(({ plan, closed = [] }) => closed.map((phase) => keyOf(plan, phase))));
  const finished = [...groupBy(sessions, ({ plan, phase }) => keyOf(plan, phase))].filter(([key]) => closed.has(key));
  const median = (measure: typeof msOf) =>
    finished.map(([, own]) => measure(own)).sort((a, b) => a - b)[Math.floor(finished.length / 2)];
  // Sessions are only part of a run's wall clock; the rest is verifying and waiting for checks.
  const overhead = msOf(sessions) > 0 ? Math.max(1, msOf(runs) / msOf(sessions)) : 1;
  const ms = median(msOf);
  const hours = ms === undefined ? USUAL_PHASE.hours : (ms * overhead) / 3_600_000;
  return {
    usd: Math.max(1, Math.ceil((median(usdOf) ?? USUAL_PHASE.usd) * phases)),
    hours: Math.max(0.1, Math.round(hours * phases * 10) / 10),
    finishedPhases: finished.length,
  };
}

function totalsOf(entries: SpendEntry[]) {
  const sessions = sessionsIn(entries);
  const exits = runsIn(entries).map((run) => run.exit);
  const share = (part: SessionEntry[]) => ({
    usd: usdOf(part),
    sessionsByModel: counts(part.map(({ model }) => model)),
  });
  return {
    builds: share(sessions.filter((session) => !isReview(session))),
    reviews: share(sessions.filter(isReview)),
    catchUpSessions: sessions.filter((session) => session.catchUp).length,
    stops: counts(exits.flatMap((exit) => (exit === undefined ? [] : [String(exit)]))),
    /** Runs that are still going, or were killed. */
    withoutStop: exits.filter((exit) => exit === undefined).length,
  };
}

function describe({ builds, reviews, catchUpSessions, stops, withoutStop }: Totals): string {
  const share = (name: string, { usd, sessionsByModel }: Totals['builds']) =>
    Object.keys(sessionsByModel).length > 0 && `${name} ${dollars(usd)} (${listed(sessionsByModel, ' ×')})`;
  return [
    share('builds', builds),
    share('reviews', reviews),
    catchUpSessions > 0 && `catch-up ${catchUpSessions}`,
    Object.keys(stops).length > 0 && `stops ${listed(stops, ': ')}`,
    withoutStop > 0 && `${withoutStop} with no stop`,
  ]
    .filter(Boolean)
    .join(' | ');
}

function listed(tally: Record<string, number>, separator: string): string {
  return Object.entries(tally)
    .map(([name, count]) => `${name}${separator}${count}`)
    .join(', ');
}

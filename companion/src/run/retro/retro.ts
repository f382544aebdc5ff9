// Where past runs' money and retries went, and what keeps coming back. Pure.

import { counts, groupBy } from '../../base/collections.ts';
import { EXIT } from '../../base/errors.ts';
import { wordsOf } from '../../brain/words.ts';
import type { Setback } from '../records/setbacks.ts';
import { runsIn, type SessionEntry, type SpendEntry, sessionsIn, sum } from '../records/spend.ts';
import { isReview } from '../records/spend-report.ts';

export interface Share {
  name: string;
  usd: number;
  sessions: number;
}

export interface Recurrence extends Pick<Setback, 'source' | 'subject' | 'detail'> {
  /** It stays the same as more of its kind are recorded. */
  id: string;
  times: number;
  subjects: string[];
  branches: string[];
  lastAt: number;
}

export interface Retro {
  runs: number;
  usd: number;
  hours: number;
  /** Slices that repaired or reworked what another had called done. */
  retries: Omit<Share, 'name'>;
  /** By a slice's kind, `critique` or `judge`, and by phase. The costliest come first. */
  jobs: Share[];
  phases: (Share & { retries: number })[];
  /** Sessions that ended with no answer. */
  unanswered: Share[];
  stops: Record<string, number>;
  /** How often each check, gate or file sent a phase back. */
  causes: Record<string, number>;
  recurring: Recurrence[];
}

/** It must come up this often, and on more than one branch: one stubborn bug is no pattern. */
const RECURS = { times: 3, branches: 2 };
const SHARED_WORDS = 0.5;

const isRetry = (session: SessionEntry) => session.kind !== 'build' && !isReview(session);
const costOf = (sessions: SessionEntry[]) => ({ usd: sum(sessions.map(({ usd }) => usd)), sessions: sessions.length });

export function retroOf(books: SpendEntry[], setbacks: Setback[], since: number): Retro {
  const entries = books.filter(({ at }) => at >= since);
  const [runs, sessions] = [runsIn(entries), sessionsIn(entries)];
  const by = (some: SessionEntry[], nameOf: (session: SessionEntry) => string) =>
    [...groupBy(some, nameOf)].sort(([, a], [, b]) => costOf(b).usd - costOf(a).usd);
  const share = ([name, own]: [string, SessionEntry[]]) => ({ name, ...costOf(own) });
  const silent = sessions.filter(({ result }) => result !== undefined && result !== 'answered');
  return {
    runs: runs.length,
    usd: costOf(sessions).usd,
    hours: sum(runs.map(({ ms }) => ms)) / 3_600_000,
    retries: costOf(sessions.filter(isRetry)),
    jobs: by(sessions, ({ kind }) => kind).map(share),
    phases: by(sessions, ({ plan, phase }) => (plan ? `${phase} of ${plan}` : phase)).map((group) => ({
      ...share(group),
      retries: group[1].filter(isRetry).length,
    })),
    unanswered: by(silent, ({ result = '' }) => result).map(share),
    stops: counts(runs.map(({ exit }) => stopName(exit))),
    causes: counts(setbacks.filter(({ at }) => at >= since).map(({ source, subject }) => `${source} ${subject}`)),
    recurring: recurrences(setbacks).filter(({ lastAt }) => lastAt >= since),
  };
}

function stopName(exit?: number): string {
  const name = Object.entries(EXIT).find(([, code]) => code === exit)?.[0] ?? 'no stop recorded';
  return name.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`);
}

/** A check or a gate is known by its name, and a finding by its words, whatever file it is in. */
function recurrences(setbacks: Setback[]): Recurrence[] {
  const clusters: { first: Setback; words: Set<string>; members: Setback[] }[] = [];
  for (const setback of setbacks) {
    const { source, subject, detail } = setback;
    const words = new Set(source === 'judge' ? wordsOf(detail) : [subject]);
    const alike = clusters.find((each) => each.first.source === source && overlap(each.words, words) >= SHARED_WORDS);
    if (alike) alike.members.push(setback);
    else clusters.push({ first: setback, words, members: [setback] });
  }
  return clusters
    .map(({ first, members }) => {
      const { source, subject, detail, at } = members.at(-1) ?? first;
      const distinct = (key: 'subject' | 'branch') => [...new Set(members.map((member) => member[key]))];
      const id = `${source} ${first.subject} ${first.at} ${first.detail.slice(0, 40)}`;
      return {
        id,
        source,
        subject,
        detail,
        times: members.length,
        subjects: distinct('subject'),
        branches: distinct('branch'),
        lastAt: at,
      };
    })
    .filter(({ times, branches }) => times >= RECURS.times && branches.length >= RECURS.branches)
    .sort((a, b) => b.times - a.times);
}

function overlap(some: Set<string>, others: Set<string>): number {
  let shared = 0;
  for (const word of some) if (others.has(word)) shared++;
  return shared / Math.max(some.size, others.size, 1);
}

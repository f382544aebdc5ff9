// `yah retro`: where past runs' money and retries went, and what keeps coming back.
import { clip } from '../../../../action/src/map/escape.ts';
import { counts, groupBy } from '../../base/collections.ts';
import { readConfig } from '../../base/config/config.ts';
import { EXIT } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { counted, oneLine, someOf } from '../../base/text/wording.ts';
import { brainOf, hasFolder, PENDING_FILE } from '../../brain/folder.ts';
import { SUMMARY_LIMIT } from '../../brain/note.ts';
import type { PendingNote } from '../../brain/pending.ts';
import { wordsOf } from '../../brain/words.ts';
import { addPendingNote } from '../../brain/write.ts';
import type { Setback } from '../records/setbacks.ts';
import {
  dollars,
  isReview,
  runsIn,
  type SessionEntry,
  type SpendEntry,
  sessionsIn,
  spendOf,
  usdOf,
} from '../records/spend.ts';

type Retro = ReturnType<typeof retroOf>;
type Recurrence = Retro['recurring'][number];

/** It must come up this often, and on more than one branch: one stubborn bug is no pattern. */
const RECURS = { times: 3, branches: 2 };
const SHARED_WORDS = 0.5;

/** A slice that repaired or reworked what another had called done. */
const isRetry = (session: SessionEntry) => session.kind !== 'build' && !isReview(session);
const costOf = (sessions: SessionEntry[]) => ({ usd: usdOf(sessions), sessions: sessions.length });

export function retroOf(all: SpendEntry[], setbacks: Setback[], since: number) {
  const entries = all.filter(({ at }) => at >= since);
  const [runs, sessions] = [runsIn(entries), sessionsIn(entries)];
  const by = (some: SessionEntry[], nameOf: (session: SessionEntry) => string) =>
    [...groupBy(some, nameOf)].sort(([, a], [, b]) => costOf(b).usd - costOf(a).usd);
  const share = ([name, own]: [string, SessionEntry[]]) => ({ name, ...costOf(own) });
  const silent = sessions.filter(({ result }) => result !== undefined && result !== 'answered');
  return {
    runs: runs.length,
    ...spendOf(entries),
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

/** A check or a rule of the proof is known by its name, and a finding by its words, whatever file it is in. */
function recurrences(setbacks: Setback[]) {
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
      const { source, subject, detail, at: lastAt } = members.at(-1) ?? first;
      const subjects = [...new Set(members.map((member) => member.subject))];
      const branches = [...new Set(members.map((member) => member.branch))];
      // It stays the same as more of its kind are recorded.
      const id = `${source} ${first.subject} ${first.at} ${first.detail.slice(0, 40)}`;
      return { id, source, subject, detail, times: members.length, subjects, branches, lastAt };
    })
    .filter(({ times, branches }) => times >= RECURS.times && branches.length >= RECURS.branches)
    .sort((a, b) => b.times - a.times);
}

function overlap(some: Set<string>, others: Set<string>): number {
  let shared = 0;
  for (const word of some) if (others.has(word)) shared++;
  return shared / Math.max(some.size, others.size, 1);
}

/** Setbacks store a proof's refusal under the source `gate`, with the phase's kind where the rule was that kind's. */
const nameOfProof = (subject: string) => (subject === 'proof' ? 'The proof' : `The proof for ${subject} phases`);

function describeRecurrence({ source, subject, detail, times, branches }: Recurrence): string {
  const often = `${times} times on ${branches.length} branches`;
  if (source === 'judge') return `The judge found this ${often}: ${detail}`;
  if (source === 'gate') return `${nameOfProof(subject)} sent work back ${often}. Last: ${detail}`;
  return `The ${source === 'ci' ? 'CI ' : ''}check ${subject} failed ${often}, after a slice had called its work done.`;
}

const SHOWN = 8;

export function retroLines(retro: Retro, days: number): string[] {
  const { runs, usd, hours, retries, jobs, phases, unanswered, stops, causes, recurring } = retro;
  if (runs === 0 && jobs.length === 0) return [`No run in the last ${counted(days, 'day')}.`];
  const percent = (part: number) => `${Math.round((100 * part) / (usd || 1))}%`;
  const row = (each: Retro['jobs'][number] & { retries?: number }) =>
    `${dollars(each.usd).padStart(9)} ${percent(each.usd).padStart(4)}  ${each.name}, ${counted(each.sessions, 'session')}${each.retries ? `, ${each.retries} of them retries` : ''}`;
  const tally = (counts: Record<string, number>) =>
    Object.entries(counts)
      .sort(([, a], [, b]) => b - a)
      .map(([name, count]) => `${String(count).padStart(9)}  ${name}`);
  const indented = (each: Recurrence) => `  ${describeRecurrence(each)}`;
  const part = (heading: string, rows: string[]) => (rows.length > 0 ? ['', heading, ...rows.slice(0, SHOWN)] : []);
  return [
    `${counted(runs, 'run')} in the last ${counted(days, 'day')}: ${dollars(usd)} and ${hours.toFixed(1)}h. Retries took ${dollars(retries.usd)} (${percent(retries.usd)}) in ${counted(retries.sessions, 'session')}.`,
    ...part('By job', jobs.map(row)),
    ...part('Costliest phases', phases.map(row)),
    ...part('Sessions that gave no answer', unanswered.map(row)),
    ...part('What sent phases back', tally(causes)),
    ...part('How runs stopped', tally(stops)),
    ...part('What keeps coming back', recurring.map(indented)),
  ];
}

/** Turns what keeps coming back into pending brain notes, each only once, even if a person drops it. */
export async function propose(checkout: Checkout, recurring: Recurrence[], { dryRun = false }) {
  const path = repoData(checkout, 'proposed.json');
  const known = (readJsonIfSound(path) ?? []) as string[];
  const fresh = recurring.filter(({ id }) => !known.includes(id));
  if (fresh.length === 0) return { proposed: [] };
  const brain = brainOf(checkout, readConfig());
  const notes = counted(fresh.length, 'note');
  const later = (when: string) => ({ proposed: [], advice: `${notes} will be proposed ${when}.` });
  if (dryRun) return later('without --dry-run');
  if (!hasFolder(brain)) return later('once there is a brain: run `yah brain init`');
  for (const recurrence of fresh) {
    await addPendingNote(brain, noteOf(recurrence));
    known.push(recurrence.id);
    writeCache(path, known);
  }
  return {
    proposed: fresh.map((each) => noteOf(each).title),
    advice: `Proposed ${notes} in ${brain.dir}/${PENDING_FILE}. Accept or drop with \`yah brain pending\`, then commit.`,
  };
}

function noteOf(recurrence: Recurrence): PendingNote {
  const { source, subject, subjects, detail, branches } = recurrence;
  const titles = {
    judge: `Recurring finding: ${clip(detail, 80)}`,
    gate: `${nameOfProof(subject)} keeps sending work back`,
    check: `The check ${subject} keeps failing`,
    ci: `The CI check ${subject} keeps failing`,
  };
  return {
    title: titles[source],
    summary: clip(describeRecurrence(recurrence), SUMMARY_LIMIT),
    detail: `Last seen: ${oneLine(detail)}`,
    tags: ['retro'],
    paths: source === 'judge' ? subjects.filter(Boolean) : [],
    source: `yah retro, from ${someOf(branches, 5)}`,
  };
}

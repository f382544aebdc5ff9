// What each runner and each person's machine has done and spent on a plan. A phase may have no pull request yet and no
// branch any more, so the entries are commit statuses on a commit of the trunk, which stays put.
import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readStatusHistory } from '../../../../action/src/github/statuses.ts';
import { postStatus } from '../../../../action/src/github/writes.ts';
import { parseJudgeDescription } from '../../../../action/src/rails/statuses.ts';
import { isActionsBot } from '../../../../action/src/rails/trust.ts';
import { EXIT, messageOf } from '../../base/errors.ts';
import { fnv1a } from '../../base/text/hash.ts';
import type { Arrival } from '../../plan/plan-file.ts';
import type { PhaseView } from '../../stack/view.ts';
import { dollars, type Spend, sum, totalOf } from '../records/spend.ts';

export interface Ledger {
  /** The newest entry of each runner, oldest wave first. */
  entries: LedgerEntry[];
  /** The machines that have run the plan. */
  holds: Hold[];
}

/** A clone that is moved, or loses its data folder, starts new records of spending. What it posted for the old ones stands. */
export interface Machine {
  clone?: string;
  records: string;
}

export interface Hold extends Machine {
  /** Until when it keeps others off the plan, in epoch milliseconds. */
  until: number;
  /** In all of its runs. */
  spent: Spend;
}

export interface LedgerPlace {
  commit: string;
  /** In the name of each status, since other plans may have their ledgers on the same commit. */
  plan: string;
}

const HOLD_CONTEXT = /^yah\/local-run\/([\w-]+)\/(\w+)-(\w+)\+*$/;
/** Version 0.1.0 named no plan. */
const ENTRY_CONTEXT = /^yah\/build\/(?:(plan-\w+)\/)?(\d{1,9})\/(.+)$/;
const HOLD = /^No runner starts before (\S+)(?: \(\$([\d.]+) and ([\d.]+)h spent here\))?/;

export const shortName = (text: string) => (fnv1a(text) >>> 0).toString(36);
export const placeOf = ({ commit, path }: Arrival): LedgerPlace => ({ commit, plan: `plan-${shortName(path)}` });

/**
 * Where every machine can find a plan's ledger. The first is written to, and all are read, since a plan may be committed
 * half way. Until its file arrives on the trunk, another machine can know the plan only from its pull requests, so the
 * ledger is on the commit that the first of them starts from.
 */
export function placesOf(arrival: Arrival | undefined, views: PhaseView[]): LedgerPlace[] {
  const [first] = views.flatMap(({ pull }) => pull ?? []).sort((a, b) => a.number - b.number);
  return [
    ...(arrival ? [placeOf(arrival)] : []),
    ...(first?.startsFrom ? [{ commit: first.startsFrom, plan: String(first.number) }] : []),
  ];
}

export async function readLedger(github: GitHub, places: LedgerPlace[]): Promise<Ledger> {
  const entries: LedgerEntry[] = [];
  const holds = new Map<string, Hold>();
  for (const { commit, plan } of places.toReversed()) {
    for (const [context, description] of await readTrustedStatuses(github, commit)) {
      const [, held, clone, records = ''] = context.match(HOLD_CONTEXT) ?? [];
      const [, time = '', usd = 0, hours = 0] = description.match(HOLD) ?? [];
      const spent = { usd: Number(usd), hours: Number(hours) };
      if (held === plan) holds.set(`${clone}-${records}`, { clone, records, until: Date.parse(time) || 0, spent });
      // Runners build only a committed plan.
      const entry = plan.startsWith('plan-') && parseEntry(plan, context, description);
      if (entry) entries.push(entry);
    }
  }
  return { entries: entries.sort((a, b) => a.wave - b.wave), holds: [...holds.values()] };
}

/** All statuses are read, because a context's newest may be from someone untrusted and would hide the real one. */
async function readTrustedStatuses(github: GitHub, commit: string): Promise<Map<string, string>> {
  const written = (await readStatusHistory(github, commit)).filter(({ context }) =>
    /^yah\/(build|local-run)\//.test(context),
  );
  const creators = written.map(({ creator }) => creator);
  const isTrusted = await trustAmong(github, creators);
  const trusted = written.filter(({ creator }) => isTrusted(creator));
  return new Map(trusted.map(({ context, description }) => [context, description ?? '']));
}

/** What the plan has cost on runners, in the judge workflow, and in all records but those of `own`. */
export function spentOnPlan({ entries, holds }: Ledger, views: PhaseView[], own?: Machine): Spend {
  const onMachines = holds.flatMap(({ records, spent }) => (records === own?.records ? [] : spent));
  return totalOf([spentBy(entries), ...onMachines, { usd: spentOnVerdicts(views), hours: 0 }]);
}

/** A lost runner is charged its whole share. Those of one wave go side by side, so only the longest counts in hours. */
export function spentBy(entries: LedgerEntry[]): Spend {
  const charged = ({ state, spent, share }: LedgerEntry) => (state === 'building' ? share : spent);
  const longest = new Map<number, number>();
  for (const entry of entries) longest.set(entry.wave, Math.max(longest.get(entry.wave) ?? 0, charged(entry).hours));
  return { usd: sum(entries.map((entry) => charged(entry).usd)), hours: sum([...longest.values()]) };
}

/** The judge workflow starts each verdict's note with its cost. */
function spentOnVerdicts(views: PhaseView[]): number {
  const verdicts = new Map(views.flatMap(({ pull }) => pull?.commits ?? []).map(({ sha, judge }) => [sha, judge]));
  const notes = [...verdicts.values()].map((status) =>
    status && isActionsBot(status.creator) ? parseJudgeDescription(status.description)?.note : undefined,
  );
  return sum(notes.map((note) => Number(note?.match(/^\$(\d+\.\d\d)/)?.[1] ?? 0)));
}

/** The time until which a run on another machine than this one has the plan, if one has it now. */
export function heldUntil({ holds }: Ledger, own?: Machine): string | undefined {
  const until = Math.max(0, ...holds.map((hold) => (hold.clone === own?.clone ? 0 : hold.until)));
  return until > Date.now() ? new Date(until).toISOString() : undefined;
}

export async function writeHold(github: GitHub, place: LedgerPlace, hold: Hold): Promise<void> {
  const { clone, records, until, spent } = hold;
  const context = `yah/local-run/${place.plan}/${clone}-${records}`;
  const description = `No runner starts before ${new Date(until).toISOString()} (${dollars(spent.usd)} and ${spent.hours.toFixed(2)}h spent here)`;
  await postStatus(github, place.commit, { context, description, state: 'success' }).catch((error) => {
    // A commit can have 1,000 statuses of one name, and `--watch` posts two each time that it wakes.
    if (!/maximum number of statuses/.test(messageOf(error))) throw error;
    return writeHold(github, place, { ...hold, records: `${records}+` });
  });
}

/** Its state is always `success`, since GitHub refuses to deploy a commit that has a status in any other state. */
export function writeEntry(github: GitHub, { commit, plan }: LedgerPlace, entry: LedgerEntry): Promise<void> {
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = process.env;
  const url = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  return postStatus(github, commit, { ...formatEntry(plan, entry), state: 'success', url });
}

/**
 * `offered`: its runner has not begun. `building`: it has, and in an earlier wave that means it was lost.
 * `cut`: it was cancelled or used up its share. `asks`: its question is on the pull request.
 */
const STATES = ['offered', 'building', 'done', 'cut', 'asks', 'stuck'] as const;

export interface LedgerEntry {
  wave: number;
  branch: string;
  state: (typeof STATES)[number];
  spent: Spend;
  share: Spend;
  /** The first seven digits of the branch's tip on GitHub, once there is one. */
  head?: string;
  /** A person asked for this runner, which starts the count of tries afresh. */
  byHand: boolean;
  note: string;
}

const AMOUNT = String.raw`(\d+\.\d\d)`;
const DESCRIPTION = new RegExp(
  String.raw`^(\w+) \$${AMOUNT}/${AMOUNT} ${AMOUNT}/${AMOUNT}h(?: at ([0-9a-f]{7}))?( by hand)?(?:: ?(.*))?$`,
  's',
);

export function formatEntry(plan: string, { wave, branch, state, spent, share, head, byHand, note }: LedgerEntry) {
  const amounts = `${dollars(spent.usd)}/${share.usd.toFixed(2)} ${spent.hours.toFixed(2)}/${share.hours.toFixed(2)}h`;
  const description = `${state} ${amounts}${head ? ` at ${head}` : ''}${byHand ? ' by hand' : ''}${note ? `: ${note}` : ''}`;
  return { context: `yah/build/${plan}/${wave}/${branch}`, description };
}

export function parseEntry(plan: string, context: string, description: string): LedgerEntry | undefined {
  const [, named = plan, wave, branch] = context.match(ENTRY_CONTEXT) ?? [];
  const [, word, usd, shareUsd, hours, shareHours, head, byHand, note = ''] = description.match(DESCRIPTION) ?? [];
  const state = STATES.find((each) => each === word);
  if (named !== plan || !branch || !state) return undefined;
  const spent = { usd: Number(usd), hours: Number(hours) };
  const share = { usd: Number(shareUsd), hours: Number(shareHours) };
  return { wave: Number(wave), branch, state, spent, share, head, byHand: byHand !== undefined, note };
}

export interface RunnerEnding {
  /** Absent when the driver was killed. */
  exit?: number;
  spent: Spend;
  share: Spend;
  /** Its question is on its pull request. */
  asks: boolean;
  hasMerged: boolean;
  /** What the next runner could not know, and so must not pass over. */
  trouble?: string;
}

/** How a runner's stop goes into the ledger, which decides whether another runner follows. */
export function stateAfter({ exit, spent, share, asks, hasMerged, trouble }: RunnerEnding): LedgerEntry['state'] {
  if (trouble) return 'stuck';
  if (exit === EXIT.done || exit === EXIT.merged || (exit === EXIT.pullEnded && hasMerged)) return 'done';
  if (asks && exit === EXIT.needsYou) return 'asks';
  const isUsedUp = spent.usd >= share.usd || spent.hours >= share.hours;
  return exit === undefined || exit === EXIT.interrupted || exit === EXIT.appetite || isUsedUp ? 'cut' : 'stuck';
}

// What each runner of a plan did and spent. A phase may have no pull request yet and no branch any more, so the entries
// are commit statuses on the one commit that stays put: the one that brought the plan file to the trunk.
import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readStatusHistory } from '../../../../action/src/github/statuses.ts';
import { postStatus } from '../../../../action/src/github/writes.ts';
import { EXIT } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { arrivalOf } from '../../plan/plan-file.ts';
import type { Plan } from '../../plan/state.ts';
import { dollars, type Spend } from '../records/spend.ts';

export interface Ledger {
  commit: string;
  /** The newest entry of each runner, oldest wave first. */
  entries: LedgerEntry[];
  /** The machines that have run the plan, and until when each keeps others off it, in epoch milliseconds. */
  holds: { machine: string; until: number }[];
}

const HOLD = { context: 'yah/local-run/', description: 'No runner starts before ' };

/** Undefined for a plan whose file is not on the trunk. */
export async function readLedger(
  { checkout, github, trunk }: { checkout: Checkout; github: GitHub; trunk: string },
  plan: Plan,
): Promise<Ledger | undefined> {
  const commit = await arrivalOf(checkout, trunk, plan);
  if (!commit) return undefined;

  // All statuses are read, because a context's newest may be from someone untrusted and would hide the real one.
  const written = (await readStatusHistory(github, commit)).filter(({ context }) =>
    /^yah\/(build|local-run)\//.test(context),
  );
  const creators = written.map(({ creator }) => creator);
  const isTrusted = await trustAmong(github, creators);
  const trusted = written.filter(({ creator }) => isTrusted(creator));
  const newest = [...new Map(trusted.map(({ context, description }) => [context, description ?? '']))];
  const entries = newest.flatMap(([context, description]) => parseEntry(context, description) ?? []);
  const holds = newest
    .filter(([context]) => context.startsWith(HOLD.context))
    .map(([context, text]) => ({
      machine: context.slice(HOLD.context.length),
      until: Date.parse(text.slice(HOLD.description.length)) || 0,
    }));
  return { commit, entries: entries.sort((a, b) => a.wave - b.wave), holds };
}

/** The time until which a run on another machine than this one has the plan, if one has it now. */
export function heldUntil({ holds }: Ledger, own?: string): string | undefined {
  const until = Math.max(0, ...holds.map((hold) => (hold.machine === own ? 0 : hold.until)));
  return until > Date.now() ? new Date(until).toISOString() : undefined;
}

export function writeHold(github: GitHub, commit: string, machine: string, until: number): Promise<void> {
  const description = HOLD.description + new Date(until).toISOString();
  return postStatus(github, commit, { context: HOLD.context + machine, description, state: 'success' });
}

/** Its state is always `success`, since GitHub refuses to deploy a commit that has a status in any other state. */
export function writeEntry(github: GitHub, commit: string, entry: LedgerEntry): Promise<void> {
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = process.env;
  const url = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  return postStatus(github, commit, { ...formatEntry(entry), state: 'success', url });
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

export function formatEntry({ wave, branch, state, spent, share, head, byHand, note }: LedgerEntry) {
  const amounts = `${dollars(spent.usd)}/${share.usd.toFixed(2)} ${spent.hours.toFixed(2)}/${share.hours.toFixed(2)}h`;
  const description = `${state} ${amounts}${head ? ` at ${head}` : ''}${byHand ? ' by hand' : ''}${note ? `: ${note}` : ''}`;
  return { context: `yah/build/${wave}/${branch}`, description };
}

export function parseEntry(context: string, description: string): LedgerEntry | undefined {
  const [, wave, branch] = context.match(/^yah\/build\/(\d{1,9})\/(.+)$/) ?? [];
  const [, word, usd, shareUsd, hours, shareHours, head, byHand, note = ''] = description.match(DESCRIPTION) ?? [];
  const state = STATES.find((each) => each === word);
  if (!branch || !state) return undefined;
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

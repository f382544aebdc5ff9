// What each runner of a plan did and spent. A phase may have no pull request yet and no branch any more, so the entries
// are commit statuses on the one commit that stays put: the one that brought the plan file to the trunk.

import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readStatusHistory } from '../../../../action/src/github/statuses.ts';
import { postStatus } from '../../../../action/src/github/writes.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { arrivalOf } from '../../plan/arrival.ts';
import type { Plan } from '../../plan/state.ts';
import { type Entry, formatEntry, parseEntry } from './entry.ts';

export interface Ledger {
  commit: string;
  /** The last word on each runner, oldest wave first. */
  entries: Entry[];
}

/** Undefined for a plan whose file is not on the trunk. */
export async function readLedger(
  { checkout, github, trunk }: { checkout: Checkout; github: GitHub; trunk: string },
  plan: Plan,
): Promise<Ledger | undefined> {
  const commit = await arrivalOf(checkout, trunk, plan);
  if (!commit) return undefined;

  // Every status and not only each context's newest, so that one which does not count hides nothing.
  const written = (await readStatusHistory(github, commit)).flatMap(({ context, description, creator }) => {
    const entry = parseEntry(context, description ?? '');
    return entry ? { context, entry, creator } : [];
  });
  const isTrusted = await trustAmong(
    github,
    written.map(({ creator }) => creator),
  );
  const newest = new Map(
    written.filter(({ creator }) => isTrusted(creator)).map(({ context, entry }) => [context, entry]),
  );
  return { commit, entries: [...newest.values()].sort((a, b) => a.wave - b.wave) };
}

/** Always as a success: it is a record and no check, and a deployment refuses a commit with any other state. */
export function writeEntry(github: GitHub, commit: string, entry: Entry): Promise<void> {
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = process.env;
  const url = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  return postStatus(github, commit, { ...formatEntry(entry), state: 'success', url });
}

// One runner's line in the ledger, as the context and description of a commit status.
import { dollars, type Spend } from '../records/spend.ts';

/**
 * `offered`: its runner has not begun. `building`: it has, and in an earlier wave that means it was lost.
 * `cut`: it was cancelled or used up its share. `asks`: its question is on the pull request.
 */
const STATES = ['offered', 'building', 'done', 'cut', 'asks', 'stuck'] as const;

export interface Entry {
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

export function formatEntry({ wave, branch, state, spent, share, head, byHand, note }: Entry) {
  const amounts = `${dollars(spent.usd)}/${share.usd.toFixed(2)} ${spent.hours.toFixed(2)}/${share.hours.toFixed(2)}h`;
  const description = `${state} ${amounts}${head ? ` at ${head}` : ''}${byHand ? ' by hand' : ''}${note ? `: ${note}` : ''}`;
  return { context: `yah/build/${wave}/${branch}`, description };
}

export function parseEntry(context: string, description: string): Entry | undefined {
  const [, wave, branch] = context.match(/^yah\/build\/(\d{1,9})\/(.+)$/) ?? [];
  const [, word, usd, shareUsd, hours, shareHours, head, byHand, note = ''] = description.match(DESCRIPTION) ?? [];
  const state = STATES.find((each) => each === word);
  if (!branch || !state) return undefined;
  const spent = { usd: Number(usd), hours: Number(hours) };
  const share = { usd: Number(shareUsd), hours: Number(shareHours) };
  return { wave: Number(wave), branch, state, spent, share, head, byHand: byHand !== undefined, note };
}

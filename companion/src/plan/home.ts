// Which file holds the plan for a checkout.
import { readIfPresent } from '../files/read.ts';
import { decodeText } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { git, tryGit } from '../git/git.ts';
import { Refusal } from '../refusal.ts';
import { MAX_BYTES } from './markdown/limits.ts';
import { livePath, mainCheckout, readWorkingFile, STATE_NAMES, type WorkingFile } from './places.ts';
import type { Edit } from './state.ts';

/** What a run leaves in git's common folder, from its start until its edits are back in the working copy. */
export interface Live {
  pid: number;
  /** The checkout whose state file it is, and the one that the run works in. */
  owner: Checkout;
  runsIn: Checkout;
  name: string;
  /** The plan files that git is told to overlook. */
  hidden: string[];
  /** The owner's HEAD at the start. */
  head?: string;
  /** Only where the state file is tracked; an untracked one is edited in place. */
  journal?: Journal;
}

export interface Journal {
  /** The working copy as last seen, the edits made since, and their result. */
  base: string;
  edits: Edit[];
  text: string;
  /** The run's own version, kept when a person's changes displaced some of its edits. */
  displaced?: string;
}

export interface Home {
  owner: Checkout;
  name: string;
  file?: WorkingFile;
  live?: Live;
}

export function readLive(checkout: Checkout): Live | undefined {
  const path = livePath(checkout);
  const text = readIfPresent(path);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as Live);
  } catch {
    throw new Refusal(`${path}, which holds a run's edits to the plan, is damaged. Remove it, then check STATE.md.`);
  }
}

export async function findHome(checkout: Checkout): Promise<Home> {
  const live = readLive(checkout);
  const shared = live ? { ...homeAt(live.owner, live.name), live } : homeIn(mainCheckout(checkout));
  if (shared.owner.root === checkout.root) return shared;
  const own = homeIn(checkout);
  if (!own.file) return shared;
  return !shared.file || (await isItsOwn(own, Boolean(live))) ? own : shared;
}

/** A linked worktree's copy of a tracked file is only a copy, until someone changes it there. */
async function isItsOwn({ owner, name }: Home, duringRun: boolean): Promise<boolean> {
  const status = await git(owner.root, ['status', '--porcelain', '--branch', '--ignored', '--', name]);
  if (/^(\?\?|!!) /m.test(status)) return true;
  if (duringRun) return false;
  if (status.includes('\n')) return true;
  return (await tryGit(owner.root, ['diff', '--quiet', 'main-worktree/HEAD...HEAD', '--', name])).exitCode === 1;
}

const homeAt = (owner: Checkout, name: string): Home => ({
  owner,
  name,
  file: readWorkingFile(owner, name, MAX_BYTES),
});

/** STATE.md, unless only NOW.md is there or has a plan. */
function homeIn(owner: Checkout): Home {
  const [state, now] = [homeAt(owner, STATE_NAMES[0]), homeAt(owner, STATE_NAMES[1])];
  const hasPlan = ({ file }: Home) => file?.bytes && /^#+ \W*plan\b/im.test(decodeText(file.bytes));
  return now.file && (!state.file || (hasPlan(now) && !hasPlan(state))) ? now : state;
}

// Which file holds the plan for a checkout.

import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readIfPresent } from '../base/files/read.ts';
import type { BoundedFile } from '../base/files/stat.ts';
import { decodeText } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { askGit, recordsIn } from '../base/git/git.ts';
import { quietly } from '../base/quietly.ts';
import { Refusal } from '../base/refusal.ts';
import { MAX_BYTES } from './markdown/limits.ts';
import { livePath, mainCheckout, readWorkingFile, STATE_NAMES } from './places.ts';
import type { Edit } from './state.ts';

const GIT_TIMEOUT_MS = 10_000;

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
  file?: BoundedFile;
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

export function findHome(checkout: Checkout): Home {
  const live = readLive(checkout);
  const shared = live ? { ...homeAt(live.owner, live.name), live } : homeIn(mainCheckout(checkout));
  if (shared.owner.root === checkout.root) return shared;
  const own = homeIn(checkout);
  if (!own.file) return shared;
  return !shared.file || isItsOwn(own, Boolean(live)) ? own : shared;
}

/** A linked worktree's copy of a tracked file is only a copy, until someone changes it there. */
function isItsOwn({ owner, name }: Home, duringRun: boolean): boolean {
  const ask = (...args: string[]) =>
    quietly(() => recordsIn(askGit(owner.root, [...args, '-z', '--', name], { timeout: GIT_TIMEOUT_MS })));
  const status = ask('status', '--porcelain', '--ignored', '--untracked-files=all');
  if (!status)
    throw new Refusal(`git could not say whether ${name} is tracked in ${owner.root}. Check git status there.`);
  if (status.some((record) => /^[?!]/.test(record))) return true;
  return !duringRun && (status.length > 0 || Boolean(ask('diff', '--name-only', 'main-worktree/HEAD...HEAD')?.length));
}

const homeAt = (owner: Checkout, name: string): Home => ({
  owner,
  name,
  file: readWorkingFile(owner, name, MAX_BYTES),
});

/** macOS and Windows open `state.md` for STATE.md, while git knows it only as it is spelt. */
function homeNamed(owner: Checkout, usual: string): Home {
  const path = join(owner.root, usual);
  const spelt = existsSync(path) ? basename(realpathSync.native(path)) : usual;
  return homeAt(
    owner,
    spelt.toLowerCase() === usual.toLowerCase() && existsSync(join(owner.root, spelt)) ? spelt : usual,
  );
}

/** STATE.md, unless only NOW.md is there or has a plan. */
function homeIn(owner: Checkout): Home {
  const [state, now] = [homeNamed(owner, STATE_NAMES[0]), homeNamed(owner, STATE_NAMES[1])];
  const hasPlan = ({ file }: Home) => file?.bytes && /^#+ \W*plan\b/im.test(decodeText(file.bytes));
  return now.file && (!state.file || (hasPlan(now) && !hasPlan(state))) ? now : state;
}

// Which file holds the plan for a checkout.

import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quietly, Refusal } from '../base/errors.ts';
import type { BoundedFile } from '../base/files/read.ts';
import { decodeText } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { askGit, recordsIn } from '../base/git/git.ts';
import { MAX_BYTES } from './markdown/limits.ts';
import { mainCheckout, readWorkingFile, STATE_NAMES } from './places.ts';

const GIT_TIMEOUT_MS = 10_000;

export interface Home {
  owner: Checkout;
  name: string;
  file?: BoundedFile;
}

export function findHome(checkout: Checkout): Home {
  const shared = homeIn(mainCheckout(checkout));
  if (shared.owner.root === checkout.root) return shared;
  const own = homeIn(checkout);
  if (!own.file) return shared;
  return !shared.file || isItsOwn(own) ? own : shared;
}

/** A linked worktree's copy of a tracked file is only a copy, until someone changes it there. */
function isItsOwn({ owner, name }: Home): boolean {
  const ask = (...args: string[]) =>
    quietly(() => recordsIn(askGit(owner.root, [...args, '-z', '--', name], { timeout: GIT_TIMEOUT_MS })));
  const status = ask('status', '--porcelain', '--ignored', '--untracked-files=all');
  if (!status)
    throw new Refusal(`git could not say whether ${name} is tracked in ${owner.root}. Check git status there.`);
  if (status.some((record) => /^[?!]/.test(record))) return true;
  return status.length > 0 || Boolean(ask('diff', '--name-only', 'main-worktree/HEAD...HEAD')?.length);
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

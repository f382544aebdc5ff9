// Which file holds the plan for a checkout, and its text.
import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quietly, Refusal } from '../base/errors.ts';
import type { BoundedFile } from '../base/files/read.ts';
import { decodeText, isText } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { currentBranch } from '../base/git/checkout.ts';
import { askGit, recordsIn } from '../base/git/git.ts';
import { MAX_BYTES, notText, tooLarge } from './markdown/limits.ts';
import { type ParseOptions, parseState, unreadable } from './markdown/read.ts';
import { mainCheckout, readWorkingFile, STATE_NAMES } from './paths.ts';
import type { State } from './state.ts';

const GIT_TIMEOUT_MS = 10_000;

interface StateFile {
  /** The working tree that it is in. */
  owner: Checkout;
  name: string;
  file?: BoundedFile;
}

export function findStateFile(checkout: Checkout): StateFile {
  const shared = stateFileIn(mainCheckout(checkout));
  if (shared.owner.root === checkout.root) return shared;
  const own = stateFileIn(checkout);
  if (!own.file) return shared;
  return !shared.file || isItsOwn(own) ? own : shared;
}

/** Whether a linked worktree's file is its own: it is untracked, or someone has changed it there. */
function isItsOwn({ owner, name }: StateFile): boolean {
  const ask = (...args: string[]) =>
    quietly(() => recordsIn(askGit(owner.root, [...args, '-z', '--', name], { timeout: GIT_TIMEOUT_MS })));
  const status = ask('status', '--porcelain', '--ignored', '--untracked-files=all');
  if (!status)
    throw new Refusal(`git could not say whether ${name} is tracked in ${owner.root}. Check git status there.`);
  if (status.some((record) => /^[?!]/.test(record))) return true;
  return status.length > 0 || Boolean(ask('diff', '--name-only', 'main-worktree/HEAD...HEAD')?.length);
}

/** macOS and Windows open `state.md` for STATE.md, while git knows it only as it is spelt. */
function stateFileNamed(owner: Checkout, usual: string): StateFile {
  const path = join(owner.root, usual);
  const spelt = existsSync(path) ? basename(realpathSync.native(path)) : usual;
  const name = spelt.toLowerCase() === usual.toLowerCase() && existsSync(join(owner.root, spelt)) ? spelt : usual;
  return { owner, name, file: readWorkingFile(owner, name, MAX_BYTES) };
}

/** STATE.md, unless only NOW.md is there or has a plan. */
function stateFileIn(owner: Checkout): StateFile {
  const [state, now] = [stateFileNamed(owner, STATE_NAMES[0]), stateFileNamed(owner, STATE_NAMES[1])];
  const hasPlan = ({ file }: StateFile) => file?.bytes && /^#+ \W*plan\b/im.test(decodeText(file.bytes));
  return now.file && (!state.file || (hasPlan(now) && !hasPlan(state))) ? now : state;
}

export interface OpenedStateFile extends StateFile {
  reader: ParseOptions;
  /** Empty when there is no file, and undefined when it is too large or not text. */
  text?: string;
}

export function openStateFile(checkout: Checkout): OpenedStateFile {
  const found = findStateFile(checkout);
  const reader = { name: found.name, branch: currentBranch(checkout) };
  if (found.file && !(found.file.bytes && isText(found.file.bytes))) return { ...found, reader };
  return { ...found, reader, text: found.file?.bytes ? decodeText(found.file.bytes) : '' };
}

export function stateOf({ text, reader, file }: Pick<OpenedStateFile, 'text' | 'reader' | 'file'>): State {
  if (text !== undefined) return parseState(text, reader);
  return unreadable(reader.name, file?.bytes ? notText(1) : tooLarge());
}

export const readStateFile = (checkout: Checkout) => stateOf(openStateFile(checkout));

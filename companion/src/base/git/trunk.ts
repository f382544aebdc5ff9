import { join } from 'node:path';
import { Refusal } from '../errors.ts';
import { readIfPresent } from '../files/read.ts';
import type { Checkout } from './checkout.ts';
import { USUAL_TRUNKS } from './checkout.ts';
import { gitLine } from './git.ts';
import { hasReftable, readRef } from './refs.ts';

export interface Trunk {
  name: string;
  /** The remote's copy where there is one, since the local branch may be behind or ahead. */
  ref: string;
}

/**
 * The default branch: what origin's HEAD names, else the first usual trunk that exists, else git's own
 * `init.defaultBranch`. Never uses the network.
 */
export async function findTrunk(checkout: Checkout): Promise<Trunk | undefined> {
  const { root } = checkout;
  const usual = namedByOrigin(checkout) ?? usualInFiles(checkout) ?? (await firstOf(root, ['HEAD', ...USUAL_TRUNKS]));
  if (usual) return usual;
  const configured = await gitLine(root, ['config', '--get', 'init.defaultBranch'], { accept: [1] });
  return configured ? firstOf(root, [configured]) : undefined;
}

/** A run asks at every step, so git is spared where its files give the answer. */
function namedByOrigin(checkout: Checkout): Trunk | undefined {
  const head = join(checkout.commonDir, 'refs/remotes/origin/HEAD');
  const [, ref, name] = readIfPresent(head)?.match(/^ref: (refs\/remotes\/origin\/(.+))/) ?? [];
  return ref && name && readRef(checkout, ref) ? { name, ref } : undefined;
}

/** The first usual trunk that exists, unless it is a symbolic ref or in a reftable, which only git can follow. */
function usualInFiles(checkout: Checkout): Trunk | undefined {
  if (hasReftable(checkout)) return undefined;
  const ref = refsNamed(USUAL_TRUNKS).find((each) => readRef(checkout, each));
  return ref && !readIfPresent(join(checkout.commonDir, ref))?.startsWith('ref:') ? trunkAt(ref) : undefined;
}

const refsNamed = (names: readonly string[]) =>
  ['refs/remotes/origin', 'refs/heads'].flatMap((folder) => names.map((name) => `${folder}/${name}`));

const trunkAt = (ref: string): Trunk => ({ name: ref.replace(/^refs\/(remotes\/origin|heads)\//, ''), ref });

async function firstOf(root: string, names: string[]): Promise<Trunk | undefined> {
  const candidates = refsNamed(names);
  const listed = await gitLine(root, ['for-each-ref', '--format=%(refname) %(symref)', ...candidates]);
  const targets = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  const found = candidates.find((candidate) => targets.has(candidate));
  return found ? trunkAt(targets.get(found) || found) : undefined;
}

/** Whether the branch exists here or on origin. */
export function hasBranch(checkout: Checkout, name: string): boolean {
  return refsNamed([name]).some((ref) => readRef(checkout, ref));
}

export function refuseUnknownTrunk(): never {
  throw new Refusal('There is no way to tell the default branch. Run `git remote set-head origin <branch>`.');
}

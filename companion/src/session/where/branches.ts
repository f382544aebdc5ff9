// What git says of the branches that matter here. It is for display, so a failure or a hang only leaves a gap.
import type { FileChange } from '../../../../action/src/map/phase-map.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import type { Next } from '../../plan/state.ts';

const TIMEOUT_MS = 3_000;

export const tryGitForDisplay = ({ root }: Checkout, args: string[]) =>
  gitLine(root, args, { timeout: TIMEOUT_MS, env: { LC_ALL: 'C' } }).catch(() => undefined);

export interface Branches {
  /** A branch's refs, the local one first and then origin's. Empty when it has neither. */
  refsOf(name: string): string[];
  commitAt(ref: string): string;
  upstream?: { name: string; ahead: number; behind: number; gone: boolean };
}

/** Undefined when git did not answer. `upstream` is that of `current`. */
export async function readBranches(
  checkout: Checkout,
  names: string[],
  current?: string,
): Promise<Branches | undefined> {
  const candidates = (name: string) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`];
  const format = '--format=%(refname)%00%(objectname)%00%(if)%(HEAD)%(then)%(upstream:short)%00%(upstream:track)%(end)';
  const patterns = [...new Set([...names, current ?? 'HEAD'])].flatMap(candidates);
  const listed = await tryGitForDisplay(checkout, ['for-each-ref', format, ...patterns]);
  if (listed === undefined) return undefined;
  const rows = listed.split('\n').map((row) => row.split('\0'));
  const commits = new Map(rows.map(([ref, commit]) => [ref, commit]));
  const [, , name, track = ''] = rows.find(([, , upstream]) => upstream) ?? [];
  const count = (word: string) => Number(track.match(`${word} (\\d+)`)?.[1] ?? 0);
  return {
    refsOf: (branch) => candidates(branch).filter((ref) => commits.has(ref)),
    commitAt: (ref) => commits.get(ref) ?? '',
    upstream: name ? { name, ahead: count('ahead'), behind: count('behind'), gone: track.includes('gone') } : undefined,
  };
}

/** How many commits `tip` has that none of `others` has. Merges are no work of their own, so they do not count. */
export async function commitsBeyond(checkout: Checkout, tip: string, others: string[]): Promise<number | undefined> {
  const count = await tryGitForDisplay(checkout, ['rev-list', '--count', '--no-merges', tip, '--not', ...others, '--']);
  return count === undefined ? undefined : Number(count);
}

const CHANGES: Record<string, FileChange['change']> = { A: '+', D: '-', R: '>' };

/** What `tip` changes since it last had any of `bases`. */
export async function changedFiles(checkout: Checkout, tip: string, bases: string[]): Promise<FileChange[]> {
  const since = bases.length > 0 && (await tryGitForDisplay(checkout, ['merge-base', tip, ...bases]));
  const listed =
    since && (await tryGitForDisplay(checkout, ['diff', '--name-status', '--find-renames', '-z', since, tip, '--']));
  return [...(listed || '').matchAll(/R\d*\0([^\0]+)\0([^\0]+)\0|([A-Z])\d*\0([^\0]+)\0/g)].map(
    ([, from, to, status = 'R', path]) => ({
      change: CHANGES[status] ?? '~',
      path: to ?? path ?? '',
      ...(from && { from }),
    }),
  );
}

interface WorkBranch {
  /** The state file's name. */
  name: string;
  branch: string;
  /** Undefined on a trunk. */
  base?: string;
  trunk?: string;
}

/** Whether the state file is tracked and has no uncommitted change, so that its last commit dates it. */
export async function isCommitted(checkout: Checkout, name: string): Promise<boolean> {
  return (await tryGitForDisplay(checkout, ['ls-files', '-t', '--cached', '--modified', '--', name])) === `H ${name}`;
}

/** The branch's own commits that are newer than NEXT. 0 if it cannot be told when NEXT was written. */
export async function commitsSince(
  checkout: Checkout,
  next: Next,
  { name, branch, base, trunk }: WorkBranch,
  { refsOf }: Branches,
  committed: boolean,
): Promise<number> {
  const [tip] = refsOf(branch);
  if (!tip || !(committed || next.at)) return 0;
  const everyOther = [`--exclude=${branch}`, '--branches', `--exclude=*/${branch}`, '--remotes'];
  const bases = base === undefined ? [] : refsOf(base);
  const notItsOwn = base === undefined ? [] : bases.length === 0 ? everyOther : [...bases, ...refsOf(trunk ?? base)];
  const stamps = next.at ? [next.at] : [];
  if (committed) {
    const last = await tryGitForDisplay(checkout, [
      'rev-list',
      '-1',
      '--no-merges',
      tip,
      '--not',
      ...notItsOwn,
      '--',
      name,
    ]);
    if (last) stamps.push(last);
  }
  return (await commitsBeyond(checkout, tip, [...stamps, ...notItsOwn])) ?? 0;
}

// Whether work has moved on since NEXT was written.
import type { Checkout } from '../../base/git/checkout.ts';
import type { Next } from '../../plan/state.ts';
import { ask, type Branches, commitsBeyond } from './branches.ts';

interface Work {
  /** The state file's name. */
  name: string;
  branch: string;
  /** Undefined on a trunk. */
  base?: string;
  trunk?: string;
}

/** Whether the state file is tracked and has no uncommitted change, so that its last commit dates it. */
export async function isCommitted(checkout: Checkout, name: string): Promise<boolean> {
  return (await ask(checkout, ['ls-files', '-t', '--cached', '--modified', '--', name])) === `H ${name}`;
}

/** The branch's own commits that are newer than NEXT. 0 where nothing dates it. */
export async function commitsSince(
  checkout: Checkout,
  next: Next,
  { name, branch, base, trunk }: Work,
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
    const last = await ask(checkout, ['rev-list', '-1', '--no-merges', tip, '--not', ...notItsOwn, '--', name]);
    if (last) stamps.push(last);
  }
  return (await commitsBeyond(checkout, tip, [...stamps, ...notItsOwn])) ?? 0;
}

// What a plan file says about files, held against the repository before the plan is approved.

import type { Checkout } from '../base/git/checkout.ts';
import { gitRecords } from '../base/git/git.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { someOf } from '../base/text/wording.ts';
import type { PlanFile } from './plan-file.ts';
import { resolveStack } from './stack.ts';
import { blocking, type Doubt, type Plan } from './state.ts';

export interface RepositoryFiles {
  inCheckout: Set<string>;
  onTrunk?: Set<string>;
}

/** Undefined where the plan file raises no question that they would answer. */
export async function readRepositoryFiles(
  checkout: Checkout,
  { phases }: PlanFile,
): Promise<RepositoryFiles | undefined> {
  if (!phases.some(({ mayRemoveFiles, status }) => mayRemoveFiles || status === 'closed')) return undefined;
  const list = async (...args: string[]) => new Set(await gitRecords(checkout.root, args));
  const trunk = await findTrunk(checkout);
  return {
    inCheckout: await list('ls-files', '-z', '--cached', '--others', '--exclude-standard'),
    onTrunk: trunk && (await list('ls-tree', '-r', '-z', '--name-only', trunk.ref)),
  };
}

export function fileDoubts(
  plan: Plan,
  planFile: PlanFile,
  { inCheckout, onTrunk }: RepositoryFiles,
  { trunk, hasBranch }: { trunk: string; hasBranch(name: string): boolean },
): Doubt[] {
  const stack = resolveStack(plan, trunk);
  const planned = planFile.phases.flatMap(({ files }) => files.filter(({ change }) => change === '+'));
  const exists = (path: string) =>
    inCheckout.has(path) ||
    planned.some((each) => each.path === path) ||
    [...inCheckout].some((each) => each.startsWith(path.replace(/\/?$/, '/')));
  // A base outside the plan says where the finished work is.
  const standsOnTrunk = stack.every(({ base, parent }) => parent || base === trunk);

  return planFile.phases.flatMap(({ label, line, files, mayRemoveFiles }) => {
    const phase = stack.find((each) => each.label === label);
    if (!phase || phase.pr || hasBranch(phase.branch)) return [];
    const paths = files.map(({ path }) => path);
    // A file that does not exist cannot be removed, which shows the dashes to be bullets.
    if (phase.status !== 'closed') {
      const problem = `Every line of ${label}'s "Files:" starts with "-", which can be a bullet or mean that the file is removed.`;
      const fix = 'Start the line of a file that changes with ~, or end the line of one that goes with "removed".';
      return mayRemoveFiles && paths.every(exists) ? blocking(line, problem, fix) : [];
    }
    const unlanded = paths.filter(
      (path) => path !== planFile.path && inCheckout.has(path) && onTrunk?.has(path) === false,
    );
    if (unlanded.length === 0 || !standsOnTrunk) return [];
    const problem = `${label} is marked as finished, but ${trunk} lacks ${someOf(unlanded)}, so the next phase would be built without that work.`;
    return blocking(
      line,
      problem,
      `Get it onto ${trunk} and push that, or give ${label} a "Branch:" line that names the branch it is on.`,
    );
  });
}

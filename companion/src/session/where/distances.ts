// How far each phase is from its base. One listing answers for the whole stack, which may be a hundred branches high.
import type { Checkout } from '../../base/git/checkout.ts';
import { ask } from './branches.ts';
import type { Where } from './where.ts';

/** Adds what only the full view has time for. Merges are no work of their own, so they do not count. */
export async function withDistances(checkout: Checkout, where: Where): Promise<Where> {
  const { branches, trunk } = where;
  const commitsOf = (name?: string) => (branches && name ? branches.refsOf(name).map(branches.commitAt) : []);
  const ends = where.stack.map((phase) => {
    const [tip] = phase.pull?.state === 'merged' ? [] : commitsOf(phase.branch);
    return { phase, tip, bases: commitsOf(phase.base) };
  });
  const starts = new Set(ends.flatMap(({ tip, bases }) => (tip ? [tip, ...bases] : [])));
  if (starts.size === 0) return where;
  const listed = await ask(checkout, ['rev-list', '--parents', ...starts, '--not', ...commitsOf(trunk), '--']);
  if (listed === undefined) return where;

  const count = counterOver(listed);
  const stack = ends.map(({ phase, tip, bases }) => {
    if (!tip || !bases[0]) return phase;
    return { ...phase, ahead: count(tip, bases), behind: phase.parent ? count(bases[0], [tip]) : undefined };
  });
  return { ...where, stack, phase: stack.find(({ line }) => line === where.phase?.line) };
}

/** Counts the listed commits that `tip` has and `others` lack. Each line is a commit, then its parents. */
function counterOver(listed: string): (tip: string, others: string[]) => number {
  const lines = listed.split('\n').map((line) => line.split(' '));
  const parentsOf = new Map(lines.map(([commit, ...parents]) => [commit, parents]));
  const reachedFrom = (commits: string[]) => {
    const reached = new Set(commits);
    for (const commit of reached) for (const parent of parentsOf.get(commit) ?? []) reached.add(parent);
    return reached;
  };
  return (tip, others) => {
    const theirs = reachedFrom(others);
    const own = [...reachedFrom([tip])].filter((commit) => !theirs.has(commit));
    return own.filter((commit) => parentsOf.has(commit) && !parentsOf.get(commit)?.[1]).length;
  };
}

// Every place where the plan says one thing, and git or GitHub another.

import { counted } from '../../base/text/wording.ts';
import { describeDoubt, nextFor, placeOf, REVISED } from '../../plan/state.ts';
import type { ShownPhase, Where } from './where.ts';

/** The most pressing first. */
export function warnings(where: Where): string[] {
  const { state, phase, branch, branches, trunk, run } = where;
  const doubts = state.doubts.toSorted((a, b) => Number(b.blocksRun) - Number(a.blocksRun));
  const hasBegun = phase?.status === 'doing' && (phase.pr !== undefined || branches?.refsOf(phase.branch).length !== 0);
  // A run builds in a clone of its own, so after one the checkout is not expected on the phase's branch.
  const isElsewhere = hasBegun && phase.branch !== branch && !run;
  return [
    ...doubts.map((doubt) => describeDoubt(state, doubt)),
    ...(where.leftByRun
      ? [`${state.file} lacks a run's progress, since it was stashed or on another branch. Run yah plan recover.`]
      : []),
    ...(where.planFileProblem ? [where.planFileProblem] : []),
    ...(isElsewhere
      ? [`phase branch is ${phase.branch}, you are on ${branch ?? 'a detached HEAD'}. To work on it here: yah switch`]
      : []),
    ...(hasLanded(where)
      ? [`${branch} has merged. Start new work from ${trunk}: yah sync, or git switch ${trunk} && git pull`]
      : []),
    ...where.stack.flatMap((each) =>
      [...withGitHub(each, where), ...withGit(each, where)].map((text) => `${placeOf(state, each.line)}: ${text}`),
    ),
  ];
}

/** Whether you are still on a branch that has merged. With a phase open, another warning names the branch to use. */
function hasLanded({ branch, trunk, phase, github }: Where): boolean {
  const isMerged = github?.pulls.find(({ head }) => head === branch)?.state === 'merged';
  return Boolean(isMerged && trunk && !phase);
}

function withGitHub(phase: ShownPhase, { github, stack, branches, state }: Where): string[] {
  const { label, status, pr, pull, branch, base } = phase;
  if (!pull) {
    const wasAsked = (key: string | number) => github?.asked.includes(key);
    if (pr && wasAsked(pr)) return [`${label} names PR #${pr}, which GitHub does not have.`];
    const needsPull = status === 'closed' && !pr && phase.kind !== 'spike' && !phase.waitsOnYou && phase.ahead;
    return needsPull && wasAsked(branch) ? [`${label} is closed, but ${branch} has no PR. Run yah pr.`] : [];
  }
  const name = `PR #${pull.number}`;
  if (pull.head !== branch) return [`${label}'s branch is ${branch}, but ${name} is from ${pull.head}.`];
  if (pull.state === 'merged')
    return status === 'closed' ? [] : [`${name} is merged, but ${label} is not closed. Run yah plan close ${label}.`];
  if (pull.state === 'closed')
    return [`${name} was closed unmerged, but ${label} is ${status === 'closed' ? 'ticked' : 'still on it'}.`];

  // A PR is retargeted when the one below it merges, so its base then differs from the plan's.
  const parent = stack.find((each) => each.label === phase.parent);
  const hasMoved = parent && (parent.pull ? parent.pull.state === 'merged' : branches?.refsOf(base).length === 0);
  const isSetAside = phase.parked || nextFor(state, phase)?.text.startsWith(REVISED);
  return [
    ...(pull.base !== base && !hasMoved ? [`${label}'s base is ${base}, but ${name} targets ${pull.base}.`] : []),
    ...(pull.base === base && hasMoved
      ? [`${parent.label} is merged, but ${name} still targets ${base}. Run yah restack.`]
      : []),
    ...(status === 'open' && !isSetAside ? [`${label} is marked not started, but ${name} is open.`] : []),
    ...(pr ? [] : [`${label} does not name its ${name}. Run yah plan set ${label} pr ${pull.number}.`]),
  ];
}

function withGit(phase: ShownPhase, { branches, trunk }: Where): string[] {
  const { label, status, pull, branch, base, parent, ahead, behind } = phase;
  if (!branches || pull?.state === 'merged') return [];
  const exists = (name: string) => branches.refsOf(name).length > 0;
  const hasWork = phase.pr !== undefined || phase.subtasks.some((task) => task.status === 'closed');
  return [
    ...(status === 'doing' && hasWork && !exists(branch) ? [`${label}'s branch ${branch} is not in this clone.`] : []),
    ...(status !== 'closed' && !parent && trunk && !exists(base) ? [`${label}'s base ${base} does not exist.`] : []),
    ...(status === 'open' && !phase.parked && !pull && ahead
      ? [`${label} is marked not started, but ${branch} has ${counted(ahead, 'commit')}.`]
      : []),
    ...(behind && (ahead || status !== 'open')
      ? [`${label} lacks ${counted(behind, 'commit')} of ${parent}. Run yah restack.`]
      : []),
  ];
}

// When the Action itself adds a commit to a pull request's branch.
import { requiresChecks } from './checks-gate.ts';
import type { Content } from './content.ts';
import { type Gate, type GateObjection, shortSha } from './gate.ts';
import type { CommitStatus } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { isLongLived } from './stack.ts';
import { contentOf, effectiveStatus } from './stack-gate.ts';
import { formatJudgeDescription, JUDGE_CONTEXT, PHASE_CONTEXT } from './statuses.ts';
import { runsOnPull, trunkWorkflowsOf } from './trunk-ci.ts';
import { isActionsBot, isWriterOrActions } from './trust.ts';

type Objections = (Gate & GateObjection)[];

/**
 * These gates must pass before a restack, so that a branch is left alone while it is worked on or judged. The restack
 * does not wait for an approval, because its push could dismiss that.
 */
const PASSED_FIRST = ['policy', 'origin', 'phase', 'author', 'judge', 'reading'];
/**
 * So must these, unless GitHub shows a conflict: lifting them would then raise no event, and the restack would never
 * come.
 */
const PASSED_UNLESS_IT_CONFLICTS = ['hold', 'draft'];

export function isFinished(objections: Objections, content?: Content): boolean {
  const gates = [...PASSED_FIRST, ...(content?.seemsToConflict ? [] : PASSED_UNLESS_IT_CONFLICTS)];
  return !objections.some(({ name, next }) => gates.includes(name) && !next);
}

/**
 * Whether a restack would clear a gate of a finished pull request, and is the Action's to make. `content` may not be
 * known yet.
 */
export function wantsRestack(
  pull: InspectedPull,
  objections: Objections,
  snapshot: Snapshot,
  content?: Content,
): boolean {
  // The driver restacks for a person, and GitHub for the members of its own stacks.
  if (snapshot.rules.user || pull.nativeStack || isLongLived(pull.head.name, snapshot)) return false;
  if (content?.objection) return false;
  const gate = (wanted: string) => objections.find(({ name }) => name === wanted);
  const [stack, checks] = [gate('stack'), gate('checks')];
  if ((stack && !stack.needsRestack) || (checks && isForRunningCheck(checks))) return false;

  const startsChecks = objections.some(({ isUntested, needsRestack }) => isUntested && needsRestack);
  // Each move of the trunk would cost a run of CI, so strict checks get their update last.
  const isBehind = pull.mergeState === 'BEHIND' && objections.length === 1;
  const conflicts = pull.mergeState !== 'BEHIND' && gate('mergeable')?.needsRestack;
  const isHeldForParentsFile = content?.showsParent && gate('paths')?.kind === 'refuse';
  const needsTrunk = (stack || isBehind || conflicts || isHeldForParentsFile) && !content?.hasTrunk;
  if (!needsTrunk && !startsChecks) return false;

  const needsNewChecks = startsChecks || requiresChecks(pull) || content?.outdated !== undefined;
  return !needsNewChecks || canStartChecks(pull, snapshot);
}

const isForRunningCheck = ({ name, kind, isUntested }: Gate & GateObjection) =>
  name === 'checks' && kind === 'wait' && !isUntested;

/** The wait for a running check, if that is all that puts off a restack. */
export function waitBeforeRestack(pull: InspectedPull, objections: Objections, snapshot: Snapshot) {
  const running = objections.find(isForRunningCheck);
  if (!running) return undefined;
  const [others, content] = [objections.filter((other) => other !== running), contentOf(pull, snapshot)];
  return isFinished(others, content) && wantsRestack(pull, others, snapshot, content) ? running : undefined;
}

/** A push by GITHUB_TOKEN makes `pull_request` runs that a person can approve, and no `push` run at all. */
function canStartChecks(pull: InspectedPull, snapshot: Snapshot): boolean {
  if (!isActionsBot(snapshot.repository.viewer)) return true;
  return trunkWorkflowsOf(pull, snapshot).every((workflow) => runsOnPull(workflow, pull));
}

/** yah's statuses that the branch rules require, and that only a head from before the restack has. */
export function statusesToCarry(pull: InspectedPull, snapshot: Snapshot): CommitStatus[] {
  const required = pull.baseRules.requiredChecks.map(({ name }) => name.toLowerCase());
  const [base = ''] = contentOf(pull, snapshot)?.heads[0]?.bases ?? [];
  return [JUDGE_CONTEXT, PHASE_CONTEXT].flatMap((context) => {
    const found = required.includes(context) ? effectiveStatus(pull, snapshot, context) : undefined;
    if (found?.status.state !== 'success' || found.sha === pull.head.sha) return [];
    if (!isWriterOrActions(found.status.creator, snapshot.access)) return [];
    const note = `Holds from ${shortSha(found.sha)}, after a restack.`;
    const description = context === JUDGE_CONTEXT ? formatJudgeDescription(base, note) : note;
    return { context, state: 'success', description, url: found.status.url };
  });
}

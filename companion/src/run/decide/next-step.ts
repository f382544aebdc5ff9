// The one thing to do next for a phase. Pure, so a dry run prints what a real run would do.
import type { TrackedPull } from '../../../../action/src/github/pulls.ts';
import { type ChecksVerdict, checksVerdict, type PullCheck } from '../../../../action/src/rails/checks.ts';
import type { ReviewRequest } from '../../../../action/src/rails/requests.ts';
import { parseJudgeDescription } from '../../../../action/src/rails/statuses.ts';
import { EXIT } from '../../base/errors.ts';
import { someOf } from '../../base/text/wording.ts';
import { questionIn } from '../../plan/state.ts';
import { workToTakeOver } from '../../stack/ownership.ts';
import { earnsPhaseStatus } from '../../stack/proof-summary.ts';
import type { PhaseView } from '../../stack/view.ts';
import type { Progress, SliceKind } from '../records/progress.ts';
import type { Stop } from '../stop.ts';
import { type Cap, isUsedUp } from './cap.ts';
import type { SessionKind } from './events.ts';
import type { Memory } from './state.ts';

export interface RunRules {
  runId: string;
  /** False for a pull request that is no phase: it gets no record and no `yah/phase`. */
  inPlan: boolean;
  hasOrigin: boolean;
  hasGitHub: boolean;
  verifyInCi: boolean;
  critique: boolean;
  judgeWorkflow: 'absent' | 'disabled' | 'active';
  namedChecks: string[];
  checksWaitMs: number;
  /** How long after a push no check at all may still mean that CI has not started. */
  checksStartMs: number;
}

export interface Situation {
  view: PhaseView;
  progress: Progress;
  memory: Memory;
  rules: RunRules;
  next?: string;
  /** For a spike. */
  cap?: Cap;
  /** Why a spike below it keeps it from being built. */
  spikeHold?: string;
  /** What the plan asks of it now, to compare with what it was proved against. */
  terms: number;
  needsJudge: boolean;
  /** What reviewers have asked, and yah has not answered on the pull request. */
  requests: ReviewRequest[];
  now: number;
}

export type Step =
  | { do: 'update' | 'critique' | 'prove' | 'publish' | 'close' | 'triage' | 'reply' | 'judge' }
  | { do: 'slice'; kind: SliceKind }
  | { do: 'ask'; question: string }
  | { do: 'wait'; for: string }
  | { do: 'sleep'; until: number; cause: string }
  | { do: 'stop'; stop: Stop }
  | { do: 'nothing'; state: 'landed' | 'ready' };

const JUDGE_ROUNDS = 3;
const RESTORE_WAIT_MS = 120_000;

const slice = (kind: SliceKind): Step => ({ do: 'slice', kind });
const stop = (reason: string, exit: number = EXIT.needsYou): Step => ({ do: 'stop', stop: { exit, reason } });
/** For what a person can put right on GitHub or in the plan, where `--watch` sees it. */
const hold = (reason: string): Step => ({ do: 'stop', stop: { exit: EXIT.needsYou, reason, canWait: true } });

/** In the order in which a phase passes them. The first that has something to do decides. */
const STAGES = [ended, heldForAPerson, spiking, building, restacked, proving, publishing, following, judging];

export function nextStep(situation: Situation): Step {
  for (const stage of STAGES) {
    const step = stage(situation);
    if (step) return step;
  }
  return { do: 'nothing', state: 'ready' };
}

function ended(situation: Situation): Step | undefined {
  const { view, progress } = situation;
  const { phase, pull } = view;
  if (pull?.state === 'closed') {
    const closed = stop(
      `PR #${pull.number} of ${phase.label} was closed. Reopen it, or reopen the phase and take the number off its line to get a new one.`,
      EXIT.pullEnded,
    );
    // GitHub closes a pull request whose base is deleted, and the Action then restores it.
    const lostItsBase = pull.base.name !== view.base && !pull.base.tip;
    return lostItsBase ? waitOr(situation, `#${pull.number} to be restored`, RESTORE_WAIT_MS, closed) : closed;
  }
  if (!view.landed || view.displaced) return undefined;
  if (phase.status === 'closed') return { do: 'nothing', state: 'landed' };
  if (progress.proved?.record.commit === view.head && progress.claimed === view.head) return { do: 'close' };
  return stop(
    `PR #${pull?.number} has merged, but ${phase.label} is still open. If it is finished, run \`yah plan close ${phase.label}\`.`,
    EXIT.pullEnded,
  );
}

function heldForAPerson({ view, progress, next }: Situation): Step | undefined {
  const { phase, pull, head } = view;
  if (view.isRevisedElsewhere) {
    return hold(
      `The plan was revised in another clone, which holds PR #${pull?.number} of ${phase.label}. Run the plan there, or adopt the same plan file here with \`yah plan adopt\`.`,
    );
  }
  if (phase.status === 'closed') {
    const { question } = progress;
    return question && pull && question.commit === head ? { do: 'ask', question: question.text } : undefined;
  }
  if (phase.waitsOnYou)
    return hold(`${phase.label} ${phase.title} waits on you. Once it is done, run \`yah plan close ${phase.label}\`.`);
  const asked = questionIn(next);
  return asked === undefined ? undefined : { do: 'ask', question: asked };
}

/** A spike is never published: its proof closes it, or stops it at its cap. */
function spiking({ view, progress, memory, cap, spikeHold }: Situation): Step | undefined {
  if (spikeHold) return stop(spikeHold);
  if (!cap) return undefined;
  const isClaimed = view.head !== undefined && progress.claimed === view.head && memory.failure?.commit !== view.head;
  return isClaimed || isUsedUp(cap) ? { do: 'prove' } : undefined;
}

/** The proof and verdict of the head before hold for the Action's restack, and its gates decide on the checks. */
function restacked({ view: { phase, pull, head }, requests, progress }: Situation): Step | undefined {
  if (!pull || pull.head.sha !== head || pull.restackedFrom.length === 0 || phase.status !== 'closed') return undefined;
  const isInReview = requests.length > 0 || progress.answers !== undefined;
  const needsWork = isInReview || checksVerdict(pull).kind === 'failed' || pull.judge?.state === 'failure';
  return needsWork ? undefined : { do: 'nothing', state: 'ready' };
}

function building({ view, progress, memory, rules }: Situation): Step | undefined {
  const { phase, head, pull } = view;
  const { unfinished } = progress;
  const isOpen = phase.status !== 'closed';
  const finishedByHand =
    !isOpen && (unfinished?.kind === 'build' || (hasPhaseStatus(view) && unfinished?.from !== head));
  // What has landed is built again only on a new branch, where a slice that its merge ended has nothing left to do.
  if (unfinished && !finishedByHand && !view.landed) return slice(unfinished.kind);
  if (view.incoming.length > 0 || view.displaced || workToTakeOver(view)) return { do: 'update' };
  if (memory.failure && memory.failure.commit === head) return slice('fix-verify');
  if (!isOpen || (head && progress.claimed === head)) return undefined;
  const isUnstarted = !pull && !view.pushed && !view.hasChanges && !progress.critique && !memory.critiqued;
  return rules.critique && isUnstarted ? { do: 'critique' } : slice('build');
}

function proving({ view, progress: { proved }, rules, terms }: Situation): Step | undefined {
  if (proved && proved.record.commit === view.head && proved.terms === terms) return undefined;
  if (view.phase.status === 'closed' && hasPhaseStatus(view)) return undefined;
  // A pull request outside a plan gets no `yah/phase`, so only commits that the run would push need checking.
  return !rules.inPlan && view.head === view.pushed ? undefined : { do: 'prove' };
}

function publishing(situation: Situation): Step | undefined {
  const { view, progress, rules } = situation;
  const { pull, head } = view;
  if (!view.hasChanges && !pull) return { do: 'close' };
  if (pull && head === view.pushed && pull.head.sha !== head) {
    const lost = stop(
      `PR #${pull.number} does not show ${head?.slice(0, 7)}, the tip of ${view.phase.branch}, though it was pushed. See whether GitHub has an outage.`,
    );
    return waitOr(situation, `GitHub to show the push to #${pull.number}`, rules.checksWaitMs, lost);
  }
  if (rules.hasGitHub && !pull && view.parent && !view.parent.pushed) {
    return stop(
      `${view.phase.label} stands on ${view.base}, which is not pushed. Finish ${view.parent.phase.label} first.`,
    );
  }
  const pullIsDue =
    rules.hasGitHub &&
    (!pull ||
      progress.drafted ||
      progress.isSummaryNew ||
      (rules.inPlan && (lacksRecord(view) || lacksProof(situation))));
  if (pullIsDue || (rules.hasOrigin && head !== view.pushed)) return { do: 'publish' };
  return rules.verifyInCi ? undefined : closing(situation);
}

const lacksRecord = ({ phase, pull, isOutdated }: PhaseView) => isOutdated || pull?.record?.phase !== phase.label;

/** Whether the pull request lacks the latest proof. It is written only once in a run, since it may not fit there. */
function lacksProof({ view, progress: { proved }, memory }: Situation): boolean {
  const shown = view.pull?.record?.proof;
  if (!proved || proved.record.commit !== view.head || memory.isProofShown || hasPhaseStatus(view)) return false;
  return shown?.commit !== view.head || shown?.outcome !== proved.record.outcome;
}

function closing({ view, progress, memory, rules }: Situation): Step | undefined {
  if (!rules.inPlan) return undefined;
  const earnsStatus = progress.proved && earnsPhaseStatus(progress.proved);
  // A revision of the plan sets a posted status back to pending. If the revision is undone, it is due again.
  const isPosted = memory.statusPostedOn === view.head && view.pull?.phase?.state !== 'pending';
  const statusIsDue = view.pull && earnsStatus && !hasPhaseStatus(view) && !isPosted;
  return view.phase.status !== 'closed' || statusIsDue ? { do: 'close' } : undefined;
}

function following(situation: Situation): Step | undefined {
  const { view, rules, progress, requests } = situation;
  if (!view.pull) return undefined;
  if (progress.answers) return { do: 'reply' };
  if (requests.length > 0) return slice('address-review');
  const checks = ownChecks(view.pull, situation);
  if (checks.kind !== 'pass') return checking(situation, view.pull, checks);
  return rules.verifyInCi ? closing(situation) : undefined;
}

/** Leaves out what is red on the trunk too. With `verify: ci` that may be the only check that could close the phase. */
export function ownChecks(pull: TrackedPull, { view, memory: { triage }, rules }: Situation): ChecksVerdict {
  const isExcusable = triage && triage.head === view.head && !rules.verifyInCi;
  const excused = isExcusable ? [...triage.onTrunk, ...triage.cutShort] : [];
  return checksVerdict(pull, { named: rules.namedChecks, excused });
}

/** A job that runs again gets a new id. */
export const failureId = ({ head }: PhaseView, { name, jobId }: PullCheck) => `${head} ${name} ${jobId}`;

function fixingChecks(situation: Situation, failed: PullCheck[]): Step {
  const { view, memory, rules } = situation;
  const { triage } = memory;
  if (!triage || !failed.every((check) => triage.seen.includes(failureId(view, check)))) return { do: 'triage' };
  const names = someOf(failed.map(({ name }) => name));
  if (failed.every(({ name }) => triage.onTrunk.includes(name)))
    return hold(
      `${names} fails on ${triage.trunk} too, and with \`verify: ci\` only the checks can close a phase. Mend it there.`,
    );
  return waitOr(situation, `${names} to run again`, triage.isRerun ? rules.checksStartMs : 0, slice('fix-checks'));
}

function checking(
  situation: Situation,
  pull: { number: number; createdAt: number },
  checks: Exclude<ChecksVerdict, { kind: 'pass' }>,
): Step | undefined {
  const { rules, memory, now } = situation;
  const name = `#${pull.number}`;
  if (checks.kind === 'failed') {
    const fixable = checks.failed.filter((check) => check.fixable);
    if (fixable.length > 0) return fixingChecks(situation, fixable);
    const fate = checks.failed.every(({ outcome }) => outcome === 'cancelled')
      ? 'was cancelled'
      : 'failed, and tests no code,';
    return hold(`${someOf(checks.failed.map((check) => check.name))} ${fate} on PR ${name}. Run it again there.`);
  }
  if (checks.kind === 'pending' && checks.unapproved.length > 0 && checks.running.length === 0) {
    return hold(`${someOf(checks.unapproved)} waits for approval on PR ${name}. Approve it there.`);
  }
  if (checks.kind === 'pending') {
    const late = hold(
      `${someOf(checks.waiting)} did not finish on PR ${name} within run_checks_wait_minutes. See there what it waits for.`,
    );
    return waitOr(situation, `${someOf(checks.waiting)} on ${name}`, rules.checksWaitMs, late);
  }
  if (rules.verifyInCi) {
    const silent = stop(
      `No check ran on PR ${name}, and with \`verify: ci\` only a check can close a phase. Have CI run on pull requests into ${situation.view.base}.`,
    );
    return waitOr(situation, `checks to start on ${name}`, rules.checksWaitMs, silent);
  }
  const mayStillStart =
    now - (memory.publishedAt ?? pull.createdAt) < Math.min(rules.checksStartMs, rules.checksWaitMs);
  return mayStillStart ? waitOr(situation, `checks to start on ${name}`, rules.checksStartMs, undefined) : undefined;
}

function judging(situation: Situation): Step | undefined {
  const { view, memory, needsJudge } = situation;
  // It may have merged between the read of GitHub and the fetch, which leaves nothing to judge.
  if (!needsJudge || view.mergeBase === view.head) return undefined;
  const verdict = standingVerdict(situation);
  if (verdict === 'pass') return undefined;
  if (isDisputed(situation)) return { do: 'judge' };
  if (verdict !== 'block') return awaitingWorkflow(situation) ?? { do: 'judge' };
  if (new Set([...memory.blocked, view.head]).size < JUDGE_ROUNDS) return slice('fix-findings');
  return stop(
    `The judge has blocked ${view.phase.label} ${JUDGE_ROUNDS} times. Read its findings, and fix them yourself or tell the next slice what to do with \`yah steer\`.`,
  );
}

/** `yah/phase` starts the judge workflow, so once this run has posted it there is only the verdict to wait for. */
function awaitingWorkflow(situation: Situation): Step | undefined {
  const { view, memory, rules } = situation;
  if (!isJudgedByWorkflow(situation) || memory.statusPostedOn !== view.head) return undefined;
  const name = `#${view.pull?.number}`;
  const held = (what: string) =>
    stop(`The judge workflow ${what}, which holds the merge. See its log on the Actions tab.`);
  if (view.pull?.judge?.state === 'error') return held(`did not judge PR ${name}`);
  const late = held(`gave PR ${name} no verdict within run_checks_wait_minutes`);
  return waitOr(situation, `the judge workflow on ${name}`, rules.checksWaitMs, late);
}

const isDisputed = ({ view, progress }: Situation) => view.head !== undefined && progress.disputed === view.head;

/** The workflow never judges a commit twice, so a dispute is heard here. */
export function isJudgedByWorkflow(situation: Situation): boolean {
  const { view, rules } = situation;
  return rules.judgeWorkflow === 'active' && rules.inPlan && hasPhaseStatus(view) && !isDisputed(situation);
}

/** A verdict holds for one commit on one merge base. */
function standingVerdict({ view, progress: { judged }, rules }: Situation): string | undefined {
  // GitHub may still show the block that a dispute has just overturned.
  const isOverturned = judged?.verdict.kind === 'pass' && judged.verdict.disputes && judged.run === rules.runId;
  const status = isOverturned && judged.commit === view.head ? undefined : view.pull?.judge;
  if (status && parseJudgeDescription(status.description)?.mergeBase === view.mergeBase) {
    if (status.state === 'success') return 'pass';
    if (status.state === 'failure') return 'block';
  }
  // Where there is a pull request its status decides, but GitHub may not show one that was just posted.
  const counts = judged && (!view.pull || judged.run === rules.runId);
  return counts && judged.commit === view.head && judged.mergeBase === view.mergeBase ? judged.verdict.kind : undefined;
}

/** The session that a step would pay for, if any. */
export function sessionKindOf(situation: Situation, step: Step): SessionKind | undefined {
  if (step.do === 'slice') return step.kind;
  return step.do === 'critique' || (step.do === 'judge' && !isJudgedByWorkflow(situation)) ? step.do : undefined;
}

export function hasPhaseStatus({ pull, head }: PhaseView): boolean {
  return pull?.phase?.state === 'success' && pull.head.sha === head;
}

function waitOr<Late>({ memory, view, now }: Situation, what: string, patienceMs: number, late: Late): Step | Late {
  const waitedMs = memory.waiting && memory.waiting.head === view.head ? now - memory.waiting.since : 0;
  return waitedMs < patienceMs ? { do: 'wait', for: what } : late;
}

export function describeStep(step: Step): string {
  switch (step.do) {
    case 'slice':
      return `a ${step.kind} slice`;
    case 'ask':
      return `look for an answer to: ${step.question}`;
    case 'wait':
      return `wait for ${step.for}`;
    case 'sleep':
      return `sleep through ${step.cause}`;
    case 'stop':
      return `stop with exit ${step.stop.exit}: ${step.stop.reason}`;
    case 'nothing':
      return `nothing, it ${step.state === 'landed' ? 'has landed' : 'is ready'}`;
    default:
      return {
        update: 'bring its branch in line with what it stands on',
        critique: 'a critique of its plan',
        prove: 'prove it',
        publish: 'push it and bring its pull request up to date',
        close: 'close it and post its statuses',
        reply: 'post its answers to reviewers',
        triage: 'find out whether its failed checks are its own fault',
        judge: 'judge it',
      }[step.do];
  }
}

// What a proof is asked, and what it answers.
import { coveredBy } from '../../../action/src/map/file-tree.ts';
import type { FileChange } from '../../../action/src/map/phase-map.ts';
import type { ProofFacts } from '../../../action/src/map/proof.ts';
import { Refusal } from '../base/errors.ts';
import { fnv1a } from '../base/text/hash.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import type { StackedPhase } from '../plan/stack.ts';
import type { Kind } from '../plan/state.ts';
import type { PhaseView } from '../stack/view.ts';
import { type CommitRange, type FileEdit, pathsOf } from './changes.ts';
import type { Decision } from './kinds/decision.ts';

/** A claim that the commit `head` finishes a phase. */
export interface Claim extends CommitRange {
  branch: string;
  /** Absent for a branch that is no phase of a plan. */
  label?: string;
  kind?: Kind;
  openTasks: string[];
  files: FileChange[];
  checkLines: string[];
  /** The `Check:` lines of the phases below it. */
  checkLinesBelow: string[];
  /** Its pull request already says that this commit needs a look, so the builder has been told, on whatever machine. */
  isShownForALook?: boolean;
}

/** Why a commit is not proven. */
export interface ProofObjection {
  /** A full sentence, for the builder and for the pull request. */
  reason: string;
  /** What the builder can do about it. */
  advice?: string;
  evidence?: string;
  /** `once` fails the first time, so that the builder hears of it, and needs a look after that. */
  outcome: 'failed' | 'needs-look' | 'cannot-run' | 'once';
  /** For `once`: the files or tasks in question. One that the builder has not been told of fails the commit again. */
  about?: string[];
  /** What `yah retro` counts it under. */
  cause?: { source: 'check' | 'gate'; subject: string };
}

export interface Proof extends CommitRange {
  /** `unverified` means that nothing objects, and that the repository has no check. */
  outcome: 'proven' | 'failed' | 'needs-look' | 'unverified' | 'cannot-run';
  objections: ProofObjection[];
  facts: ProofFacts;
  /** How risky the changed paths are. */
  tier?: string;
  /** The paths of the pictures that its checks left. */
  pictures: string[];
  /** Only a spike has one. */
  decision?: Decision;
}

interface PhaseInPlan {
  phase: StackedPhase;
  phases: StackedPhase[];
  /** False for a branch that only stands in for a phase. */
  inPlan: boolean;
  /** The approved copy. */
  planFile?: PlanFile;
}

export function claimOf(
  { phase, phases, inPlan, planFile }: PhaseInPlan,
  { head, mergeBase, pull }: Pick<PhaseView, 'head' | 'mergeBase' | 'pull'>,
): Claim {
  if (!head || !mergeBase)
    throw new Refusal(
      `${phase.branch} has no commits, or shares no history with ${phase.base}, so it has no proof. Check its base with \`yah plan show\`.`,
    );
  const planned = ({ label }: StackedPhase) =>
    inPlan ? planFile?.phases.find((each) => each.label === label) : undefined;
  const below = new Set<StackedPhase>([phase]);
  for (const { parent } of below) for (const each of phases) if (each.label === parent) below.add(each);
  const checkLines = [...new Set(planned(phase)?.checks)];
  // A spike's code never lands, and a person's phase may have left none.
  const built = [...below].filter(({ kind, waitsOnYou }) => kind !== 'spike' && !waitsOnYou).reverse();
  const shown = pull?.record?.proof;
  return {
    head,
    mergeBase,
    branch: phase.branch,
    label: inPlan ? phase.label : undefined,
    kind: phase.kind,
    openTasks: phase.subtasks
      .filter(({ status, waitsOnYou }) => status !== 'closed' && !waitsOnYou)
      .map(({ title }) => title),
    files: planned(phase)?.files ?? [],
    checkLines,
    isShownForALook: shown?.commit === head && (shown.outcome === 'needs-look' || shown.outcome === 'accepted'),
    checkLinesBelow: [...new Set(built.flatMap((each) => planned(each)?.checks ?? []))].filter(
      (command) => !checkLines.includes(command),
    ),
  };
}

/** Changes when a revision of the plan asks something else of the phase, so that its commit is proved again. */
export function termsOf({ label, kind }: StackedPhase, planFile?: PlanFile): number {
  const planned = planFile?.phases.find((each) => each.label === label);
  return fnv1a(JSON.stringify([kind, planned?.files, planned?.checks]));
}

/** Whether one of these lines of a plan names the file, its folder or a pattern that covers it. */
export function isListed(planned: FileChange[], file: FileEdit): boolean {
  const names = planned.flatMap(({ path, from }) => (from ? [from, path] : [path]));
  return names.some((name) => pathsOf(file).some(coveredBy(name)));
}

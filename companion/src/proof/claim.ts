// What a proof is asked, and what it answers.
import { coveredBy } from '../../../action/src/map/file-tree.ts';
import type { FileChange } from '../../../action/src/map/phase-map.ts';
import type { ProofFacts } from '../../../action/src/map/proof.ts';
import { Refusal } from '../base/refusal.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import type { StackedPhase } from '../plan/stack.ts';
import type { Kind } from '../plan/state.ts';
import { type ChangedFile, pathsOf, type Span } from './changes.ts';
import type { Decision } from './kinds/decision.ts';

/** That the commit `head` finishes a phase. */
export interface Claim extends Span {
  branch: string;
  /** Absent for a branch that is no phase of a plan. */
  label?: string;
  kind?: Kind;
  openTasks: string[];
  files: FileChange[];
  checkLines: string[];
  /** Those of the phases that it stands on. */
  checkLinesBelow: string[];
}

/** Why a commit is not proven. */
export interface Objection {
  /** A full sentence, for the builder and for the pull request. */
  reason: string;
  /** What the builder can do about it. */
  advice?: string;
  evidence?: string;
  /** `once` fails the first time, so that the builder hears of it, and needs a look after that. */
  outcome: 'failed' | 'needs-look' | 'cannot-run' | 'once';
  /** For `once`: the files or tasks in question. A new one is news to the builder. */
  about?: string[];
}

export interface Proof extends Span {
  /** `unverified` means that nothing objects, and that the repository has no check. */
  outcome: 'proven' | 'failed' | 'needs-look' | 'unverified' | 'cannot-run';
  objections: Objection[];
  facts: ProofFacts;
  /** The paths of the pictures that its checks left. */
  pictures: string[];
  /** A spike's. */
  decision?: Decision;
}

interface Place {
  phase: StackedPhase;
  phases: StackedPhase[];
  /** False for a branch that only stands in for a phase. */
  inPlan: boolean;
  /** The approved copy. */
  planFile?: PlanFile;
}

export function claimOf({ phase, phases, inPlan, planFile }: Place, { head, mergeBase }: Partial<Span>): Claim {
  if (!head || !mergeBase)
    throw new Refusal(`${phase.branch} has no commits, or shares no history with ${phase.base}, so it has no proof.`);
  const planned = ({ label }: StackedPhase) =>
    inPlan ? planFile?.phases.find((each) => each.label === label) : undefined;
  const below = new Set<StackedPhase>([phase]);
  for (const { parent } of below) for (const each of phases) if (each.label === parent) below.add(each);
  const checkLines = [...new Set(planned(phase)?.checks)];
  // A spike's code never lands, and a person's phase may have left none.
  const built = [...below].filter(({ kind, waitsOnYou }) => kind !== 'spike' && !waitsOnYou).reverse();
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
    checkLinesBelow: [...new Set(built.flatMap((each) => planned(each)?.checks ?? []))].filter(
      (command) => !checkLines.includes(command),
    ),
  };
}

/** Whether one of these lines of a plan names the file, its folder or a pattern that covers it. */
export function isListed(planned: FileChange[], file: ChangedFile): boolean {
  const names = planned.flatMap(({ path, from }) => (from ? [from, path] : [path]));
  return names.some((name) => pathsOf(file).some(coveredBy(name)));
}

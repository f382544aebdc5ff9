// How a run works with the hosted workflows: it pays for no second verdict, and builds no phase that a runner has.
import type { GitHub } from '../../../action/src/github/client.ts';
import { hasRuns, isActionInstalled } from '../../../action/src/github/workflows.ts';
import { postStatus } from '../../../action/src/github/writes.ts';
import { BUILD_WORKFLOW_FILE, JUDGE_WORKFLOW_FILE, workflowPath } from '../../../action/src/rails/names.ts';
import type { CommitStatus } from '../../../action/src/rails/pull-request.ts';
import { objectId } from '../git/direct.ts';
import type { Plan } from '../plan/state.ts';
import { Refusal } from '../refusal.ts';
import type { Rules } from '../run/decide/next-step.ts';
import type { Memory } from '../run/progress.ts';
import type { Project } from '../stack/project.ts';
import { announceJudge } from '../stack/publish.ts';
import type { PhaseView } from '../stack/view.ts';
import { readLedger } from './ledger.ts';

const known = new WeakMap<Project, Rules['judgeWorkflow']>();

/** Read once in a run, after its first fetch. A disabled workflow still holds merges, so the run has to judge. */
export async function judgeWorkflowOf(project: Project): Promise<Rules['judgeWorkflow']> {
  const state = known.get(project) ?? (await readJudgeWorkflow(project));
  known.set(project, state);
  return state;
}

async function readJudgeWorkflow(project: Project): Promise<Rules['judgeWorkflow']> {
  if (!project.github || !(await isOnTrunk(project, JUDGE_WORKFLOW_FILE))) return 'absent';
  return (await isActionInstalled(project.github, JUDGE_WORKFLOW_FILE)) ? 'active' : 'disabled';
}

async function isOnTrunk({ checkout, trunk }: Project, file: string): Promise<boolean> {
  return (await objectId(checkout.root, `refs/remotes/origin/${trunk}:${workflowPath(file)}`)) !== undefined;
}

/** Runners go from wave to wave by themselves, so any phase of the plan that they are on may be theirs next. */
export async function refuseWhileRunnersBuild(project: Project, plan: Plan): Promise<void> {
  const { github, trunk } = project;
  if (!github || !trunk || !(await isOnTrunk(project, BUILD_WORKFLOW_FILE))) return;
  const going = await Promise.all(
    (['in_progress', 'queued'] as const).map((status) => hasRuns(github, BUILD_WORKFLOW_FILE, status)),
  );
  if (!going.includes(true) || !(await readLedger({ ...project, github, trunk }, plan))) return;
  throw new Refusal(
    `${BUILD_WORKFLOW_FILE} is building "${plan.title}". Wait for it, or cancel it on the Actions tab.`,
  );
}

/** Posting `yah/phase` again starts the workflow, and takes no permission that a run does not have already. */
export async function askJudgeWorkflow(
  github: GitHub,
  phase: CommitStatus,
  commit: string,
  mergeBase: string,
): Promise<void> {
  await announceJudge(github, commit, mergeBase);
  await postStatus(github, commit, phase);
}

/** The workflow's blocks use up the judge's rounds, as a run's own do. */
export function countHostedBlock(memory: Memory, { pull }: PhaseView): void {
  if (pull?.judge?.state !== 'failure' || memory.blockedAt === pull.head.sha) return;
  memory.blockedAt = pull.head.sha;
  memory.blocks++;
}

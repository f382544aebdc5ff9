// Where the judge workflow is installed, a run pays for no second verdict.
import type { GitHub } from '../../../action/src/github/client.ts';
import { isActionInstalled } from '../../../action/src/github/workflows.ts';
import { postStatus } from '../../../action/src/github/writes.ts';
import { JUDGE_WORKFLOW_FILE } from '../../../action/src/rails/names.ts';
import type { CommitStatus } from '../../../action/src/rails/pull-request.ts';
import { hasWorkflow, type Project } from '../stack/project.ts';
import { announceJudge } from '../stack/publish.ts';
import type { Rules } from './decide/next-step.ts';

const known = new WeakMap<Project, Rules['judgeWorkflow']>();

/** Read once in a run, after its first fetch. A disabled workflow still holds merges, so the run has to judge. */
export async function judgeWorkflowOf(project: Project): Promise<Rules['judgeWorkflow']> {
  const state = known.get(project) ?? (await readJudgeWorkflow(project));
  known.set(project, state);
  return state;
}

async function readJudgeWorkflow(project: Project): Promise<Rules['judgeWorkflow']> {
  if (!project.github || !(await hasWorkflow(project, JUDGE_WORKFLOW_FILE))) return 'absent';
  return (await isActionInstalled(project.github, JUDGE_WORKFLOW_FILE)) ? 'active' : 'disabled';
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

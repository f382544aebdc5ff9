// How a run works with the judge workflow, instead of paying for a second verdict.
import type { GitHub } from '../../../action/src/github/client.ts';
import { isActionInstalled } from '../../../action/src/github/workflows.ts';
import { postStatus } from '../../../action/src/github/writes.ts';
import { JUDGE_WORKFLOW_FILE, workflowPath } from '../../../action/src/rails/names.ts';
import type { CommitStatus } from '../../../action/src/rails/pull-request.ts';
import { tryGit } from '../git/git.ts';
import type { Rules } from '../run/decide/next-step.ts';
import type { Memory } from '../run/progress.ts';
import type { Project } from '../stack/project.ts';
import { announceJudge } from '../stack/publish.ts';
import type { PhaseView } from '../stack/view.ts';

const known = new WeakMap<Project, Rules['judgeWorkflow']>();

/** Read once in a run, after its first fetch. A disabled workflow still holds merges, so the run has to judge. */
export async function judgeWorkflowOf(project: Project): Promise<Rules['judgeWorkflow']> {
  const state = known.get(project) ?? (await readJudgeWorkflow(project));
  known.set(project, state);
  return state;
}

async function readJudgeWorkflow({ checkout, github, trunk }: Project): Promise<Rules['judgeWorkflow']> {
  const file = `refs/remotes/origin/${trunk}:${workflowPath(JUDGE_WORKFLOW_FILE)}`;
  if (!github || (await tryGit(checkout.root, ['cat-file', '-e', file])).exitCode !== 0) return 'absent';
  return (await isActionInstalled(github, JUDGE_WORKFLOW_FILE)) ? 'active' : 'disabled';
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

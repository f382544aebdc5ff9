export const POLICY_PATH = '.github/yah.yml';
export const WORKFLOW_FILE = 'yah.yml';
export const JUDGE_WORKFLOW_FILE = 'yah-judge.yml';
export const BUILD_WORKFLOW_FILE = 'yah-build.yml';
export const workflowPath = (file: string) => `.github/workflows/${file}`;
export const WORKFLOW_PATH = workflowPath(WORKFLOW_FILE);
export const RAILS_JOB = 'rails';
export const AUTO_MERGE_LABEL = 'yah:auto-merge';
export const HOLD_LABEL = 'yah:hold';

/** The job that runs the Action. It is a check on the very pull requests that it decides on. */
export interface RailsJob {
  workflowFile: string;
  name: string;
}

export const DEFAULT_RAILS_JOB: RailsJob = { workflowFile: WORKFLOW_FILE, name: RAILS_JOB };

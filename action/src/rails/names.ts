export const WORKFLOW_FILE = 'yah.yml';
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;
export const RAILS_JOB = 'rails';
export const AUTO_MERGE_LABEL = 'yah:auto-merge';
export const HOLD_LABEL = 'yah:hold';

/** The job that runs the Action. It is a check on the very pull requests that it decides on. */
export interface RailsJob {
  workflowFile: string;
  name: string;
}

export const DEFAULT_RAILS_JOB: RailsJob = { workflowFile: WORKFLOW_FILE, name: RAILS_JOB };

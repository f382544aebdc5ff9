// Reads a repository's workflows for the little that yah needs: their names, triggers and permissions.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { isForTagsOnly, parseWorkflow, type WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { messageOf } from '../../base/errors.ts';
import { readTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import type { ProposedChange } from './change.ts';

const FOLDER = '.github/workflows';
export const PULL_EVENTS = ['pull_request', 'pull_request_target'];

export interface WorkflowFiles {
  own?: WorkflowFile;
  others: WorkflowFile[];
  unreadable: { path: string; problem: string }[];
}

/** With `pending`, they are read as if those changes had been made. */
export function readWorkflowFiles(root: string, pending: readonly ProposedChange[] = []): WorkflowFiles {
  const entries = existsSync(join(root, FOLDER)) ? readdirSync(join(root, FOLDER)) : [];
  const changed = new Map(pending.map(({ path, after }) => [path, after]));
  const paths = new Set([...entries.map((name) => `${FOLDER}/${name}`), ...changed.keys()]);
  const files: WorkflowFiles = { others: [], unreadable: [] };
  for (const path of [...paths].filter((each) => each.startsWith(`${FOLDER}/`) && /\.ya?ml$/.test(each)).sort()) {
    try {
      const workflow = parseWorkflow(path, changed.get(path) ?? readTextIfPresent(join(root, path)) ?? '');
      if (path === WORKFLOW_PATH) files.own = workflow;
      else files.others.push(workflow);
    } catch (error) {
      files.unreadable.push({ path, problem: messageOf(error).replace(/:?\n[\s\S]*/, '') });
    }
  }
  return files;
}

/** The branches that pull requests land on, as far as the policy and the clone can tell. */
export async function landingBranches(checkout: Checkout, { trunks }: Policy): Promise<string[]> {
  return trunks ?? [(await findTrunk(checkout))?.name ?? 'main'];
}

/** Whether it can put a check on a pull request. A deploy that runs only on a trunk or a tag cannot. */
export function checksPulls({ on }: WorkflowFile, trunks: readonly string[]): boolean {
  if (PULL_EVENTS.some((event) => on[event])) return true;
  return on.push !== undefined && !isForTagsOnly(on.push) && !on.push.branches?.every((name) => trunks.includes(name));
}

/** The Action's step in the rails job. People add steps around it, most often one that mints an App token. */
export function actionStepOf({ jobs }: WorkflowFile) {
  const steps = (jobs[RAILS_JOB]?.steps ?? []).map((step, index) => ({ ...step, index }));
  const foreign = steps.filter(({ uses }) => uses && !uses.startsWith('actions/'));
  const named = foreign.filter(({ uses }) => /you-are-here|yah|^\.\//i.test(uses ?? ''));
  return named.length === 1 ? named[0] : foreign.length === 1 ? foreign[0] : undefined;
}

/** Whether the Action is given a token other than the job's own, such as an App's. */
export function hasOwnToken(own: WorkflowFile): boolean {
  const token = actionStepOf(own)?.with?.token;
  return typeof token === 'string' && !/^\$\{\{\s*(github\.token|secrets\.GITHUB_TOKEN)\s*\}\}$/i.test(token);
}

/** Whether the job's own token has a permission at this level, or a higher one. */
export function hasPermission({ jobs, permissions }: WorkflowFile, scope: string, level: 'read' | 'write'): boolean {
  const given = jobs[RAILS_JOB]?.permissions ?? permissions ?? {};
  return ['write', level].includes((typeof given === 'string' ? given.replace('-all', '') : given[scope]) ?? '');
}

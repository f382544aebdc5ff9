// Reads a repository's workflows for the little that yah needs: their names, triggers and permissions.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { matchesFilter } from '../../../../action/src/rails/filter-pattern.ts';
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { readTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { messageOf } from '../../base/refusal.ts';
import type { Change } from './change.ts';

const FOLDER = '.github/workflows';
const MAX_WORKFLOW_CHARACTERS = 1_000_000;
export const PULL_EVENTS = ['pull_request', 'pull_request_target'];

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const list = z.union([scalar.transform((one) => [one]), z.array(scalar)]).optional();
const permissions = z.union([z.string(), z.record(z.string(), z.string())]).nullish();

const triggerSchema = z
  .object({
    branches: list,
    'branches-ignore': list,
    tags: list,
    'tags-ignore': list,
    paths: list,
    'paths-ignore': list,
    workflows: list,
    types: list,
  })
  .catch({});

const jobSchema = z.object({
  name: scalar.nullish(),
  if: z.unknown().optional(),
  // A runner group is a map, and has no labels to pass on.
  'runs-on': list.catch(undefined),
  environment: z.unknown().optional(),
  permissions,
  concurrency: z.unknown().optional(),
  steps: z
    .array(z.object({ uses: z.string().optional(), with: z.record(z.string(), z.unknown()).nullish() }))
    .catch([]),
});

const workflowSchema = z.object({
  name: scalar.nullish(),
  on: z.preprocess(
    (on) =>
      typeof on === 'string' || Array.isArray(on) ? Object.fromEntries([on].flat().map((event) => [event, {}])) : on,
    z.record(z.string(), triggerSchema),
  ),
  permissions,
  concurrency: z.unknown().optional(),
  jobs: z.record(z.string(), jobSchema).catch({}),
});

type Trigger = z.infer<typeof triggerSchema>;
export type WorkflowFile = z.infer<typeof workflowSchema> & { path: string; name: string };

export interface WorkflowFiles {
  own?: WorkflowFile;
  others: WorkflowFile[];
  unreadable: { path: string; problem: string }[];
}

/** With `pending`, they are read as if those changes had been made. */
export function readWorkflowFiles(root: string, pending: readonly Change[] = []): WorkflowFiles {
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

/** Whether a trigger's filters let this branch through: the pushed branch, or a pull request's base. */
export function runsFor(trigger: Trigger | undefined, branch: string): boolean {
  if (!trigger || isForTagsOnly(trigger)) return false;
  if (trigger.branches) return matchesFilter(trigger.branches, branch);
  return !matchesFilter(trigger['branches-ignore'] ?? [], branch);
}

/** GitHub compares workflow names without regard to case. */
export function wakes(patterns: readonly string[], { name }: WorkflowFile): boolean {
  return matchesFilter(patterns, name, 'i');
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

function isForTagsOnly(trigger: Trigger): boolean {
  return Boolean(trigger.tags ?? trigger['tags-ignore']) && !trigger.branches && !trigger['branches-ignore'];
}

function parseWorkflow(path: string, text: string): WorkflowFile {
  if (text.length > MAX_WORKFLOW_CHARACTERS) throw new Error(`it is over ${MAX_WORKFLOW_CHARACTERS} characters`);
  const { data } = workflowSchema.safeParse(parse(text, { logLevel: 'error' }));
  if (!data) throw new Error('it has no `on:` that names its events');
  // GitHub names a workflow after its path when the file gives no name.
  return { ...data, path, name: data.name || path };
}

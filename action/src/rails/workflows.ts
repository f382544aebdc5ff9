// A workflow file, read for the little that yah needs: its name, triggers, jobs and permissions.
import { parse, parseDocument } from 'yaml';
import * as z from 'zod';
import { matchesFilter } from './filter-pattern.ts';

const MAX_WORKFLOW_CHARACTERS = 1_000_000;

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
  if: scalar.nullish(),
  needs: list,
  uses: z.string().optional(),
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

export type Trigger = z.infer<typeof triggerSchema>;
export type WorkflowFile = z.infer<typeof workflowSchema> & { path: string; name: string };

/** Throws if it is not a workflow. With `isLenient` it is read in spite of faults in its YAML, as far as that goes. */
export function parseWorkflow(path: string, text: string, { isLenient = false } = {}): WorkflowFile {
  if (text.length > MAX_WORKFLOW_CHARACTERS) throw new Error(`it is over ${MAX_WORKFLOW_CHARACTERS} characters`);
  const options = { logLevel: 'error' } as const;
  const { data } = workflowSchema.safeParse(isLenient ? parseDocument(text, options).toJS() : parse(text, options));
  if (!data) throw new Error('it has no `on:` that names its events');
  // GitHub names a workflow after its path when the file gives no name.
  return { ...data, path, name: data.name || path };
}

/** Whether a trigger's filters let this branch through: the pushed branch, or a pull request's base. */
export function runsFor(trigger: Trigger | undefined, branch: string): boolean {
  if (!trigger || isForTagsOnly(trigger)) return false;
  if (trigger.branches) return matchesFilter(trigger.branches, branch);
  return !matchesFilter(trigger['branches-ignore'] ?? [], branch);
}

export function isForTagsOnly(trigger: Trigger): boolean {
  return Boolean(trigger.tags ?? trigger['tags-ignore']) && !trigger.branches && !trigger['branches-ignore'];
}

/** GitHub compares workflow names without regard to case. */
export function wakes(patterns: readonly string[], { name }: { name: string }): boolean {
  return matchesFilter(patterns, name, 'i');
}

// The steps that GitHub Actions would run for a pull request, with matrices, conditions and variables worked out.
import * as z from 'zod';
import { quietly } from '../../../base/errors.ts';
import { yaml } from '../../map/formats.ts';
import { isCi } from '../../map/manifest-names.ts';
import type { Tree } from '../../map/tree.ts';
import { within } from '../../paths.ts';
import type { NotRun } from '../check.ts';
import { type Contexts, fillIn, mayHold, Unknown } from './expressions.ts';
import { entriesOf } from './matrix.ts';

export interface CiStep {
  /** A shell script, or for an action its name. */
  text: string;
  /** The same before its expressions were filled in, and so for every entry of a matrix. */
  template: string;
  cwd: string;
  env: Record<string, string>;
  /** It asked for bash by name, which makes a failure anywhere in a pipeline count. */
  pipefail: boolean;
  /** Why it cannot run outside CI. */
  obstacle?: string;
}

export interface CiJob {
  workflow: string;
  /** The steps of each entry of its matrix, those for Linux first. */
  variants: CiStep[][];
}

const WORKFLOW = /^\.github\/workflows\/(?!yah(-\w+)?\.yml$)/;
/** Actions that fetch, install, keep or report things. They do not reject a change. */
const PREPARES =
  /^actions\/(?!dependency-review)|setup|cache|toolchain|install|codecov|coveralls|upload|harden-runner|paths-filter|changed-files|alls-green|(?<![a-z])label/i;
const SETS_VARIABLE = /^\s*echo ["']?(\w+)=([^"'$`\n]*)["']? *>> *"?\$\{?GITHUB_ENV\}?"?\s*$/gm;
const MAX_NESTING = 4;

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String).optional().catch(undefined);
const values = z.record(z.string(), scalar).catch({});
const declaredInputs = z.record(z.string(), z.object({ default: z.unknown().optional() }).catch({})).catch({});
const place = { shell: scalar, 'working-directory': scalar };
const defaults = z
  .object({ run: z.object(place) })
  .optional()
  .catch(undefined);
const common = {
  if: scalar,
  uses: scalar,
  with: z.record(z.string(), z.unknown()).catch({}),
  env: values,
  'continue-on-error': scalar,
};
const stepsSchema = z.array(z.object({ ...common, ...place, run: scalar })).catch([]);
const jobSchema = z.object({
  ...common,
  defaults,
  'runs-on': z.unknown().optional(),
  environment: z.unknown().optional(),
  services: z.unknown().optional(),
  strategy: z.object({ matrix: z.unknown().optional() }).catch({}),
  steps: stepsSchema,
});
const trigger = z
  .object({ branches: z.unknown(), tags: z.unknown(), types: z.array(z.string()), inputs: declaredInputs })
  .partial()
  .catch({});
const workflowSchema = z.object({
  on: z.preprocess(
    (on) =>
      typeof on === 'object' && !Array.isArray(on) ? on : Object.fromEntries([on].flat().map((name) => [name, {}])),
    z.record(z.string(), trigger).catch({}),
  ),
  env: values,
  defaults,
  jobs: z.record(z.string(), jobSchema),
});
const actionSchema = z.object({
  inputs: declaredInputs,
  runs: z.object({ using: z.literal('composite'), steps: stepsSchema }),
});

type Workflow = z.infer<typeof workflowSchema>;
type JobFile = z.infer<typeof jobSchema>;

/** What the steps of one job share. A step may add to `contexts.env`. */
interface JobEnvironment {
  tree: Tree;
  contexts: Contexts;
  defaults?: z.infer<typeof defaults> & object;
  obstacle?: string;
  depth: number;
}

export function readJobs(tree: Tree): { jobs: CiJob[]; unread: NotRun[] } {
  const files = tree.paths.filter(isCi);
  const workflows = files
    .filter((path) => WORKFLOW.test(path))
    .map((path) => ({ path, data: parsed(tree, path, workflowSchema) }));
  const readable = workflows.flatMap(({ path, data }) => (data ? { path, data } : []));
  const forChanges = readable.filter(({ data }) => checksChanges(data));
  // A project without pull requests runs its checks on pushes to the trunk.
  const chosen = forChanges.length > 0 ? forChanges : readable.filter(({ data }) => data.on.push?.branches);
  return {
    jobs: chosen.flatMap(({ path, data }) => jobsOf(tree, path, data, {}, 0)),
    unread: [
      ...workflows.filter(({ data }) => !data).map(({ path }) => ({ step: path, reason: 'it cannot be read' })),
      ...files
        .filter((path) => !path.startsWith('.github/'))
        .map((path) => ({ step: path, reason: "yah reads only GitHub's workflows" })),
    ],
  };
}

/** Every entry of a matrix may use the same action or workflow. */
function parsed<T>(tree: Tree, path: string, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(tree.once(path, () => quietly(() => yaml(tree.script(path))))).data;
}

function checksChanges({ on: { pull_request: pull, merge_group: queue, push } }: Workflow): boolean {
  if (queue || (pull && (pull.types?.some((type) => type === 'opened' || type === 'synchronize') ?? true))) return true;
  return push !== undefined && (push.branches ? String(push.branches).includes('*') : !push.tags);
}

function jobsOf(tree: Tree, path: string, workflow: Workflow, inputs: Contexts['inputs'], depth: number): CiJob[] {
  return Object.values(workflow.jobs).flatMap((job) => {
    const settings = (entriesOf(job.strategy.matrix) ?? [undefined]).flatMap((matrix): JobEnvironment[] => {
      const start = { matrix, inputs, env: {}, os: 'Linux' };
      const machine = String(fillIn(JSON.stringify(job['runs-on'] ?? ''), start));
      const os = /windows/i.test(machine) ? 'Windows' : /macos/i.test(machine) ? 'macOS' : 'Linux';
      const contexts = withVariables(withVariables({ ...start, os }, workflow.env), job.env);
      if (!isGate(job, contexts)) return [];
      const obstacle = obstacleOf(job, contexts);
      return [
        { tree, contexts, obstacle, depth, defaults: { run: { ...workflow.defaults?.run, ...job.defaults?.run } } },
      ];
    });
    settings.sort((a, b) => Number(a.contexts.os !== 'Linux') - Number(b.contexts.os !== 'Linux'));
    if (!job.uses) return { workflow: path, variants: settings.map((each) => stepsOf(job.steps, each)) };

    const called =
      depth < MAX_NESTING && job.uses.startsWith('./') && parsed(tree, within('.', job.uses), workflowSchema);
    if (!called)
      return {
        workflow: path,
        variants: settings.map(() => [blocked(job.uses, "it is another repository's workflow")]),
      };
    return settings.flatMap(({ contexts }) =>
      jobsOf(tree, path, called, inputsFor(called.on.workflow_call?.inputs, job.with, contexts), depth + 1),
    );
  });
}

/** Whether it runs for a change, and its failure fails the run. */
function isGate(part: Pick<JobFile, 'if' | 'continue-on-error'>, contexts: Contexts): boolean {
  return mayHold(part.if, contexts) && fillIn(part['continue-on-error'] ?? '', contexts) !== 'true';
}

function obstacleOf(job: JobFile, { os, env }: Contexts): string | undefined {
  if (job.environment) return 'it publishes or deploys';
  if (Object.keys(job.env).some((name) => isSecret(env[name]))) return 'it needs a secret';
  if (job.services) return 'it needs a service, such as a database';
  if (os === 'Windows' || (os === 'macOS' && process.platform !== 'darwin')) return `it runs on ${os}`;
  return undefined;
}

function stepsOf(steps: JobFile['steps'], setting: JobEnvironment): CiStep[] {
  return steps.flatMap((step) => {
    const contexts = withVariables(setting.contexts, step.env);
    if (!isGate(step, contexts)) return [];
    const { uses = '', with: given } = step;
    const script = step.run ?? commandOfAction(uses, given);
    if (script === undefined) return actionSteps(uses, given, { ...setting, contexts });

    const { shell: asked = '', 'working-directory': folder = '.' } = { ...setting.defaults?.run, ...step };
    const shell = String(fillIn(asked, contexts));
    const [text, cwd] = [fillIn(script, contexts), fillIn(folder, contexts)];
    const unknown = [
      text,
      cwd,
      // A variable that the whole workflow is given matters only to a step that names it.
      ...Object.entries(contexts.env).flatMap(([name, value]) =>
        name in step.env || new RegExp(`\\$\\{?${name.replace(/\W/g, '.')}\\b`).test(script) ? value : [],
      ),
    ].filter((value) => value instanceof Unknown);
    const obstacle =
      setting.obstacle ??
      (unknown.some(isSecret) ? 'it needs a secret' : unknown[0] && `only a run of CI knows ${unknown[0].message}`) ??
      (shell && !/^(ba)?sh\b/.test(shell) ? `it is written for ${shell}` : undefined);
    const written = typeof text === 'string' ? text : script;
    for (const [, name = '', value = ''] of written.matchAll(SETS_VARIABLE)) setting.contexts.env[name] = value;
    const env = Object.entries(contexts.env).flatMap(([name, value]) =>
      typeof value === 'string' ? [[name, value]] : [],
    );
    return {
      text: written.replace(SETS_VARIABLE, ''),
      template: script,
      cwd: typeof cwd === 'string' ? within('.', cwd.replace(/^\$GITHUB_WORKSPACE/, '.')) : '.',
      env: Object.fromEntries(env),
      pipefail: shell === 'bash',
      obstacle,
    };
  });
}

/** Two much-used actions that only run a command. */
function commandOfAction(uses: string, given: JobFile['with']): string | undefined {
  if (uses.startsWith('actions-rs/cargo@')) return `cargo ${given.command} ${given.args ?? ''}`;
  return uses.startsWith('ruby/setup-ruby@') && String(given['bundler-cache']) === 'true'
    ? 'bundle install'
    : undefined;
}

function actionSteps(uses: string, given: JobFile['with'], setting: JobEnvironment): CiStep[] {
  const { tree, contexts, depth } = setting;
  const file =
    uses.startsWith('./') && depth < MAX_NESTING && tree.find(within('.', uses), 'action.yml', 'action.yaml');
  const action = file && parsed(tree, file, actionSchema);
  if (!action) return uses === '' || PREPARES.test(uses) ? [] : [blocked(uses, 'it is an action')];
  const inputs = inputsFor(action.inputs, given, contexts);
  return stepsOf(action.runs.steps, {
    ...setting,
    contexts: { ...contexts, inputs },
    defaults: undefined,
    depth: depth + 1,
  });
}

function blocked(uses: string | undefined, obstacle: string): CiStep {
  return { text: uses?.replace(/@.*/, '') ?? '', template: uses ?? '', cwd: '.', env: {}, pipefail: false, obstacle };
}

const isSecret = (value: unknown) => value instanceof Unknown && value.isSecret;

function withVariables(contexts: Contexts, variables: z.infer<typeof values>): Contexts {
  const filled = Object.entries(variables).map(([name, text = '']) => [name, fillIn(text, contexts)]);
  return { ...contexts, env: { ...contexts.env, ...Object.fromEntries(filled) } };
}

function inputsFor(declared: z.infer<typeof declaredInputs> = {}, given: JobFile['with'], contexts: Contexts) {
  const all = {
    ...Object.fromEntries(Object.entries(declared).map(([name, input]) => [name, input.default])),
    ...given,
  };
  return Object.fromEntries(
    Object.entries(all).map(([name, value]) => [name, typeof value === 'string' ? fillIn(value, contexts) : value]),
  );
}

// The workflow files in a commit.
import { posix } from 'node:path';
import { parse } from 'yaml';
import { filesOf } from '../git/trees.ts';
import { appId, need } from '../model/access.ts';
import { refuse } from '../model/errors.ts';
import { emit } from '../model/events.ts';

/** `on` always comes back as a map from each event to its filters. A file that does not parse has `problem`. */
function readWorkflow(path: string, text: string) {
  try {
    const { on, ...definition } = parse(text);
    const triggers =
      typeof on === 'string' || Array.isArray(on) ? [on].flat().map((name) => [name]) : Object.entries(on);
    return {
      name: path,
      ...definition,
      path,
      on: Object.fromEntries(triggers.map(([name, filters]) => [name, filters ?? {}])),
    };
  } catch (error) {
    return { name: path, path, on: { push: {} }, problem: error.message };
  }
}

/** What the `ci` option stands for. */
const shorthand = (command) => ({
  name: 'CI',
  path: '.github/workflows/ci.yml',
  on: { push: {} },
  jobs: { test: { steps: [{ uses: 'actions/checkout@v5' }, { run: command }] } },
});

export function workflowsAt(hub, commit?: string) {
  const files = [...filesOf(hub.git, commit)]
    .filter(([path]) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path))
    .map(([path, entry]) =>
      hub.git.once(`workflow ${path} ${entry}`, () =>
        readWorkflow(path, hub.git.read(entry.split(' ')[1]).body.toString()),
      ),
    );
  return hub.ci ? [shorthand(hub.ci), ...files.filter(({ path }) => path !== shorthand().path)] : files;
}

/** By file name or id, on the default branch. */
export function findWorkflow(hub, key: string) {
  const isIt = ({ path }) => [path, posix.basename(path), String(appId(path))].includes(key);
  return workflowsAt(hub, hub.resolve('HEAD')).find(isIt) ?? refuse(404, 'Not Found');
}

export function dispatchWorkflow(hub, viewer, key: string, { ref, inputs = {} }) {
  need(hub, viewer, 'actions');
  const { path } = findWorkflow(hub, key);
  const branch = ref?.replace('refs/heads/', '');
  if (!hub.branches.has(branch)) refuse(422, `No ref found for: ${ref}`);
  if (hub.disabledWorkflows.has(path)) refuse(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow");
  const trigger = workflowsAt(hub, hub.branches.get(branch)).find((each) => each.path === path)?.on.workflow_dispatch;
  if (!trigger) refuse(422, "Workflow does not have 'workflow_dispatch' trigger");

  const declared = trigger.inputs ?? {};
  const unexpected = Object.keys(inputs).filter((name) => !(name in declared));
  if (unexpected.length > 0) refuse(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  const given = {};
  for (const [name, input] of Object.entries(declared)) {
    const value = inputs[name] ?? input?.default;
    if (value !== undefined) given[name] = String(value);
    else if (input?.required) refuse(422, `Required input '${name}' not provided`);
  }
  emit(hub, viewer, 'workflow_dispatch', { ref: `refs/heads/${branch}`, workflow: path, inputs: given });
}

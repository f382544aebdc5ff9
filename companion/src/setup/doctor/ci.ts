// Whether CI runs on a pull request that is based on another one. A retarget starts no CI, so it is then or never.
import { PULL_EVENTS, runsFor, type WorkflowFile } from '../init/workflow-files.ts';
import { orElse, problem, warning } from './check.ts';
import { repositoryCheck } from './repository.ts';

/** Phase branches are named after their plan, so CI has to run for a name that nobody foresaw. */
const PHASE_BRANCH = 'some-plan/some-phase';

export const ciCheck = repositoryCheck('ci', ({ workflows: { others }, trunks }) => {
  const forStacks = others.filter((workflow) => triggersFor(workflow, PHASE_BRANCH).length > 0);
  const forTrunk = (workflow: WorkflowFile) => trunks.some((trunk) => triggersFor(workflow, trunk).length > 0);
  // Beside other CI, a workflow that runs only on pushes to some branches is taken for a deploy.
  const mayBeCi = (workflow: WorkflowFile) =>
    forStacks.length === 0 && trunks.some((trunk) => runsFor(workflow.on.push, trunk));
  const filtered = others.filter(
    (workflow) => !forStacks.includes(workflow) && (forTrunk(workflow) || mayBeCi(workflow)),
  );
  const byPathOnly = (workflow: WorkflowFile) =>
    triggersFor(workflow, PHASE_BRANCH).every((trigger) => trigger.paths ?? trigger['paths-ignore']);

  if (forStacks.length + filtered.length === 0) {
    const message = 'No workflow here checks pull requests, and one with no check never merges.';
    return [warning(message, 'Add CI that runs on every pull request, unless an outside service already does.')];
  }
  return orElse(
    [
      ...filtered.map((workflow) =>
        problem(
          `"${workflow.name}" (${workflow.path}) is filtered by branch, so it never runs on a stacked pull request.`,
          PULL_EVENTS.some((event) => workflow.on[event])
            ? 'Remove `branches:` from its pull request event.'
            : 'If it is your CI, add `pull_request:` to its events.',
        ),
      ),
      forStacks.length > 0 &&
        forStacks.every(byPathOnly) &&
        warning(
          'All CI is filtered by path, so a phase that touches other paths gets no check and never merges.',
          'Let one workflow run on every pull request.',
        ),
    ],
    `Stacked pull requests are checked by ${forStacks.map(({ name }) => `"${name}"`).join(', ')}.`,
  );
});

/** The triggers that run it on each new commit of a phase's pull request into `base`. */
function triggersFor({ on }: WorkflowFile, base: string) {
  const pulls = PULL_EVENTS.map((event) => on[event]).filter(
    (trigger) => runsFor(trigger, base) && (trigger?.types?.includes('synchronize') ?? true),
  );
  return [...pulls, runsFor(on.push, PHASE_BRANCH) ? on.push : undefined].flatMap((trigger) => trigger ?? []);
}

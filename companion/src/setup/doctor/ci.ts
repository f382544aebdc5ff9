// Whether any CI runs on a phase's pull request. CI that is filtered to the trunk is for the landing check to name.

import type { WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { isFilteredToTrunk, triggersFor } from '../init/ci-triggers.ts';
import { ok, warning } from './check.ts';
import { repositoryCheck } from './repository.ts';

export const ciCheck = repositoryCheck('ci', ({ workflows: { others }, trunks }) => {
  if (others.some((workflow) => isFilteredToTrunk(workflow, trunks))) return [];
  const forStacks = others.filter((workflow) => triggersFor(workflow).length > 0);
  if (forStacks.length === 0) {
    const message = 'No workflow here checks pull requests, and one with no check never merges.';
    return [warning(message, 'Add CI that runs on every pull request, unless an outside service already does.')];
  }
  const byPathOnly = (workflow: WorkflowFile) =>
    triggersFor(workflow).every((trigger) => trigger.paths ?? trigger['paths-ignore']);
  if (forStacks.every(byPathOnly)) {
    const message = 'All CI is filtered by path, so a phase that touches other paths gets no check and never merges.';
    return [warning(message, 'Let one workflow run on every pull request.')];
  }
  return [ok(`Stacked pull requests are checked by ${forStacks.map(({ name }) => `"${name}"`).join(', ')}.`)];
});

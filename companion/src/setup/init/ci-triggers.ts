// Whether a workflow runs on a pull request that is based on another one, and the edit that makes it.

import { runsFor, type WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { flowList, withEntry } from '../../base/text/yaml-edit.ts';
import { changeTo, type ProposedChange } from './change.ts';
import { PULL_EVENTS } from './workflow-files.ts';

/** Phase branches are named after their plan, so CI has to run for a name that nobody foresaw. */
const PHASE_BRANCH = 'some-plan/some-phase';

/** The triggers that run it on each new commit of a phase's pull request into `base`, by default another phase. */
export function triggersFor({ on }: WorkflowFile, base = PHASE_BRANCH) {
  const pulls = PULL_EVENTS.map((event) => on[event]).filter(
    (trigger) => runsFor(trigger, base) && (trigger?.types?.includes('synchronize') ?? true),
  );
  return [...pulls, runsFor(on.push, PHASE_BRANCH) ? on.push : undefined].flatMap((trigger) => trigger ?? []);
}

/** It checks pull requests into a trunk, and not those that are stacked on them. A retarget starts no run either. */
export function isFilteredToTrunk(workflow: WorkflowFile, trunks: readonly string[]): boolean {
  return triggersFor(workflow).length === 0 && trunks.some((trunk) => triggersFor(workflow, trunk).length > 0);
}

/** Widens the filter of `pull_request`, and keeps what it excludes. A `push` filter may guard a deploy, so it stays. */
export function unfilteredCi(root: string, { path, name, on }: WorkflowFile): ProposedChange | undefined {
  const branches = on.pull_request?.branches;
  if (!branches) return undefined;
  const widened = flowList(['**', ...branches.filter((pattern) => pattern.startsWith('!'))]);
  const change = changeTo(root, path, (text) => withEntry(text, ['on', 'pull_request', 'branches'], widened) ?? text);
  return change && { ...change, question: `Let ${JSON.stringify(name)} run on stacked pull requests too?` };
}

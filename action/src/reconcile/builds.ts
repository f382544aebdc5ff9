// Starts the build workflow for what needs a slice, so that a stack gets on with no process on anybody's machine.
import type { GitHub } from '../github/client.ts';
import { GitHubError } from '../github/errors.ts';
import { dispatchWorkflow, hasRuns } from '../github/workflows.ts';
import { buildNeedsOf, hasNewBuildNeed } from '../rails/build-needs.ts';
import { BUILD_WORKFLOW_FILE } from '../rails/names.ts';
import type { Snapshot } from '../rails/snapshot.ts';
import type { Report } from './report.ts';

/**
 * At most once a run. It comes after the Action's own steps, which may have met a need, and before the drawings, which
 * keep the memo.
 */
export async function startBuild(client: GitHub, snapshot: Snapshot, report: Report, dryRun: boolean): Promise<void> {
  if (snapshot.buildsStarted) return;
  const due = [...snapshot.pulls.values()].filter((pull) => hasNewBuildNeed(pull, snapshot));
  if (due.length === 0) return;
  const { defaultBranch: branch } = snapshot.repository;
  snapshot.buildsStarted = new Map();
  try {
    // A run that waits its turn will read all this, and a new one would take its place and drop a person's `retry`.
    if (!(await hasRuns(client, BUILD_WORKFLOW_FILE, 'pending'))) {
      const retry = due.map(({ number }) => `#${number}`).join(' ');
      if (!dryRun) await dispatchWorkflow(client, BUILD_WORKFLOW_FILE, branch, { retry });
      report.dispatched.push({ workflow: BUILD_WORKFLOW_FILE, branch });
    }
    for (const pull of due) snapshot.buildsStarted.set(pull.number, buildNeedsOf(pull, snapshot));
  } catch (error) {
    // The workflow may be switched off on purpose, and a run on a laptop does the same work.
    if (!(error instanceof GitHubError)) throw error;
    report.notes.push(`Could not start \`${BUILD_WORKFLOW_FILE}\`: ${error.message}`);
  }
}

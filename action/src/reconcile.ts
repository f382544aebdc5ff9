import type { GitHub } from './github/client.ts';
import type { RuleOptions } from './rails/rules.ts';
import { isActionsBot } from './rails/trust.ts';
import { SnapshotReader } from './reconcile/reader.ts';
import { Reconciler, type ReconcileSettings } from './reconcile/reconciler.ts';
import type { Report } from './reconcile/report.ts';

export interface ReconcileOptions extends RuleOptions, Partial<ReconcileSettings> {}

/**
 * Brings every supervised pull request to where the rules want it. It is safe to call at any moment, twice at
 * once, and after a call that died. It throws only if GitHub cannot be read at all.
 */
export async function reconcile(client: GitHub, options: ReconcileOptions = {}): Promise<Report> {
  const { dryRun = false, clock = Date.now, objects, waitSeconds = 0, ...ruleOptions } = options;
  const reader = await SnapshotReader.open(client, ruleOptions, clock());
  const report = await new Reconciler(client, reader, { dryRun, clock, objects, waitSeconds }).finish();

  const { rules, repository } = reader.snapshot;
  if (rules.policyError) report.problems.unshift(rules.policyError.message);
  if (report.merged.length > 0 && isActionsBot(repository.viewer) && rules.policy.after_merge.length === 0) {
    report.notes.push(
      'A merge by `GITHUB_TOKEN` starts no `push` workflow. To deploy, list the workflow under `after_merge` ' +
        "in the policy, or give the Action a GitHub App's token.",
    );
  }
  return report;
}

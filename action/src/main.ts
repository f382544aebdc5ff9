import * as core from '@actions/core';
import { context, defaults } from '@actions/github/lib/utils';
import { connectGitHub, type GitHub } from './github/client.ts';
import { dispatchWorkflow } from './github/workflows.ts';
import { plainLine } from './map/escape.ts';
import { RAILS_JOB, type RailsJob, WORKFLOW_FILE } from './rails/names.ts';
import type { Report } from './reconcile/report.ts';
import { jobSummary, logLines } from './reconcile/summary.ts';
import { reconcile } from './reconcile.ts';

const MOST_WAKE_UPS = 3;

const messageOf = (error: unknown) => plainLine(error instanceof Error ? error.message : String(error));

async function main(): Promise<void> {
  for (const name of ['merged', 'retargeted', 'held']) core.setOutput(name, []);
  const dryRun = core.getInput('dry-run') !== '' && core.getBooleanInput('dry-run');
  const client = connectGitHub({
    ...context.repo,
    token: core.getInput('token', { required: true }),
    apiUrl: context.apiUrl,
    // This one goes through a self-hosted runner's proxy.
    fetch: defaults.request?.fetch,
  });
  const railsJob = ownJob();
  const wakeUps = Number.parseInt(context.payload.inputs?.attempt, 10) || 0;
  const isByHand = context.eventName === 'workflow_dispatch' && wakeUps === 0;

  const report = await reconcile(client, { dryRun, railsJob, retryRefused: isByHand });
  await publish(report, dryRun);
  const mayWakeUp = !dryRun && !report.readOnly && wakeUps >= 0 && wakeUps < MOST_WAKE_UPS;
  if (report.unsettled && mayWakeUp) await wakeUp(client, railsJob, report.defaultBranch, wakeUps + 1);
}

function ownJob(): RailsJob {
  const workflowFile = /\/workflows\/([^/@]+)@/.exec(process.env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? WORKFLOW_FILE;
  // In another workflow this may be a step of the job that runs the tests, and that job must never be ignored.
  return { workflowFile, name: (workflowFile === WORKFLOW_FILE && context.job) || RAILS_JOB };
}

async function publish(report: Report, dryRun: boolean): Promise<void> {
  const numbersOf = (items: { number: number }[]) => [...new Set(items.map(({ number }) => number))];
  core.setOutput('merged', numbersOf(report.merged));
  core.setOutput('retargeted', numbersOf(report.retargeted));
  core.setOutput(
    'held',
    report.held.map(({ number, gate, kind, reason, clears }) => ({ number, gate, kind, reason, clears })),
  );
  for (const line of logLines(report, dryRun)) core.info(line);
  for (const note of report.notes) core.notice(plainLine(note));
  for (const problem of report.problems) core.setFailed(plainLine(problem));
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(jobSummary(report, dryRun)).write();
}

/** No event tells when GitHub has worked out mergeability, so the workflow starts itself. */
async function wakeUp(client: GitHub, { workflowFile }: RailsJob, branch: string, attempt: number): Promise<void> {
  try {
    await dispatchWorkflow(client, workflowFile, branch, { attempt: String(attempt) });
    core.info('GitHub has not answered everything yet. Another run will ask again.');
  } catch (error) {
    core.warning(`Could not start another run, so the next event or the daily run will ask again: ${messageOf(error)}`);
  }
}

await main().catch((error: unknown) => core.setFailed(messageOf(error)));

import * as core from '@actions/core';
import { context, defaults } from '@actions/github/lib/utils';
import { connectGitHub, type GitHub } from './github/client.ts';
import { dispatchWorkflow } from './github/workflows.ts';
import { plainLine } from './map/escape.ts';
import { RAILS_JOB, type RailsJob, WORKFLOW_FILE } from './rails/names.ts';
import type { Report } from './reconcile/report.ts';
import { jobSummary, logLines } from './reconcile/summary.ts';
import { reconcile } from './reconcile.ts';
import { openBareRepository } from './restack/bare-repository.ts';

/** How many runs in a row may ask again after GitHub failed to answer. */
const MOST_RETRIES = 3;
/**
 * How long each run in a row keeps checking. The first does not wait, since it may be a check on the pull request
 * itself.
 */
const WAIT_SECONDS = [0, 15, 30, 60, 120, 240, 480, 900, 900];

const messageOf = (error: unknown) => plainLine(error instanceof Error ? error.message : String(error));

async function main(): Promise<void> {
  for (const name of ['merged', 'retargeted', 'restacked', 'held']) core.setOutput(name, []);
  const dryRun = core.getInput('dry-run') !== '' && core.getBooleanInput('dry-run');
  const token = core.getInput('token', { required: true });
  const client = connectGitHub({
    ...context.repo,
    token,
    apiUrl: context.apiUrl,
    // This one goes through a self-hosted runner's proxy.
    fetch: defaults.request?.fetch,
  });
  const railsJob = ownJob();
  const wakeUps = Number.parseInt(context.payload.inputs?.attempt, 10) || 0;
  const isByHand = context.eventName === 'workflow_dispatch' && wakeUps === 0;

  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
  const objects = server ? openBareRepository({ url: `${server}/${repository}.git`, token }) : undefined;
  const waitSeconds = dryRun ? 0 : WAIT_SECONDS[wakeUps];

  const options = { dryRun, railsJob, retryRefused: isByHand, objects, waitSeconds };
  const report = await reconcile(client, options).finally(() => objects?.remove());
  await publish(report, dryRun);
  // After a merge or a restack the count of runs starts again, since the next pull request or head has its own wait.
  const hasMovedOn = report.merged.length + report.restacked.length > 0;
  // What has kept a pull request waiting for a day will not end in the next minutes.
  const rechecks = context.eventName === 'schedule' && !hasMovedOn ? 0 : report.rechecks;
  const mostWakeUps = Math.max(rechecks, report.unsettled ? MOST_RETRIES : 0);
  const spent = hasMovedOn ? 0 : wakeUps;
  if (!dryRun && !report.readOnly && spent >= 0 && spent < mostWakeUps) {
    await wakeUp(client, railsJob, report.defaultBranch, spent + 1);
  }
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
  core.setOutput('restacked', report.restacked);
  core.setOutput(
    'held',
    report.held.map(({ number, gate, kind, reason, clears }) => ({ number, gate, kind, reason, clears })),
  );
  for (const line of logLines(report, dryRun)) core.info(line);
  for (const note of report.notes) core.notice(plainLine(note));
  for (const problem of report.problems) core.setFailed(plainLine(problem));
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(jobSummary(report, dryRun)).write();
}

/**
 * No event tells when GitHub has worked out mergeability, CodeQL has ended or a thread is resolved, so the workflow
 * starts itself.
 */
async function wakeUp(client: GitHub, { workflowFile }: RailsJob, branch: string, attempt: number): Promise<void> {
  try {
    await dispatchWorkflow(client, workflowFile, branch, { attempt: String(attempt) });
    core.info('No event will say when this wait is over, so another run will look again.');
  } catch (error) {
    core.warning(`Could not start another run, so the next event or the daily run will ask again: ${messageOf(error)}`);
  }
}

await main().catch((error: unknown) => core.setFailed(messageOf(error)));

// Machines and runners never build one committed plan at the same time. Each first shows on GitHub that it is
// at work, and only then looks for the others: a wave as a run of its workflow, and a machine as a status in the ledger.
import { randomUUID } from 'node:crypto';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { hasRuns } from '../../../../action/src/github/workflows.ts';
import { BUILD_WORKFLOW_FILE } from '../../../../action/src/rails/names.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { arrivalOf } from '../../plan/plan-file.ts';
import { hasWorkflow } from '../../stack/project.ts';
import type { RunInputs } from '../context.ts';
import { refused } from '../stop.ts';
import { heldUntil, readLedger, writeHold } from './ledger.ts';

const HELD_FOR_MS = 60 * 60_000;
const RENEW_MS = HELD_FOR_MS / 4;

/** For a run on a person's machine: the commit that has the plan's ledger, if runners can build that plan too. */
export async function sharedLedgerOf({ project, scope: { plan }, options }: RunInputs): Promise<string | undefined> {
  const { checkout, github, trunk } = project;
  if (options.mode === 'hosted' || !plan || !github || !trunk) return undefined;
  return (await hasWorkflow(project, BUILD_WORKFLOW_FILE)) ? arrivalOf(checkout, trunk, plan) : undefined;
}

/** Runners go from wave to wave by themselves, so any phase of the plan that they are on may be theirs next. */
export async function refuseWhileRunnersBuild(run: RunInputs): Promise<void> {
  const { github } = run.project;
  if (!github || !(await sharedLedgerOf(run))) return;
  for (const status of ['in_progress', 'queued'] as const) {
    if (!(await hasRuns(github, BUILD_WORKFLOW_FILE, status))) continue;
    throw refused(
      `${BUILD_WORKFLOW_FILE} is building "${run.scope.plan?.title}". Wait for it, or cancel it on the Actions tab.`,
    );
  }
}

/** Stored, since a laptop's name changes with its network and a folder can move, and a run must know its own old status. */
function cloneId(checkout: Checkout): string {
  const path = repoData(checkout, 'clone-id');
  const id = readIfPresent(path)?.match(/^\w{8}$/)?.[0] ?? randomUUID().slice(0, 8);
  writeCache(path, id);
  return id;
}

/** No runner and no other machine starts while `work` goes on. If this process is killed, that lasts for at most another hour. */
export async function withOthersHeldOff<T>(run: RunInputs, work: () => Promise<T>): Promise<T> {
  const { github, checkout, trunk } = run.project;
  const { plan } = run.scope;
  if (run.options.mode === 'hosted' || !plan || !github || !trunk) return work();
  const commit = await arrivalOf(checkout, trunk, plan);
  if (!commit) return work();
  const machine = cloneId(checkout);
  const holdFor = (ms: number) => writeHold(github, commit, machine, Date.now() + ms);
  await holdFor(HELD_FOR_MS).catch((error) => {
    if (!isFailure(error, 'forbidden', 'not-found')) throw error;
    throw refused(
      `No session was started. The GitHub token may not post commit statuses, which a run needs to mark a phase as proven. Use \`gh auth login\`, or give the token write access to them. ${error.message}`,
    );
  });
  // One that GitHub misses is made up for by the next, or runs out by itself.
  const renewal = setInterval(() => holdFor(HELD_FOR_MS).catch(() => {}), RENEW_MS);
  try {
    await refuseWhileRunnersBuild(run);
    const ledger = await readLedger({ checkout, github, trunk }, plan);
    const until = ledger && heldUntil(ledger, machine);
    if (until) {
      throw refused(
        `A run in another clone is building "${plan.title}". Wait for it, or end it there with \`yah run --stop\`. If it was killed, the plan is free after ${until}.`,
      );
    }
    return await work();
  } finally {
    clearInterval(renewal);
    await holdFor(-HELD_FOR_MS).catch(() => {});
  }
}

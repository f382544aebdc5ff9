// Machines and runners never build one plan at the same time, and share its appetite. Each first shows on GitHub that it is
// at work, and only then looks for the others: a wave as a run of its workflow, and a machine as a status in the ledger.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { hasRuns } from '../../../../action/src/github/workflows.ts';
import { BUILD_WORKFLOW_FILE } from '../../../../action/src/rails/names.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { arrivalOf } from '../../plan/plan-file.ts';
import { hasWorkflow } from '../../stack/project.ts';
import type { RunInputs, Survey } from '../context.ts';
import { readPlanEntries, type Spend } from '../records/spend.ts';
import { refused } from '../stop.ts';
import {
  heldUntil,
  type Ledger,
  type LedgerPlace,
  type Machine,
  placesOf,
  readLedger,
  shortName,
  spentOnPlan,
  writeHold,
} from './ledger.ts';

const HELD_FOR_MS = 60 * 60_000;
const RENEW_MS = HELD_FOR_MS / 4;

/** For a run of a plan on a person's machine, with GitHub behind it. A runner is given its turn and its share by its wave. */
async function sharedPlanOf({ project: { checkout, github, trunk }, scope: { plan }, options }: RunInputs) {
  if (options.mode === 'hosted' || !plan || !github || !trunk) return undefined;
  return { github, arrival: await arrivalOf(checkout, trunk, plan) };
}

/** Whether runners can build this machine's plan too. */
export async function isBuiltByRunners(run: RunInputs): Promise<boolean> {
  const hasRunners = run.project.github && (await hasWorkflow(run.project, BUILD_WORKFLOW_FILE));
  return Boolean(hasRunners && (await sharedPlanOf(run))?.arrival);
}

/** Runners go from wave to wave by themselves, so any phase of the plan that they are on may be theirs next. */
export async function refuseWhileRunnersBuild(run: RunInputs): Promise<void> {
  const { github } = run.project;
  if (!github || !(await isBuiltByRunners(run))) return;
  for (const status of ['in_progress', 'queued'] as const) {
    if (!(await hasRuns(github, BUILD_WORKFLOW_FILE, status))) continue;
    throw refused(
      `${BUILD_WORKFLOW_FILE} is building "${run.scope.plan?.title}". Wait for it, or cancel it on the Actions tab.`,
    );
  }
}

/** Stored, since a laptop's name changes with its network and a folder can move, and a run must know its own old status. */
const cloneIdPath = (checkout: Checkout) => repoData(checkout, 'clone-id');

/** Its records of a plan's spending are known by their first entry. */
const machineOf = ({ project, spending: { plan } }: RunInputs): Machine => ({
  clone: readIfPresent(cloneIdPath(project.checkout))?.match(/^\w{8}$/)?.[0],
  records: shortName((plan && readPlanEntries(plan)[0]?.id) ?? ''),
});

/** What runners and other clones have used of the plan's appetite. Undefined if it has none, or they have used none. */
export async function readSpentElsewhere(run: RunInputs, { views, usage }: Survey): Promise<Spend | undefined> {
  const shared = (usage.appetite?.dollars ?? usage.appetite?.hours) !== undefined && (await sharedPlanOf(run));
  if (!shared) return undefined;
  const ledger = await readLedger(shared.github, placesOf(shared.arrival, views));
  const spent = spentOnPlan(ledger, views, machineOf(run));
  return spent.usd + spent.hours > 0 ? spent : undefined;
}

/** While a run has its turn, no runner and no other machine starts. If it is killed, that lasts for at most an hour. */
export async function openTurn(run: RunInputs, spentHere: () => Spend) {
  const shared = await sharedPlanOf(run);
  if (!shared) return undefined;
  const { github, arrival } = shared;
  const machine = machineOf(run);
  machine.clone ??= randomUUID().slice(0, 8);
  writeCache(cloneIdPath(run.project.checkout), machine.clone);
  let place: LedgerPlace | undefined;
  let ledger: Ledger = { entries: [], holds: [] };
  let ownUntil = 0;
  const holdFor = async (ms: number) => {
    const until = Date.now() + ms;
    if (place) await writeHold(github, place, { ...machine, until, spent: spentHere() });
    return until;
  };
  // A status that GitHub misses is made up for by the next, or runs out by itself.
  const letGo = () => holdFor(-HELD_FOR_MS).catch(() => {});
  const renew = async () => {
    if (Date.now() < ownUntil) ownUntil = await holdFor(HELD_FOR_MS);
  };
  const renewal = setInterval(() => renew().catch(() => {}), RENEW_MS);

  async function claim(places: LedgerPlace[]): Promise<void> {
    if (!isDeepStrictEqual(places[0], place)) await letGo();
    [place, ownUntil] = [places[0], 0];
    const until = await holdFor(HELD_FOR_MS).catch((error) => {
      if (!isFailure(error, 'forbidden', 'not-found')) throw error;
      throw refused(
        `The GitHub token may not post commit statuses, which a run needs to mark a phase as proven. Use \`gh auth login\`, or give the token write access to them. ${error.message}`,
      );
    });
    await refuseWhileRunnersBuild(run);
    ledger = await readLedger(github, places);
    const othersUntil = heldUntil(ledger, machine);
    if (othersUntil) {
      throw refused(
        `A run in another clone is building "${run.scope.plan?.title}". Wait for it, or end it there with \`yah run --stop\`. If it was killed, the plan is free after ${othersUntil}.`,
      );
    }
    ownUntil = until;
  }

  return {
    /**
     * Refuses if another has the plan, and otherwise answers with what others have spent on it. It asks GitHub only if the
     * turn is new, has run out while the machine slept, or has a new place in the ledger, as when a plan that is not
     * committed gets its first pull request.
     */
    async take({ views }: Pick<Survey, 'views'>): Promise<Spend> {
      const places = placesOf(arrival, views);
      if (places.length > 0 && !(Date.now() < ownUntil && isDeepStrictEqual(places[0], place))) await claim(places);
      return spentOnPlan(ledger, views, machine);
    },
    async end(): Promise<void> {
      clearInterval(renewal);
      await letGo();
    },
  };
}

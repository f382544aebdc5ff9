// Gathers what the board shows. It only reads, and whatever it cannot read leaves a note.
import { setTimeout as sleep } from 'node:timers/promises';
import { readConfig } from '../../base/config/config.ts';
import { EXIT, messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { localMinute } from '../../base/text/time.ts';
import { describeDoubt } from '../../plan/state.ts';

import { planKey, readPlanEntries, runsIn, sessionsIn, spendOf } from '../../run/records/spend.ts';
import { describeRun, type RunStatus } from '../../run/status.ts';
import type { PullCache } from '../where/pull-cache.ts';
import { readWhereNow, withDistances } from '../where/read-full.ts';
import { type Board, columnsFor, type GateResults, type Tone } from './board.ts';
import { readPhaseRecords } from './records.ts';

const GATES_PATIENCE_MS = 15_000;
export const NO_GATES: Gates = { held: [], mergeable: [], problems: [] };

export interface Gates extends GateResults {
  problems: string[];
}

interface BoardOptions {
  offline?: boolean;
  /** What GitHub said a moment ago. With it, GitHub is not asked. */
  gates?: Gates;
}

export async function readBoard(
  checkout: Checkout,
  { offline = false, gates: known }: BoardOptions = {},
): Promise<Board> {
  const near = await readWhereNow(checkout, !offline && !known);
  const { state, github, run } = near;
  const [where, gates] = await Promise.all([
    withDistances(checkout, near),
    known ?? (offline ? NO_GATES : readGates(checkout, github)),
  ]);
  const { stack, branch, project } = where;
  const runLine = run && {
    text: `Run: ${describeRun(run)}${run.state === 'died' ? `. ${(await import('../../run/stop.ts')).GO_ON}` : ''}`,
    tone: toneOfRun(run),
  };
  const key = state.plan && planKey(checkout, state.plan);
  const entries = key ? readPlanEntries(key) : [];
  const sessions = sessionsIn(entries);
  const records = new Map(stack.map((phase) => [phase.label, readPhaseRecords(checkout, where, phase)]));
  // A run's id in the spending records ends with the path that its files share.
  const logs = key ? runsIn(entries).map(({ id }) => `${id.slice(id.indexOf(' ') + 1)}.log`) : [run?.log ?? []].flat();
  return {
    project,
    plan: state.plan?.title,
    columns: columnsFor({ ...gates, state, stack, branch, sessions, records, run, pulls: github?.pulls ?? [] }),
    spend: { ...spendOf(entries), appetite: where.appetite },
    run: runLine,
    logs: [...new Set(logs)],
    notes: [
      ...(runLine ? [runLine.text] : []),
      ...state.doubts.filter(({ blocksRun }) => blocksRun).map((doubt) => describeDoubt(state, doubt)),
      ...(state.kind === 'no-plan' ? [`${state.name} has no plan. Add one with yah plan adopt <file>.`] : []),
      ...(github && (offline || github.problem) ? [staleness(github, offline)] : []),
      ...gates.problems,
    ],
    at: Date.now(),
  };
}

function toneOfRun(run: RunStatus): Tone {
  if (run.state === 'died') return 'bad';
  return run.state === 'running' || run.exit === EXIT.done || run.exit === EXIT.merged ? 'good' : 'waiting';
}

/** Never rejects. GitHub is asked only if `pulls` has an open one. */
export async function readGates(checkout: Checkout, pulls: PullCache | undefined): Promise<Gates> {
  if (pulls?.problem || !pulls?.pulls.some(({ state }) => state === 'open')) return NO_GATES;
  return Promise.race([tryMergeRules(checkout), timeOut()]).catch((error) => ({
    ...NO_GATES,
    problems: [`The gates could not be read: ${messageOf(error)}`],
  }));
}

function staleness({ fetchedAt, problem }: PullCache, offline: boolean): string {
  const age = fetchedAt ? `pull requests are as of ${localMinute(fetchedAt)}` : 'no pull request is known';
  const why = offline ? 'GitHub was not asked' : problem?.replace(/\.$/, '');
  return `${why}. So ${age}, and gates are left out.`;
}

/** A dry run, by the rules of whoever would merge: the Action where it is installed, else a run of this user's. */
async function tryMergeRules(checkout: Checkout): Promise<Gates> {
  // Loaded here, so that a board with no GitHub does not pay for its client.
  const [{ requireGitHub }, { isActionInstalled }, { reconcile }, { objectsOf }] = await Promise.all([
    import('../../base/github/connect.ts'),
    import('../../../../action/src/github/workflows.ts'),
    import('../../../../action/src/reconcile.ts'),
    import('../../run/merging.ts'),
  ]);
  const github = await requireGitHub(checkout);
  const user = (await isActionInstalled(github)) ? undefined : { autoMerge: readConfig().auto_merge };
  const { held, merged, problems } = await reconcile(github, { dryRun: true, user, objects: objectsOf(checkout) });
  return { held, mergeable: merged, problems };
}

async function timeOut(): Promise<never> {
  await sleep(GATES_PATIENCE_MS, undefined, { ref: false });
  throw new Error('GitHub took too long.');
}

// Gathers what the board shows. It only reads, and whatever it cannot read leaves a note.
import { setTimeout as sleep } from 'node:timers/promises';
import { readConfig } from '../../base/config/config.ts';
import { messageOf, quietly } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { localMinute } from '../../base/text/time.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { describeDoubt } from '../../plan/state.ts';
import { readProgress } from '../../run/records/progress.ts';
import { planKey, readPlanEntries, sessionsIn, spendOf } from '../../run/records/spend.ts';
import { describeRun } from '../../run/status.ts';
import type { PullCache } from '../where/pull-cache.ts';
import { readWhereNow, withDistances } from '../where/read-full.ts';
import { type Board, columnsFor, type Standing } from './board.ts';

const GATES_PATIENCE_MS = 15_000;
const NO_GATES: Standing = { held: [], mergeable: [] };

export async function readBoard(checkout: Checkout, { offline = false } = {}): Promise<Board> {
  const near = await readWhereNow(checkout, !offline);
  const { state, github, run } = near;
  const notes = [
    ...(run ? [`Run: ${describeRun(run)}`] : []),
    ...state.doubts.filter(({ blocksRun }) => blocksRun).map((doubt) => describeDoubt(state, doubt)),
    ...(state.kind === 'no-plan' ? [`${state.name} has no plan. Add one with yah plan adopt <file>.`] : []),
    ...(github && (offline || github.problem) ? [staleness(github, offline)] : []),
  ];
  const hasGates = !offline && !github?.problem && github?.pulls.some((pull) => pull.state === 'open');
  const unread = (error: unknown) => {
    notes.push(`The gates could not be read: ${messageOf(error)}`);
    return NO_GATES;
  };
  const [{ stack, branch, project }, standing] = await Promise.all([
    withDistances(checkout, near),
    hasGates ? Promise.race([readStanding(checkout, notes), impatience()]).catch(unread) : NO_GATES,
  ]);
  const key = state.plan && planKey(checkout, state.plan);
  const books = key ? readPlanEntries(key) : [];
  const sessions = sessionsIn(books);
  const bet = quietly(() => readPlanFile(checkout, state.plan))?.bet;
  const stopped = new Map(stack.map((each) => [each.label, readProgress(checkout, state.plan?.title, each).stopped]));
  return {
    project,
    plan: state.plan?.title,
    columns: columnsFor({ ...standing, state, stack, branch, sessions, stopped, pulls: github?.pulls ?? [] }),
    spend: {
      ...spendOf(books),
      appetite: bet && { dollars: bet.dollars, hours: bet.hours },
    },
    notes,
    at: Date.now(),
  };
}

function staleness({ fetchedAt, problem }: PullCache, offline: boolean): string {
  const age = fetchedAt ? `pull requests are as of ${localMinute(fetchedAt)}` : 'no pull request is known';
  const why = offline ? 'GitHub was not asked' : problem?.replace(/\.$/, '');
  return `${why}. So ${age}, and gates are left out.`;
}

/** By the rules of whoever would merge: the Action where it is installed, else a run of this user's. */
async function readStanding(checkout: Checkout, notes: string[]): Promise<Standing> {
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
  notes.push(...problems);
  return { held, mergeable: merged };
}

async function impatience(): Promise<never> {
  await sleep(GATES_PATIENCE_MS, undefined, { ref: false });
  throw new Error('GitHub took too long.');
}

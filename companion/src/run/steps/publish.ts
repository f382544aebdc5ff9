import { markReady, type PullHandle } from '../../../../action/src/github/writes.ts';
import { editState } from '../../plan/store.ts';
import { headOf } from '../../stack/branch.ts';
import { publish } from '../../stack/publish.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { withHookLimit } from '../safety/hook-limit.ts';
import { enterPhase } from '../workspace.ts';

/** Pushes the commit that was surveyed, and opens or updates its pull request. */
export async function publishPhase(turn: Turn, { draft = false } = {}): Promise<PullHandle | undefined> {
  const { run, survey, view, progress, memory } = turn;
  const { project, reporter } = run;
  const { label, branch } = view.phase;
  const { checkout } = await enterPhase(turn);
  const commit = view.head ?? (await headOf(checkout));
  const verified = progress.verified?.commit === commit ? progress.verified : undefined;
  if (draft) remember(turn, { drafted: true });
  const publication = {
    ...survey,
    planTitle: run.scope.stack.planTitle,
    view,
    from: checkout,
    commit,
    draft,
    summary: progress.summary,
    doneWhen: progress.doneWhen,
    tier: verified?.tier,
    verified: verified?.proof,
    secrets: run.secrets,
  };
  const published = await withHookLimit(run, undefined, (env) => publish(project, { ...publication, env }));
  if (published.kind === 'ended') return undefined;

  const { pull, opened } = published;
  if (project.hasOrigin && view.pushed !== commit) reporter.say(`${label}: pushed ${branch} at ${commit.slice(0, 7)}`);
  if (opened || view.pushed !== commit) memory.publishedAt = Date.now();
  if (opened) reporter.say(`${label}: opened ${pull?.url} on ${view.base}`);
  if (pull && turn.rules.inPlan) await editState(project.checkout, { set: 'pr', to: pull.number, ...phaseRef(turn) });
  if (project.github && progress.drafted && !draft) {
    if (view.pull?.draft) await markReady(project.github, view.pull);
    remember(turn, { drafted: undefined });
  }
  return pull;
}

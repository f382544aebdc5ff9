// Reads what a run starts from, as a dry run does too. Whatever fails here is a refusal: nothing has been spent.
import { basename } from 'node:path';
import which from 'which';
import { hasRuns } from '../../../action/src/github/workflows.ts';
import { BUILD_WORKFLOW_FILE } from '../../../action/src/rails/names.ts';
import { type Config, configPath, loadConfig, stopsARun } from '../base/config/config.ts';
import { messageOf } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine } from '../base/git/git.ts';
import { checkGit } from '../base/versions.ts';
import { arrivalOf } from '../plan/arrival.ts';
import { followPlan } from '../plan/run-copy.ts';
import type { Plan } from '../plan/state.ts';
import { requireRunnable } from '../stack/find.ts';
import { hasWorkflow, openProject, type Project } from '../stack/project.ts';
import { readRunBranches } from '../workspace/branches.ts';
import type { RunInputs } from './context.ts';
import { chosenAgent } from './decide/allowance.ts';
import { initialState, type RunState } from './decide/state.ts';
import type { RunOptions } from './options.ts';
import { readProgress } from './records/progress.ts';
import { planKey, planSpend } from './records/spend.ts';
import { renewScope, resolveScope } from './scope.ts';
import { refused } from './stop.ts';
import { takeSurvey } from './survey.ts';

/** `earlier` is the run that this one goes on from. Its plan need no longer be the current one. */
export async function prepare(
  checkout: Checkout,
  options: RunOptions,
  id: string,
  signal?: AbortSignal,
  earlier?: RunInputs,
) {
  try {
    const { config, problems } = loadConfig();
    if (problems.some(stopsARun))
      throw new Error(`${configPath()}: ${problems.map(({ message }) => message).join('; ')}`);
    const agent = chosenAgent({ config, options });
    if (!which.sync(agent, { nothrow: true }))
      throw new Error(
        `${agent} is not on PATH. Install ${agent === 'codex' ? 'Codex' : 'Claude Code'}, and run again.`,
      );
    await checkGit(checkout.root);
    if ((await gitLine(checkout.root, ['var', 'GIT_COMMITTER_IDENT'], { accept: [128] })) === '') {
      throw new Error('git does not know who you are, so nothing could be committed. Set user.name and user.email.');
    }
    const { inputs, state } = await readInputs(await openProject(checkout, signal), config, options, id, earlier);
    const survey = await takeSurvey(inputs, state);
    const { plan } = inputs.scope;
    // After the survey, whose fetch may bring a base that the plan names.
    if (plan && (!earlier || plan.title === survey.state.plan?.title)) await requireRunnable(checkout, survey.state);
    if (plan && options.mode !== 'hosted') await refuseWhileRunnersBuild(inputs.project, plan);
    return { inputs, state, survey };
  } catch (error) {
    signal?.throwIfAborted();
    throw refused(messageOf(error));
  }
}

/** The stored progress is read only here, so nothing that is written there during the run has any effect on it. */
export async function readInputs(
  opened: Project,
  config: Config,
  options: RunOptions,
  id: string,
  earlier?: RunInputs,
) {
  const { checkout } = opened;
  const project = { ...opened, runBranches: await readRunBranches(checkout, earlier?.project.runBranches.refs) };
  const plan = earlier?.plan ?? followPlan(checkout);
  const current = await plan.read();
  const scope = earlier ? renewScope(project, current, earlier.scope) : await resolveScope(project, current, options);
  const key = scope.plan && planKey(checkout, scope.plan);
  const books = {
    project: basename(checkout.mainRoot),
    plan: key,
    before: key ? planSpend(key) : { usd: 0, hours: 0 },
  };
  const inputs: RunInputs = { id, startedAt: Date.now(), project, config, options, scope, plan, books };
  const stored = scope.stack.phases.map((phase) => [
    phase.branch,
    readProgress(checkout, scope.stack.planTitle, phase),
  ]);
  const state: RunState = initialState(Object.fromEntries(stored));
  return { inputs, state };
}

/** Runners go from wave to wave by themselves, so any phase of the plan that they are on may be theirs next. */
async function refuseWhileRunnersBuild(project: Project, plan: Plan): Promise<void> {
  const { github, trunk } = project;
  if (!github || !trunk || !(await hasWorkflow(project, BUILD_WORKFLOW_FILE))) return;
  const going = await Promise.all(
    (['in_progress', 'queued'] as const).map((status) => hasRuns(github, BUILD_WORKFLOW_FILE, status)),
  );
  if (!going.includes(true) || !(await arrivalOf(project.checkout, trunk, plan))) return;
  throw new Error(`${BUILD_WORKFLOW_FILE} is building "${plan.title}". Wait for it, or cancel it on the Actions tab.`);
}

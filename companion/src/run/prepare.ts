// Reads what a run starts from, as a dry run does too. Whatever fails here is a refusal: nothing has been spent.
import { basename } from 'node:path';
import which from 'which';
import { type Config, configPath, loadConfig, stopsARun } from '../base/config/config.ts';
import { messageOf, Refusal } from '../base/errors.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { gitLine } from '../base/git/git.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import { checkGit } from '../base/versions.ts';
import { requireSound } from '../plan/locate.ts';
import { followPlan } from '../plan/run-copy.ts';
import { findPhase, type Plan, planOf, type State } from '../plan/state.ts';
import { type Found, findByBranch, findByNumber, requireRunnable, stackOfPlan } from '../stack/find.ts';
import { openProject, type Project } from '../stack/project.ts';
import { readRunBranches } from '../workspace/branches.ts';
import type { RunInputs, RunScope } from './context.ts';
import { chosenAgent } from './decide/allowance.ts';
import { initialState } from './decide/state.ts';
import { readSpentElsewhere, refuseWhileRunnersBuild } from './hosted/turns.ts';
import type { RunOptions } from './options.ts';
import { readProgress } from './records/progress.ts';
import { planKey, readPlanEntries, spendOf } from './records/spend.ts';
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
      throw new Error(`${agent} is not on PATH. Install ${agent === 'codex' ? 'Codex' : 'Claude Code'}.`);
    await checkGit(checkout.root);
    if ((await gitLine(checkout.root, ['var', 'GIT_COMMITTER_IDENT'], { accept: [128] })) === '') {
      throw new Error('git does not know who you are, so nothing could be committed. Set user.name and user.email.');
    }
    const { inputs, state } = await readInputs(await openProject(checkout, signal), config, options, id, earlier);
    const survey = await takeSurvey(inputs, state);
    const { plan } = inputs.scope;
    // After the survey, whose fetch may bring a base that the plan names.
    if (plan && (!earlier || plan.title === survey.state.plan?.title)) await requireRunnable(checkout, survey.state);
    await refuseWhileRunnersBuild(inputs);
    const elsewhere = await readSpentElsewhere(inputs, survey);
    if (!elsewhere) return { inputs, state, survey };
    // The first survey decided its steps without knowing of that.
    const informed = { ...inputs, spending: { ...inputs.spending, elsewhere } };
    return { inputs: informed, state, survey: await takeSurvey(informed, state) };
  } catch (error) {
    signal?.throwIfAborted();
    const reason = messageOf(error);
    // No run is on record yet, so there is none for `--continue` to go on from.
    throw refused(reason.includes('`yah ') ? reason : `${reason}\nNext: Put that right, then start \`yah run\` again.`);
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
  const spending = {
    project: basename(checkout.mainRoot),
    plan: key,
    before: spendOf(key ? readPlanEntries(key) : []),
  };
  const inputs: RunInputs = { id, startedAt: Date.now(), project, config, options, scope, plan, spending };
  const { phases, planTitle } = scope.stack;
  const stored = phases.map((phase) => [phase.branch, readProgress(checkout, planTitle, phase)]);
  return { inputs, state: initialState(Object.fromEntries(stored)) };
}

async function resolveScope(project: Project, state: State, options: RunOptions): Promise<RunScope> {
  const { target } = options;
  const number = target?.match(/^#?(\d+)$/)?.[1];
  if (target && !number && !/^p\d+[a-z]?(\.\d+)*$/i.test(target)) {
    throw new Refusal(`"${target}" is not a target. Name a phase, such as P2, or a pull request, such as 12.`);
  }
  requireSound(state);
  if (number && options.plan) throw new Refusal('--plan starts at a phase, such as P2, and not at a pull request.');
  if (number) return { ...scopeOfFound(await findByNumber(project, state, Number(number))), name: `#${number}` };
  if (options.plan) return scopeOfPlan(project, requirePlan(state), options);
  if (target) return scopeOfPhase(project, requirePlan(state), target);

  const branch = currentBranch(project.checkout);
  if (!branch || (await longLivedBranches(project.checkout)).includes(branch)) {
    const advice = state.plan
      ? 'Name a phase, as in `yah run P1`, or use `yah run --plan`.'
      : 'Add a plan with /yah:phases or `yah plan adopt <file>`, then use `yah run --plan`.';
    throw new Refusal(`You are on ${branch ?? 'no branch'}, where a run never works. ${advice}`);
  }
  if (state.plan && state.current) return scopeOfPhase(project, state.plan, state.current.label);
  const found = await findByBranch(project, state, branch);
  if (!found) throw new Refusal(`${noPlan(state)} ${branch} has no open pull request to follow either.`);
  return scopeOfFound(found);
}

function scopeOfFound({ plan, phase, ...stack }: Found): RunScope {
  return { name: phase.label, plan, stack, target: phase.label, skipped: [] };
}

/** The same scope in the plan as it is now. */
function renewScope(project: Project, state: State, scope: RunScope): RunScope {
  const plan = scope.plan && planOf(requireSound(state), scope.plan.title);
  return plan ? { ...scope, plan, stack: stackOfPlan(project, plan) } : scope;
}

function scopeOfPlan(project: Project, plan: Plan, { target, until }: Pick<RunOptions, 'target' | 'until'>): RunScope {
  const labels = plan.phases.map(({ label }) => label);
  const from = target ? labels.indexOf(labelOf(plan, target)) : 0;
  const through = until ? labels.indexOf(labelOf(plan, until)) : labels.length - 1;
  if (through < from) throw new Refusal(`--until ${until} comes before ${target} in the plan.`);
  const skipped = labels.filter((_, index) => index < from || index > through);
  return { name: 'plan', plan, stack: stackOfPlan(project, plan), skipped };
}

function scopeOfPhase(project: Project, plan: Plan, asked: string): RunScope {
  const target = labelOf(plan, asked);
  return { name: target, plan, stack: stackOfPlan(project, plan), target, skipped: [] };
}

function labelOf(plan: Plan, asked: string): string {
  const phase = findPhase(plan, asked);
  if (phase) return phase.label;
  throw new Refusal(
    `"${plan.title}" has no phase ${asked}. It has ${plan.phases.map(({ label }) => label).join(', ')}.`,
  );
}

function requirePlan(state: State): Plan {
  if (!state.plan) throw new Refusal(noPlan(state));
  return state.plan;
}

function noPlan({ name }: State): string {
  return `${name} has no plan. Add one with \`yah plan adopt <file>\`, or /yah:phases.`;
}

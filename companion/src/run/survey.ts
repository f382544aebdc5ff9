// Reads everything that the next steps depend on, and decides them. It changes nothing of the run.
import { isActionInstalled } from '../../../action/src/github/workflows.ts';
import { JUDGE_WORKFLOW_FILE, RAILS_JOB } from '../../../action/src/rails/names.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { type ReviewRequest, requestsOf } from '../../../action/src/rails/requests.ts';
import { Refusal } from '../base/errors.ts';
import { gitLine } from '../base/git/git.ts';
import { readBranchRecords, recordsOfPlan, successionOf } from '../plan/branch-records.ts';
import { requireSound } from '../plan/locate.ts';
import { readPlanFile } from '../plan/plan-file.ts';
import { describeDoubt, nextFor, type Plan, planOf, type State } from '../plan/state.ts';
import { termsOf } from '../proof/claim.ts';
import { heldBySpike } from '../proof/kinds/decision.ts';
import { readTrunkPolicy } from '../repo/policy.ts';
import { stackOfPlan } from '../stack/find.ts';
import { hasWorkflow, type Project } from '../stack/project.ts';
import { needsJudge } from '../stack/publish.ts';
import { discussionsOf, type PhaseView, readStack } from '../stack/view.ts';
import type { RunInputs, Survey } from './context.ts';
import { withinAllowance } from './decide/allowance.ts';
import { hasPhaseStatus, nextStep, type RunRules } from './decide/next-step.ts';
import { type Memory, phaseState, type RunState } from './decide/state.ts';
import { usageOf } from './sessions.ts';
import { readCap } from './spike.ts';

const CI_FILES = [
  '.github/workflows/',
  '.circleci/',
  '.buildkite/',
  '.travis.yml',
  'azure-pipelines.yml',
  'Jenkinsfile',
];
const CHECKS_START_MS = { withCi: 90_000, without: 4_000 };

export async function takeSurvey(run: RunInputs, runState: RunState, read?: State): Promise<Survey> {
  const { project, scope, config } = run;
  const state = requireSound(read ?? (await run.plan.read()));
  const plan = scope.plan && currentVersionOf(scope.plan, state);
  const planFile = readPlanFile(project.checkout, plan);
  const doubt = planFile?.doubts.find(({ blocksRun }) => blocksRun);
  if (planFile && doubt) throw new Refusal(describeDoubt({ name: planFile.path }, doubt));

  const views = await readStack(project, plan ? stackOfPlan(project, plan) : scope.stack);
  const policy = await readTrunkPolicy(project.checkout);
  const rules = await rulesOf(run, policy, views);
  const usage = usageOf(run, runState, planFile?.bet);
  refuseMovedLabels(run, views);
  const asked = inScope(run, views);
  const [stack, labels] = [views.map(({ phase }) => phase), asked.map(({ phase }) => phase.label)];
  const phases = await Promise.all(
    asked.map(async (view) => {
      const { label, branch } = view.phase;
      const { progress, memory } = phaseState(runState, branch);
      const phase = plan?.phases.find((each) => each.label === label);
      const planned = planFile?.phases.find((each) => each.label === label);
      // If the done-when was rewritten after a slice called the phase done, that claim no longer counts.
      const isReworded = progress.builtToward !== undefined && progress.builtToward !== planned?.doneWhen;
      const situation = {
        view,
        progress: isReworded ? { ...progress, claimed: undefined } : progress,
        memory,
        rules,
        next: phase && nextFor(state, phase)?.text,
        terms: termsOf(view.phase, planFile),
        needsJudge:
          needsJudge(config, policy, view.pull, { isPhaseOfRun: rules.inPlan }) ||
          (rules.judgeWorkflow !== 'absent' && hasPhaseStatus(view)),
        cap: readCap(run, view.phase, planned),
        spikeHold: heldBySpike(state, stack, view.phase, labels),
        requests: openRequests(view, policy, memory),
        now: Date.now(),
      };
      return { ...situation, step: withinAllowance(run, usage, situation, nextStep(situation)) };
    }),
  );
  return { state, planFile, policy, views, usage, phases };
}

function currentVersionOf({ title }: Plan, state: State): Plan {
  const plan = planOf(state, title);
  if (!plan) throw new Refusal(`The plan "${title}" is no longer in ${state.name}. Put it back, or start a new run.`);
  return plan;
}

/** `yah run P2` and `--until P2` name phases by label, and a revision may since have given that label to another phase. */
function refuseMovedLabels({ project, scope: { stack, target, skipped } }: RunInputs, views: PhaseView[]): void {
  const records = recordsOfPlan(readBranchRecords(project.checkout), stack.planTitle);
  const moved = stack.phases.find(({ label, branch }) => {
    const now = views.find(({ phase }) => successionOf(records, branch).includes(phase.branch));
    return (label === target || skipped.includes(label)) && records.length > 0 && now?.phase.label !== label;
  });
  if (moved)
    throw new Refusal(
      `The plan was revised, and ${moved.label} is no longer "${moved.title}". Check that the run's phases are still those that you mean.`,
    );
}

/** What the run may build, and the finished phases that it keeps sound meanwhile. */
function inScope({ scope: { target, skipped, plan }, options }: RunInputs, views: PhaseView[]): PhaseView[] {
  const isAsked = ({ phase }: PhaseView) => (target ? phase.label === target : !skipped.includes(phase.label));
  // The pull requests below one that is no phase may be anyone's, and a runner's neighbours have runners of their own.
  if (!plan || options.mode === 'hosted') return views.filter(isAsked);
  const below = new Set<PhaseView>();
  for (const view of views.filter(isAsked)) {
    for (let { parent } = view; parent; parent = parent.parent) below.add(parent);
  }
  const isKept = (view: PhaseView) =>
    view.phase.status === 'closed' && (view.pull?.state === 'open' || below.has(view) || (view.record && !view.landed));
  return views.filter((view) => isAsked(view) || isKept(view));
}

async function rulesOf(
  { id, project, scope, config }: RunInputs,
  policy: Policy,
  views: PhaseView[],
): Promise<RunRules> {
  const { github, hasOrigin } = project;
  if (policy.verify === 'ci' && !github) {
    throw new Refusal(
      'The policy says `verify: ci`, but with no GitHub remote no check can stand in for `yah verify`.',
    );
  }
  return {
    runId: id,
    inPlan: scope.plan !== undefined,
    hasOrigin,
    hasGitHub: github !== undefined,
    verifyInCi: policy.verify === 'ci',
    critique: config.ultracode,
    judgeWorkflow: policy.judge === 'off' ? 'absent' : await judgeWorkflowOf(project),
    namedChecks: policy.checks,
    checksWaitMs: config.run_checks_wait_minutes * 60_000,
    checksStartMs: (await expectsChecks(project, views)) ? CHECKS_START_MS.withCi : CHECKS_START_MS.without,
  };
}

async function expectsChecks({ checkout }: Project, views: PhaseView[]): Promise<boolean> {
  const pulls = views.flatMap(({ pull }) => pull ?? []);
  if (pulls.length === 0) return false;
  if (pulls.some(({ checkRuns }) => checkRuns.some(({ name }) => name !== RAILS_JOB))) return true;
  return (await gitLine(checkout.root, ['ls-files', '--', ...CI_FILES, ':!.github/workflows/yah*'])) !== '';
}

function openRequests(view: PhaseView, { reviewers }: Policy, { answered = [] }: Memory): ReviewRequest[] {
  if (view.pull?.state !== 'open') return [];
  // A bot reviews the replacement afresh.
  const open = discussionsOf(view).flatMap(
    (pull) => requestsOf(pull, pull === view.pull ? reviewers : [], pull.access).open,
  );
  return open.filter(({ remarks }) => remarks.some(({ id }) => !answered.includes(id)));
}

const judgeWorkflows = new WeakMap<Project, RunRules['judgeWorkflow']>();

/** Read once in a run, after its first fetch. A disabled workflow still holds merges, so the run has to judge. */
async function judgeWorkflowOf(project: Project): Promise<RunRules['judgeWorkflow']> {
  const state = judgeWorkflows.get(project) ?? (await readJudgeWorkflow(project));
  judgeWorkflows.set(project, state);
  return state;
}

async function readJudgeWorkflow(project: Project): Promise<RunRules['judgeWorkflow']> {
  if (!project.github || !(await hasWorkflow(project, JUDGE_WORKFLOW_FILE))) return 'absent';
  return (await isActionInstalled(project.github, JUDGE_WORKFLOW_FILE)) ? 'active' : 'disabled';
}

// Reads everything that the next steps depend on, and decides them.

import { RAILS_JOB } from '../../../action/src/rails/names.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { gitLine } from '../base/git/git.ts';
import { Refusal } from '../base/refusal.ts';
import { readPlanFile } from '../plan/plan-file.ts';
import { describeDoubt, nextFor, type Plan, planOf, type State } from '../plan/state.ts';
import { readState } from '../plan/store.ts';
import { heldBySpike } from '../proof/kinds/decision.ts';
import { readTrunkPolicy } from '../repo/policy.ts';
import { requireSound, stackOfPlan } from '../stack/find.ts';
import type { Project } from '../stack/project.ts';
import { needsJudge } from '../stack/publish.ts';
import { type PhaseView, readStack } from '../stack/view.ts';
import type { Setting, Survey } from './context.ts';
import { isVouchedFor, nextStep, type Rules } from './decide/next-step.ts';
import { countHostedBlock, judgeWorkflowOf } from './judge-workflow.ts';
import { type Progress, readProgress } from './progress.ts';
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

export async function takeSurvey(setting: Setting): Promise<Survey> {
  const { project, scope, config, memories } = setting;
  const state = requireSound(await readState(project.checkout));
  const plan = scope.plan && currentVersionOf(scope.plan, state);
  const planFile = readPlanFile(project.checkout, plan);
  const doubt = planFile?.doubts.find(({ blocksRun }) => blocksRun);
  if (planFile && doubt) throw new Refusal(describeDoubt({ name: planFile.path }, doubt));
  setting.meter.appetite = setting.options.share ?? planFile?.bet;

  const views = await readStack(project, plan ? stackOfPlan(project, plan) : scope.stack);
  const policy = await readTrunkPolicy(project.checkout);
  const rules = await rulesOf(setting, policy, views);
  const phases = await Promise.all(
    inScope(setting, views).map(async (view) => {
      const { label } = view.phase;
      const progress = readProgress(project.checkout, plan?.title, view.phase);
      const memory = memories.get(label) ?? { slices: 0, stalls: 0, blocks: 0 };
      memories.set(label, memory);
      if (rules.judgeWorkflow === 'active' && isVouchedFor(view)) countHostedBlock(memory, view);
      const phase = plan?.phases.find((each) => each.label === label);
      const situation = {
        view,
        progress,
        memory,
        rules,
        next: phase && nextFor(state, phase)?.text,
        needsJudge: needsJudge(config, policy, view.pull) || (rules.judgeWorkflow !== 'absent' && isVouchedFor(view)),
        cap: readCap(
          setting,
          view.phase,
          planFile?.phases.find((each) => each.label === label),
        ),
        spikeHold: heldBySpike(
          state,
          views.map((each) => each.phase),
          view.phase,
          inScope(setting, views).map((each) => each.phase.label),
        ),
        openReviews: await openReviews(setting, view, progress),
        now: Date.now(),
      };
      return { ...situation, step: nextStep(situation) };
    }),
  );
  return { state, planFile, policy, views, phases };
}

function currentVersionOf({ title }: Plan, state: State): Plan {
  const plan = planOf(state, title);
  if (!plan) throw new Refusal(`The plan "${title}" is no longer in ${state.name}. Put it back, or start a new run.`);
  return plan;
}

/** What the run may build, and the finished phases that it keeps sound meanwhile. */
function inScope({ scope: { target, skipped, plan }, options }: Setting, views: PhaseView[]): PhaseView[] {
  const isAsked = ({ phase }: PhaseView) => (target ? phase.label === target : !skipped.includes(phase.label));
  // The pull requests below one that is no phase may be anyone's, and a runner's neighbours have runners of their own.
  if (!plan || options.share) return views.filter(isAsked);
  const below = new Set<PhaseView>();
  for (const view of views.filter(isAsked)) {
    for (let { parent } = view; parent; parent = parent.parent) below.add(parent);
  }
  const isKept = (view: PhaseView) =>
    view.phase.status === 'closed' && (view.pull?.state === 'open' || below.has(view));
  return views.filter((view) => isAsked(view) || isKept(view));
}

async function rulesOf({ id, project, scope, config }: Setting, policy: Policy, views: PhaseView[]): Promise<Rules> {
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
    judgeWorkflow: await judgeWorkflowOf(project),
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

/** A change request is answered by a slice that set out to, or by a later commit of a person's. */
async function openReviews({ project }: Setting, { pull, head }: PhaseView, progress: Progress): Promise<number[]> {
  const open: number[] = [];
  for (const { state, sha, at } of pull?.state === 'open' ? pull.reviews : []) {
    if (state !== 'changes-requested' || progress.answeredReviews?.includes(at)) continue;
    const later = head && sha ? await project.history.madeSince(head, sha) : [];
    if (later.every((commit) => progress.commits?.includes(commit))) open.push(at);
  }
  return open;
}

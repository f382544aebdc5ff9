// `yah judge`: the same judge as a run's, for any pull request or, with no GitHub, for the checked-out branch.
import { randomUUID } from 'node:crypto';
import { pullOfBranch, readPulls, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { readRecord } from '../../../../action/src/map/record.ts';
import { readConfig } from '../../base/config/config.ts';
import { Refusal } from '../../base/errors.ts';
import { currentBranch } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { planBackground, readPlanFile } from '../../plan/plan-file.ts';
import { findPhase } from '../../plan/state.ts';
import { readState } from '../../plan/store.ts';
import { readTrunkPolicy } from '../../repo/policy.ts';
import { describeAnswers, gatherAnswers } from '../../stack/answers.ts';
import { findInPlans } from '../../stack/find.ts';
import { fetchBranches, fetchHeadOf, type Project, readTips } from '../../stack/project.ts';
import { announceJudge } from '../../stack/publish.ts';
import { readStack } from '../../stack/view.ts';
import { type JudgedChange, judge, postVerdict } from './judge.ts';
import { consulting } from './reviewer.ts';
import { postedFindings } from './rounds.ts';
import type { Verdict } from './verdict.ts';

export interface JudgeRequest {
  /** A pull request's number, or a phase. Default: the checked-out branch. */
  target?: string;
  /** The only commit that may be judged. */
  only?: string;
  post: boolean;
  signal: AbortSignal;
  onProgress(line: string): void;
}

export interface Judged {
  pull?: number;
  commit: string;
  mergeBase: string;
  verdict: Verdict;
  usd: number;
  posted: boolean;
}

export async function judgeByHand(
  project: Project,
  { target, only, post, signal, onProgress }: JudgeRequest,
): Promise<Judged> {
  const { checkout } = project;
  const config = readConfig();
  const { mask } = await readSecrets(checkout);
  const { pull, ...subject } = await findSubject(project, mask, target);
  const { commit, mergeBase } = subject;
  if (only && only !== commit) throw new Refusal(`The head has moved on from ${only.slice(0, 7)}.`);
  const policy = await readTrunkPolicy(checkout);
  const github = post && pull ? project.github : undefined;
  if (github) await announceJudge(github, commit, mergeBase);

  let usd = 0;
  const consult = consulting(
    { config, catchingUp: false, codexDown: false, builtBy: config.agent },
    'judge',
    async (agent, question, { why }) => {
      onProgress(`Judging ${commit.slice(0, 7)} on ${agent.name} (${why})`);
      const limits = {
        signal,
        timeoutMs: config.run_iteration_minutes * 60_000,
        idleMs: config.run_idle_minutes * 60_000,
      };
      const terms = { ...limits, id: randomUUID(), budgetUsd: config.run_budget_usd };
      const session = await agent.ask({ ...question, material: mask(question.material) }, terms);
      usd += session.usd;
      return session;
    },
  );
  const wasJudged = pull?.commits.some((each) => each.judge?.state === 'failure');
  const posted = project.github && pull && wasJudged ? await postedFindings(project.github, pull.number) : undefined;
  const verdict = await judge(checkout, { ...subject, policy, posted }, consult);
  if (github && pull) await postVerdict(github, pull, subject, verdict, mask);
  return { pull: pull?.number, commit, mergeBase, verdict, usd, posted: github !== undefined };
}

async function findSubject(
  project: Project,
  mask: (text: string) => string,
  target?: string,
): Promise<Omit<JudgedChange, 'policy'> & { pull?: TrackedPull }> {
  const { checkout, github, history } = project;
  const state = await readState(checkout);
  const number = Number(target?.match(/^#?(\d+)$/)?.[1]) || undefined;
  const label = target && !number ? findPhase(state.plan, target)?.label : undefined;
  if (target && !number && !label)
    throw new Refusal(
      `"${target}" is neither a pull request's number nor a phase of the plan. \`yah where\` lists both.`,
    );
  const asked = number
    ? undefined
    : label
      ? findInPlans(project, state, (phase) => phase.label === label)?.phase.branch
      : currentBranch(checkout);
  const pull =
    github &&
    (number
      ? (await readPulls(github, { numbers: [number] }))[0]
      : pullOfBranch(await readPulls(github, { branches: asked ? [asked] : [] }), asked ?? ''));
  if (number && pull?.state !== 'open')
    throw new Refusal(`There is no open pull request #${number}. \`yah where\` lists the plan's.`);

  const branch = pull ? (pull.fork ? undefined : pull.head.name) : asked;
  const found = findInPlans(project, state, (phase) => phase.branch === branch);
  const planFile = readPlanFile(checkout, found?.plan);
  const planned = planFile?.phases.find((each) => each.label === found?.phase.label);
  const { record } = readRecord(pull?.body ?? '');
  const doneWhen = planned?.doneWhen ?? record?.phases.find((each) => each.label === record.phase)?.doneWhen;
  const brief = {
    title: found?.phase.title ?? pull?.title ?? branch ?? '',
    doneWhen,
    plan: planned?.text,
    decisions: planFile && planBackground(planFile),
    answers: describeAnswers(checkout, await gatherAnswers(project, found?.plan?.title ?? record?.plan, [pull]), mask),
    discussions: pull ? [pull] : [],
  };

  const { commit, baseTip } =
    pull?.state === 'open' ? await tipsOfPull(project, pull) : await tipsOfBranch(project, branch, found);
  const mergeBase = commit && baseTip && (await history.mergeBase(commit, baseTip));
  if (!commit || !mergeBase || mergeBase === commit) {
    throw new Refusal(
      `${branch ?? 'This checkout'} has no commits of its own to judge. In a shallow clone, run \`git fetch --unshallow\` first.`,
    );
  }
  return { brief, commit, mergeBase, branch, recorded: record?.proof, pull: pull?.state === 'open' ? pull : undefined };
}

async function tipsOfPull(project: Project, pull: TrackedPull) {
  await fetchBranches(project, [pull.base.name, ...(project.trunk ? [project.trunk] : [])]);
  await fetchHeadOf(project, pull);
  return { commit: pull.head.sha, baseTip: (await readTips(project)).pushed(pull.base.name) };
}

async function tipsOfBranch(project: Project, branch: string | undefined, found: ReturnType<typeof findInPlans>) {
  if (found) {
    const view = (await readStack(project, found)).find(({ phase }) => phase.branch === branch);
    return { commit: view?.head, baseTip: view?.baseTip };
  }
  const tips = await readTips(project);
  return {
    commit: branch && tips.local(branch),
    baseTip: project.trunk && (tips.pushed(project.trunk) ?? tips.local(project.trunk)),
  };
}

// The first and last jobs of the build workflow. Its concurrency group lets one wave go at a time.
import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { defaultBranchOf, dispatchWorkflow, hasRuns } from '../../../../action/src/github/workflows.ts';
import { BUILD_WORKFLOW_FILE } from '../../../../action/src/rails/names.ts';
import type { Config } from '../../base/config/config.ts';
import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findPhase, type Plan } from '../../plan/state.ts';
import { plannedPhase, type Survey } from '../context.ts';
import { nextStep } from '../decide/next-step.ts';
import { readInputs } from '../prepare.ts';
import { dollars, spendOf } from '../records/spend.ts';
import { takeSurvey } from '../survey.ts';
import { catchUpWithPlan, entriesOf, exchangeOn, isAnyInCommittedPlan } from './committed-plan.ts';
import { heldUntil, type Ledger, spentOnPlan, writeEntry } from './ledger.ts';
import { connectRunner, openTrunk, requireModel, requirePersonsToken, type StepOutput } from './runner.ts';
import { decideWave, type WavePhase } from './wave.ts';

const PULL_NUMBERS = /#\d+/g;

/** `retry` names the phases that a person wants tried again or, as `#12`, the pull requests that the Action wants seen to. */
export async function planWave(checkout: Checkout, config: Config, retry: string): Promise<StepOutput> {
  await requirePersonsToken();
  requireModel();
  const project = await openTrunk(checkout);
  const woken = (retry.match(PULL_NUMBERS) ?? []).map((word) => Number(word.slice(1)));
  // A review of another plan's pull request must not start a build of the committed plan.
  if (woken.length > 0 && !(await isAnyInCommittedPlan(project, woken)))
    return { lines: [`No committed plan has #${woken.join(' or #')}. Run \`yah run\` where its plan is.`] };
  const { plan, appetite, ledger } = await catchUpWithPlan(project);
  const until = heldUntil(ledger);
  if (until) {
    return {
      lines: [
        `A run on a person's machine is building "${plan.title}". Run this workflow again once that has ended, or after ${until} if it was killed.`,
      ],
    };
  }
  const retried = labelsIn(retry.replace(PULL_NUMBERS, ''), plan);
  const options = { plan: true, mode: 'auto', jobs: 1 } as const;
  const { inputs, state } = await readInputs(project, config, options, '');
  const survey = await takeSurvey(inputs, state);

  const isBuilt = survey.views.every(({ phase }) => phase.status === 'closed' || phase.waitsOnYou);
  if (woken.length > 0 && ledger.entries.length === 0 && !isBuilt)
    return { lines: [`"${plan.title}" is still being built elsewhere. To build it here, run this workflow by hand.`] };

  const spent = spentOnPlan(ledger, survey.views);
  const contenders = await readContenders(project.github, survey, ledger, retried);
  const { labels, share, passedOver } = decideWave(contenders, { appetite, spent });

  // Before any runner starts, so that one which dies while starting still counts as a try.
  const wave = (ledger.entries.at(-1)?.wave ?? 0) + 1;
  for (const { phase, pushed } of survey.views.filter(({ phase }) => labels.includes(phase.label))) {
    const offer = { wave, branch: phase.branch, head: pushed?.slice(0, 7), byHand: retried.includes(phase.label) };
    await writeEntry(project.github, ledger, {
      ...offer,
      state: 'offered',
      spent: spendOf([]),
      share,
      note: '',
    });
  }
  const lines = [
    `${plan.title}: ${dollars(spent.usd)} of ${dollars(appetite.dollars)} is spent.`,
    ...contenders.map(
      ({ label }) => `${label}: ${passedOver.get(label) ?? `It gets a runner and ${dollars(share.usd)}.`}`,
    ),
  ];
  return { lines, result: labels.length > 0 ? labels : undefined };
}

export async function startNextWave(): Promise<StepOutput> {
  const github = connectRunner();
  // A new run would take the waiting one's place in the concurrency group, and with it a person's `retry`.
  if (await hasRuns(github, BUILD_WORKFLOW_FILE, 'pending')) return { lines: ['The next wave is waiting already.'] };
  await dispatchWorkflow(github, BUILD_WORKFLOW_FILE, await defaultBranchOf(github));
  return { lines: ['Started the next wave.'] };
}

function labelsIn(text: string, plan: Plan): string[] {
  return (text.match(/[^\s,]+/g) ?? []).map((word) => {
    const phase = findPhase(plan, word);
    if (phase) return phase.label;
    throw new Refusal(`retry names "${word}", but the phases are ${plan.phases.map(({ label }) => label).join(', ')}.`);
  });
}

async function readContenders(github: GitHub, survey: Survey, ledger: Ledger, retried: string[]): Promise<WavePhase[]> {
  const isTrusted = await trustAmong(
    github,
    survey.views.map(({ pull }) => pull?.author),
  );
  return Promise.all(
    survey.phases.map(async (situation) => {
      const { view } = situation;
      // The survey's own step also applies this machine's caps. On runners the ledger decides what may be spent.
      const step = nextStep(situation);
      const { phase, parent, pull, head, hasChanges } = view;
      const entries = entriesOf(ledger, view);
      const isOpen = phase.status !== 'closed';
      return {
        label: phase.label,
        step,
        parent: parent?.phase.label,
        files: plannedPhase({ survey, view })?.files.map(({ path }) => path) ?? [],
        isNew: isOpen && !hasChanges,
        isOpen,
        head,
        entries,
        isAnswered: entries.at(-1)?.state === 'asks' && (await exchangeOn(github, view)).length > 1,
        strangersPull: pull?.state === 'open' && !isTrusted(pull.author) ? pull.number : undefined,
        byHand: retried.includes(phase.label),
      };
    }),
  );
}

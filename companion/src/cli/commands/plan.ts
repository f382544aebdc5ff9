import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import type { Strictness } from '../../plan/check.ts';
import { planAsJson, planAsText } from '../../plan/show.ts';
import { describeDoubt } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { type CommonOptions, commandGroup, pullNumber, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';
import { notInRun, steps } from '../plan/steps.ts';

const show = reportingCommand('show', 'Print the plan as yah reads it.', 'yah plan show --json').action(
  async (options: CommonOptions) => {
    const state = await readState(requireCheckout(options.cwd));
    report(options, planAsJson(state), () => planAsText(state));
    if (state.kind === 'unreadable') process.exitCode = 1;
  },
);

const check = reportingCommand(
  'check',
  'Check that the plan can run: labels are unique, bases exist and form no cycle, and no line is ambiguous.',
  'yah plan check --strict docs/plans/checkout.md',
)
  .argument('[file]', 'a plan file that is not adopted yet; by default the plan in STATE.md')
  .option('--strict', 'also require a done-when for each phase that is not closed')
  .action(async (file: string | undefined, options: CommonOptions & { strict?: boolean }) => {
    const { openPlanFile, reviewPlanFile, reviewState } = await import('../../plan/review.ts');
    const checkout = requireCheckout(options.cwd);
    const state = await readState(checkout);
    const strict = options.strict ? await strictnessIn(checkout) : undefined;
    const { plan, findings } =
      file && file !== state.name
        ? await reviewPlanFile(checkout, openPlanFile(checkout, options.cwd, file), { strict })
        : { plan: state.plan, findings: await reviewState(checkout, state, strict) };
    const ok = !findings.some(({ blocksRun }) => blocksRun) && Boolean(plan ?? !strict);
    const verdict = plan
      ? `"${plan.title}" ${ok ? 'is sound' : 'cannot run as it is'}.`
      : `${state.name} ${state.kind === 'unreadable' ? 'is unreadable' : 'has no plan'}.`;
    report(options, { ok, title: plan?.title, findings }, () =>
      asLines([
        ...findings.map((finding) => `${finding.blocksRun ? 'error' : 'warning'}: ${describeDoubt(finding, finding)}`),
        verdict,
      ]),
    );
    if (!ok) process.exitCode = 1;
  });

async function strictnessIn(checkout: Checkout): Promise<Strictness> {
  const { readProgress } = await import('../../run/records/progress.ts');
  return { settledDoneWhen: ({ title }, phase) => readProgress(checkout, title, phase).doneWhen };
}

const adopt = reportingCommand(
  'adopt',
  'Make an approved plan file, from any planner, the plan in STATE.md. Run it again after you edit the file.',
  'yah plan adopt docs/plans/checkout.md',
)
  .argument('<file>', 'the plan file')
  .option('--dry-run', 'show what would change, and write nothing')
  .option('--replaces <plan>', 'the old file, or the title, of a plan that has moved to this file')
  .action(async (file, options) => (await import('../plan/adopt.ts')).adopt(file, options));

const takeUp = reportingCommand(
  'take-up',
  'Track a plan that another machine or a teammate began, from its pull requests.',
  'yah plan take-up 12',
)
  .argument(
    '[pull-request]',
    "any one of the plan's; by default the checked-out branch's plan, or the only open one",
    pullNumber,
  )
  .action(async (number, options) => (await import('../plan/take-up.ts')).takeUpAndReport(number, options));

const tidy = reportingCommand(
  'tidy',
  'Remove finished follow-ups, and finished plans that have no open PR.',
  'yah plan tidy',
).action(async ({ cwd, json }: CommonOptions) => {
  const checkout = requireCheckout(cwd);
  const [{ finishedPlans }, { freshPulls }] = await Promise.all([
    import('../../session/where/finished.ts'),
    import('../../session/where/refresh.ts'),
  ]);
  const before = await readState(checkout);
  const pulls = before.plans.length > 0 ? await freshPulls(checkout) : undefined;
  const after = await editState(checkout, { set: 'tidy', plans: await finishedPlans(checkout, before, pulls) });
  const left = before.plans.filter((plan) => !after.plans.some(({ title }) => title === plan.title));
  const removed = {
    followUps: before.followUps.length - after.followUps.length,
    plans: left.map(({ title }) => title),
  };
  report({ json }, { removed }, () =>
    asLines([
      `Finished follow-ups removed: ${removed.followUps}.`,
      ...removed.plans.map((title) => `"${title}" is finished, and has left ${after.name}.`),
    ]),
  );
});

const recover = reportingCommand(
  'recover',
  "Write a run's progress to STATE.md, if that was stashed or on another branch at the time.",
  'yah plan recover',
).action(async ({ cwd, json }: CommonOptions) => {
  const checkout = requireCheckout(cwd);
  const [{ followPlan }, { withPlanFilesAside }] = await Promise.all([
    import('../../plan/run-copy.ts'),
    import('../../plan/aside.ts'),
  ]);
  const before = JSON.stringify(await readState(checkout));
  // It puts back what a killed command left aside.
  await withPlanFilesAside(checkout, [], async () => {});
  await followPlan(checkout).handBack({ overGitsVersion: true });
  const after = await readState(checkout);
  const notes = JSON.stringify(after) === before ? [] : [`${after.file} has the run's progress.`];
  report({ json }, { notes }, () => asLines(notes) || 'Nothing that a stopped run held is left to put back.');
});

export default commandGroup('plan', 'Read and edit the plan in STATE.md.', 'yah plan adopt docs/plans/checkout.md', [
  show,
  check,
  notInRun(adopt),
  notInRun(takeUp),
  ...steps,
  notInRun(tidy),
  notInRun(recover),
]);

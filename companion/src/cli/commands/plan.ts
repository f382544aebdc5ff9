import { requireCheckout } from '../../base/git/checkout.ts';
import { openPlanFile, reviewPlanFile, reviewState } from '../../plan/review.ts';
import { planAsJson, planAsText } from '../../plan/show.ts';
import { describeDoubt } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { finishedPlans } from '../../session/where/finished.ts';
import { freshPulls } from '../../session/where/refresh.ts';
import { type CommonOptions, commandGroup, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';
import { adopt, takeUp } from '../plan/adopt.ts';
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
  .action(async (file: string | undefined, { strict, ...options }: CommonOptions & { strict?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const state = await readState(checkout);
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

const tidy = reportingCommand(
  'tidy',
  'Remove finished follow-ups, and finished plans that have no open PR.',
  'yah plan tidy',
).action(async ({ cwd, json }: CommonOptions) => {
  const checkout = requireCheckout(cwd);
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

// The two ways of starting to track a plan: from its file, and from its pull requests.

import { messageOf } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { posixWord } from '../../base/text/shell.ts';
import { adoptPlanFile, openPlanFile, reviewPlanFile } from '../../plan/review.ts';
import { readingAsText } from '../../plan/show.ts';
import { BOXES, describeDoubt, planOf } from '../../plan/state.ts';
import { readState } from '../../plan/store.ts';
import { moveSpend, planKey } from '../../run/records/spend.ts';
import { freshPulls } from '../../session/where/refresh.ts';
import { drawPlan } from '../../session/where/tree.ts';
import { followHandEdits, rememberStacks } from '../../stack/hand-edits.ts';
import { describeOutcome, holdRevisedPulls, readRevision, recordRevision } from '../../stack/revision.ts';
import { type CommonOptions, pullNumber, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';

type Options = CommonOptions & { dryRun?: boolean; replaces?: string };

/** It gives no order, since a planning session has been told what comes next, often in the same command. */
const HOW_IT_STARTS =
  'Adopting builds nothing. `yah auto --hand-over` starts a run of the plan, and `yah switch` checks out its phase for work by hand.';

const SIGNS = { added: '+', removed: '-', changed: '~' };

export const adopt = reportingCommand(
  'adopt',
  'Make an approved plan file, from any planner, the plan in STATE.md. Run it again after you edit the file.',
  'yah plan adopt docs/plans/checkout.md',
)
  .argument('<file>', 'the plan file')
  .option('--dry-run', 'show what would change, and write nothing')
  .option('--replaces <plan>', 'the old file, or the title, of a plan that has moved to this file')
  .action(async (file: string, { dryRun, replaces, ...options }: Options) => {
    const checkout = requireCheckout(options.cwd);
    const planFile = openPlanFile(checkout, options.cwd, file);
    if (!dryRun) for (const line of await followHandEdits(checkout, await readState(checkout))) notify(line);
    const preview = await reviewPlanFile(checkout, planFile, { replaces });
    const revision = await readRevision(checkout, preview);
    const adopted = !dryRun && !preview.findings.some(({ blocksRun }) => blocksRun) ? revision : undefined;
    if (adopted) await recordRevision(adopted);
    const { plan, parks, changes, findings } = dryRun ? preview : await adoptPlanFile(checkout, planFile, replaces);
    if (!dryRun) {
      rememberStacks(checkout, await readState(checkout));
      if (preview.revises) moveSpend(planKey(checkout, preview.revises), planKey(checkout, plan));
    }
    const unheld = adopted && (await holdRevisedPulls(adopted).then(() => undefined, messageOf));
    const touches = revision?.outcomes ?? [];
    const problem = touches.some(({ number }) => number) && (revision?.problem ?? unheld);
    const known = changes?.length ? await freshPulls(checkout) : undefined;
    const shown = changes ? await drawPlan(checkout, plan, planFile, known?.pulls) : readingAsText(planFile);
    if (findings.some(({ blocksRun }) => blocksRun)) process.exitCode = 1;

    const leavesWork =
      touches.some(({ fate }) => fate !== 'landed') || plan.phases.some(({ status }) => status !== 'closed');
    const goesOn =
      !dryRun &&
      changes &&
      leavesWork &&
      (await (
        await import('../../run/claim.ts')
      ).howThePlanGoesOn(checkout, plan.title, 'yah run --plan --watch --detach'));

    const verb = changes ? ['Revised', 'Would revise'] : ['Adopted', 'Would adopt'];
    const unchanged = changes?.length === 0;
    const { readAs } = planFile;
    const phases = planFile.phases.map(({ text, ...phase }) => phase);
    report(
      options,
      { title: plan.title, file: plan.file, written: !dryRun, readAs, phases, parks, changes, touches, findings },
      () =>
        asLines([
          unchanged
            ? `The phases of "${plan.title}" are unchanged.`
            : `${verb[dryRun ? 1 : 0]} "${plan.title}" (${plan.file}).`,
          parks && `"${parks}" ${dryRun ? 'would be' : 'is'} parked until this plan is done.`,
          ...(changes ?? []).map(
            ({ change, label, title, details }) =>
              `${SIGNS[change]} ${label} ${title}${details.length > 0 ? `: ${details.join(', ')}` : ''}`,
          ),
          ...touches.map(describeOutcome),
          problem &&
            `! These pull requests cannot be held from here, so they can still merge until a run holds them. ${problem}`,
          ...shown,
          ...findings.map((finding) => `! ${describeDoubt(finding, finding)}`),
          !changes && !dryRun && leavesWork && !process.exitCode && HOW_IT_STARTS,
          goesOn,
        ]),
    );
  });

export const takeUp = reportingCommand(
  'take-up',
  'Track a plan that another machine or a teammate began, from its pull requests.',
  'yah plan take-up 12',
)
  .argument(
    '[pull-request]',
    "any one of the plan's; by default the checked-out branch's plan, or the only open one",
    pullNumber,
  )
  .action(async (number: number | undefined, options: CommonOptions) => {
    const { state, title, from } = await (await import('../../stack/take-up.ts')).takeUp(
      requireCheckout(options.cwd),
      number,
    );
    rememberStacks(requireCheckout(options.cwd), state);
    const { file, phases = [] } = planOf(state, title) ?? {};
    report(options, { title, file, from, phases }, () =>
      asLines([
        from === 'state'
          ? `"${title}" in ${state.name} is up to date with its pull requests.`
          : `Took up "${title}" (${file}).`,
        ...phases.map(
          ({ status, label, title, pr }) => `  ${BOXES[status]} ${label} ${title}${pr ? ` | PR #${pr}` : ''}`,
        ),
        from === 'records' &&
          `Its plan file is not in this checkout, so that one was written from the pull requests. It has no \`Check:\` commands, background or appetite. If you can get the real one: yah plan adopt <file> --replaces ${posixWord(title)}`,
        phases.some(({ status }) => status !== 'closed') &&
          'Once nobody else is building it, go on with `yah run --plan`.',
      ]),
    );
  });

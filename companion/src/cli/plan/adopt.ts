import { messageOf } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { adoptPlanFile, openPlanFile, reviewPlanFile } from '../../plan/review.ts';
import { readingAsText } from '../../plan/show.ts';
import { describeDoubt } from '../../plan/state.ts';
import { freshPulls } from '../../session/where/refresh.ts';
import { drawPlan } from '../../session/where/tree.ts';
import { describeOutcome, holdRevisedPulls, readRevision, recordRevision } from '../../stack/revision.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

type Options = CommonOptions & { dryRun?: boolean; replaces?: string };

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
    const preview = await reviewPlanFile(checkout, planFile, { replaces });
    const revision = await readRevision(checkout, preview);
    const adopted = !dryRun && !preview.findings.some(({ blocksRun }) => blocksRun) ? revision : undefined;
    if (adopted) await recordRevision(adopted);
    const { plan, parks, changes, findings } = dryRun ? preview : await adoptPlanFile(checkout, planFile, replaces);
    const unheld = adopted && (await holdRevisedPulls(adopted).then(() => undefined, messageOf));
    const touches = revision?.outcomes ?? [];
    const problem = touches.some(({ number }) => number) && (revision?.problem ?? unheld);
    const known = changes?.length ? await freshPulls(checkout) : undefined;
    const map = await drawPlan(checkout, plan, planFile, known?.pulls);
    if (findings.some(({ blocksRun }) => blocksRun)) process.exitCode = 1;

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
          touches.some(({ fate }) => fate !== 'landed') &&
            'A run that is going or waiting makes it so. Otherwise: yah run --plan',
          problem &&
            `! These pull requests cannot be held from here, so they can still merge until a run has been there. ${problem}`,
          ...(changes ? [] : readingAsText(planFile)),
          ...findings.map((finding) => `! ${describeDoubt(finding, finding)}`),
          ...map,
        ]),
    );
  });

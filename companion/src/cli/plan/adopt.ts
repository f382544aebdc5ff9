import { requireCheckout } from '../../base/git/checkout.ts';
import type { PhaseChange } from '../../plan/adopt.ts';
import { adoptPlanFile, openPlanFile, reviewPlanFile } from '../../plan/review.ts';
import { readingAsText } from '../../plan/show.ts';
import { describeDoubt } from '../../plan/state.ts';
import { freshPulls } from '../../session/where/refresh.ts';
import { drawPlan } from '../../session/where/tree.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

type Options = CommonOptions & { dryRun?: boolean; replaces?: string };

const SIGNS = { added: '+', removed: '-', changed: '~' };

export const adopt = reportingCommand(
  'adopt',
  'Track an approved plan file, from any planner, in STATE.md, or revise its plan there.',
  'yah plan adopt docs/plans/checkout.md',
)
  .argument('<file>', 'the plan file')
  .option('--dry-run', 'show what would change, and write nothing')
  .option('--replaces <plan>', 'the old file, or the title, of a plan that has moved to this file')
  .action(async (file: string, { dryRun, replaces, ...options }: Options) => {
    const checkout = requireCheckout(options.cwd);
    const planFile = openPlanFile(checkout, options.cwd, file);
    const preview = await reviewPlanFile(checkout, planFile, { replaces });
    // Asked first, while STATE.md still names the phases that the revision removes.
    const known = preview.changes?.length ? await freshPulls(checkout) : undefined;
    const { plan, parks, changes, findings } = dryRun ? preview : await adoptPlanFile(checkout, planFile, replaces);
    const touches = (changes ?? []).flatMap(({ pr, branch, label, change }: PhaseChange) => {
      const pull = known?.pulls.find(({ number, head }) => (pr ? number === pr : head === branch));
      const number = pull?.number ?? pr;
      return number && (pull?.state ?? 'open') === 'open' ? [{ number, label, change, confirmed: Boolean(pull) }] : [];
    });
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
          ...touches.map(
            ({ number, label, change, confirmed }) =>
              `Touches PR #${number}${confirmed ? '' : ', if it is still open'}: ${change === 'removed' ? `${label} has left the plan, so close it` : `${label} changed, so run yah restack`}.`,
          ),
          ...(changes ? [] : readingAsText(planFile)),
          ...findings.map((finding) => `! ${describeDoubt(finding, finding)}`),
          ...map,
        ]),
    );
  });

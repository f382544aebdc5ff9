import { requireCheckout } from '../../base/git/checkout.ts';
import type { PhaseChange } from '../../plan/adopt.ts';
import { adoptPlanFile, openPlanFile, reviewPlanFile } from '../../plan/review.ts';
import { describeDoubt } from '../../plan/state.ts';
import { freshPulls } from '../../session/where/refresh.ts';
import { drawPlan } from '../../session/where/tree.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

const SIGNS = { added: '+', removed: '-', changed: '~' };

export const adopt = reportingCommand(
  'adopt',
  'Track an approved plan file in STATE.md, or revise its plan there.',
  'yah plan adopt docs/plans/checkout.md',
)
  .argument('<file>', 'the plan file')
  .option('--dry-run', 'show what would change, and write nothing')
  .action(async (file: string, { dryRun, ...options }: CommonOptions & { dryRun?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const planFile = openPlanFile(checkout, options.cwd, file);
    const preview = await reviewPlanFile(checkout, planFile);
    // Asked first, while STATE.md still names the phases that the revision removes.
    const known = preview.changes?.length ? await freshPulls(checkout) : undefined;
    const { plan, parks, changes, findings } = dryRun ? preview : await adoptPlanFile(checkout, planFile);
    const touches = (changes ?? []).flatMap(({ pr, branch, label, change }: PhaseChange) => {
      const pull = known?.pulls.find(({ number, head }) => (pr ? number === pr : head === branch));
      const number = pull?.number ?? pr;
      return number && (pull?.state ?? 'open') === 'open' ? [{ number, label, change, confirmed: Boolean(pull) }] : [];
    });
    const map = await drawPlan(checkout, plan, planFile, known?.pulls);
    if (findings.some(({ blocksRun }) => blocksRun)) process.exitCode = 1;

    const verb = changes ? ['Revised', 'Would revise'] : ['Adopted', 'Would adopt'];
    const unchanged = changes?.length === 0;
    report(options, { title: plan.title, file: plan.file, written: !dryRun, parks, changes, touches, findings }, () =>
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
        ...findings.map((finding) => `! ${describeDoubt(finding, finding)}`),
        ...map,
      ]),
    );
  });

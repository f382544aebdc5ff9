import { requireCheckout } from '../../base/git/checkout.ts';
import { isStartedByAModel } from '../../base/processes.ts';
import { outcomeOf, submitCheckedOut } from '../../session/wrap/submit.ts';
import { refuseDuringRun, requireCommitted, requireWorkBranch } from '../../session/wrap/work-branch.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';

export default reportingCommand(
  'pr',
  "Push this branch, and open or update its phase's pull request.",
  'yah pr --ready',
)
  .option(
    '--ready',
    'first prove it, then close the phase and post the status yah/phase. Run by a person, this also accepts a proof that needs a look',
  )
  .action(async (options: CommonOptions & { ready?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    await refuseDuringRun(checkout, 'the pull request');
    await requireWorkBranch(checkout);
    const ready = options.ready === true;
    // The status is about a commit, so the checks must not see anything else.
    if (ready) await requireCommitted(checkout);
    const submitted = await submitCheckedOut(checkout, { ready, accepts: !isStartedByAModel(), onProgress: notify });
    const { lines, exitCode } = outcomeOf(submitted);
    report(options, submitted, () => asLines(lines));
    process.exitCode = exitCode;
  });

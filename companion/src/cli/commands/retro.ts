import { basename } from 'node:path';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { readSetbacks } from '../../run/records/setbacks.ts';
import { planKey, readSpend, type SpendEntry } from '../../run/records/spend.ts';
import { propose, retroLines, retroOf } from '../../run/reports/retro.ts';
import { type CommonOptions, reportingCommand, wholeNumber } from '../command.ts';
import { report } from '../output.ts';

export default reportingCommand(
  'retro',
  "Review this repository's past runs: where money and retries went, and what keeps coming back.",
  'yah retro --days 7',
)
  .option('--days <n>', 'how far back to look', wholeNumber(1), 30)
  .option('--dry-run', 'propose no note')
  .action(async (options: CommonOptions & { days: number; dryRun?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const retro = retroOf(spendingOf(checkout), readSetbacks(checkout), Date.now() - options.days * 86_400_000);
    const proposal = await propose(checkout, retro.recurring, options);
    const lines = [...retroLines(retro, options.days), ...(proposal.advice ? ['', proposal.advice] : [])];
    report(options, { ...retro, ...proposal }, () => lines.map(plainLine).join('\n'));
  });

/** The spending records hold every repository's runs, and name a plan by its whole path. */
function spendingOf(checkout: Checkout): SpendEntry[] {
  const prefix = planKey(checkout, { title: '' });
  const project = basename(checkout.mainRoot);
  return readSpend(project)
    .filter((entry) => entry.plan?.startsWith(prefix) ?? entry.project === project)
    .map((entry) => ({ ...entry, plan: entry.plan?.slice(prefix.length) }));
}

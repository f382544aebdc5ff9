import { InvalidArgumentError } from 'commander';
import { requireCheckout } from '../../git/checkout.ts';
import { readPolicy } from '../../repo/policy.ts';
import { renderReview } from '../../repo/review/render.ts';
import { DEFAULT_BOUNDS, type ReviewOptions, review } from '../../repo/review/review.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

function lines(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

export default reportingCommand(
  'review',
  'Show a bounded diff, what to ask of it, and how its checks stand.',
  'yah review --base main',
)
  .option('--base <ref>', 'compare with this branch or commit (default: the trunk)')
  .option('--max-lines <count>', 'lines of diff in all', lines, DEFAULT_BOUNDS.maxLines)
  .option('--max-file-lines <count>', 'lines of diff for one file', lines, DEFAULT_BOUNDS.maxFileLines)
  .action(async (options: CommonOptions & Omit<ReviewOptions, 'policy'>) => {
    const checkout = requireCheckout(options.cwd);
    report(options, await review(checkout, { ...options, policy: await readPolicy(checkout) }), renderReview);
  });

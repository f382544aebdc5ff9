import { requireCheckout } from '../../base/git/checkout.ts';
import { renderReview } from '../../proof/review/render.ts';
import { DEFAULT_BOUNDS, type ReviewOptions, review } from '../../proof/review/review.ts';
import { readPolicy } from '../../repo/policy.ts';
import { wholeNumber } from '../command.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

export default repoCommand(
  'review',
  'Show a diff of limited size, what a reviewer should check in it, and the results of its checks.',
  'yah review --base main',
)
  .option('--base <ref>', 'compare with this branch or commit (default: the trunk)')
  .option('--max-lines <count>', 'lines of diff in all', wholeNumber(1), DEFAULT_BOUNDS.maxLines)
  .option('--max-file-lines <count>', 'lines of diff for one file', wholeNumber(1), DEFAULT_BOUNDS.maxFileLines)
  .action(async (options: RepoOptions & Omit<ReviewOptions, 'policy'>) => {
    const checkout = requireCheckout(options.cwd);
    const policy = await readPolicy(checkout);
    const output = repoOutput('review', checkout, options, policy);
    const bounds = output.verbose ? { maxLines: Infinity, maxFileLines: Infinity } : {};
    output.report(await review(checkout, { ...options, ...bounds, policy }), (value) => renderReview(value));
  });

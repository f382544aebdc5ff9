import { Argument } from 'commander';
import { requireCheckout } from '../../base/git/checkout.ts';
import { Refusal } from '../../base/refusal.ts';
import { liveClaim } from '../../run/safety/claim.ts';
import { cleanWorktrees, surveyWorktrees, type Worktree } from '../../run/worktrees.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

export default reportingCommand(
  'worktrees',
  'List the linked worktrees, or remove those that runs are done with.',
  'yah worktrees clean',
)
  .addArgument(new Argument('[action]', 'what to do').choices(['list', 'clean']).default('list'))
  .argument('[branch]', 'only the worktree that holds this branch')
  .action(async (action: string, branch: string | undefined, options: CommonOptions) => {
    const checkout = requireCheckout(options.cwd);
    const cleans = action === 'clean';
    if (cleans && (await liveClaim(checkout)))
      throw new Refusal('A run is using them. Wait for it, or end it with `yah run --stop`.');
    const worktrees = await (cleans ? cleanWorktrees : surveyWorktrees)(checkout, branch);
    const describe = ({ path, branch, kept }: Worktree) =>
      `${path}  ${branch ?? 'detached'}  ${kept ? `kept: ${kept}` : cleans ? 'removed' : 'can be removed'}`;
    report(options, { worktrees }, () => asLines(worktrees.map(describe)) || 'There are no linked worktrees.');
  });

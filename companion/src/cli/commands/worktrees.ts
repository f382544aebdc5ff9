import { Argument } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { type ListedClone, listClones } from '../../workspace/cleaning.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

export default reportingCommand(
  'worktrees',
  'List the clones that runs build in, or remove them.',
  'yah worktrees clean',
)
  .addArgument(new Argument('[action]', 'what to do').choices(['list', 'clean']).default('list'))
  .argument('[branch]', 'only the clone that holds this branch')
  .option('--force', 'with clean: also remove a clone that holds the only copy of something')
  .action(async (action: string, branch: string | undefined, options: CommonOptions & { force?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const remove = action === 'clean';
    if (remove && (await (await import('../../run/claim.ts')).liveClaim(checkout)))
      throw new Refusal('A run is using the clones. Wait for it, or end it with `yah run --stop`.');
    const worktrees = await listClones(checkout, { branch, remove, force: remove && options.force });
    const describe = ({ path, branch, kind, kept }: ListedClone) =>
      `${path}  ${branch ?? kind}  ${kept ? `kept: ${kept}` : remove ? 'removed' : 'can be removed'}`;
    report(options, { worktrees }, () => asLines(worktrees.map(describe)) || 'No run has a clone here.');
  });

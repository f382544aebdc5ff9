import { requireCheckout } from '../../base/git/checkout.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { refreshPullCache } from '../../session/where/fetch-pulls.ts';
import { type BranchUpdate, sync } from '../../session/wrap/sync.ts';
import { openProject } from '../../stack/project.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

export default reportingCommand(
  'sync',
  'Update your local branches to what a run or GitHub has, and remove those that have merged. It pushes nothing. To carry a change up a stack, use `yah restack`.',
  'yah sync',
)
  .option('--dry-run', 'fetch and show what would change, and move no branch')
  .action(async (options: CommonOptions & { dryRun?: boolean }) => {
    refuseInSlice('syncing');
    const project = await openProject(requireCheckout(options.cwd));
    const changes = await sync(project, options);
    // So that the next session starts from what has merged.
    if (project.github) await refreshPullCache(project.checkout).catch(() => {});
    const is = options.dryRun ? 'would be' : 'is';
    const describe = ({ branch, action, commit, why }: BranchUpdate) =>
      ({
        updated: `${branch} ${is} brought up to ${commit?.slice(0, 7)}.`,
        switched: `${branch} ${is} checked out.`,
        removed: `${branch} has landed, and ${is} removed. It was at ${commit?.slice(0, 7)}.`,
        kept: `${branch} is left as it is. ${why}`,
      })[action];
    report(options, { changes }, () => asLines(changes.map(describe)) || 'This checkout is up to date.');
  });

import { requireCheckout } from '../../base/git/checkout.ts';
import { type Restacked, restack } from '../../session/wrap/restack.ts';
import { refuseDuringRun } from '../../session/wrap/work-branch.ts';
import { openProject } from '../../stack/project.ts';
import { type CommonOptions, pullNumber, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';

export default reportingCommand(
  'restack',
  'Merge each branch of a stack into those above it, and push them, with no force push. Use it after you change a lower phase. To update only your own copies, use `yah sync`.',
  'yah restack',
)
  .argument('[pr]', "a pull request of the stack (default: this branch's stack, else the plan's)", pullNumber)
  .option('--with-trunk', 'merge the trunk into the bottom branch even where nothing requires it')
  .option('--dry-run', 'show what is due now, and change nothing')
  .action(async (number: number | undefined, options: CommonOptions & { withTrunk?: boolean; dryRun?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    if (!options.dryRun) await refuseDuringRun(checkout, 'restacking', '');
    const branches = await restack(await openProject(checkout), { ...options, number, onProgress: notify });
    const [merge, push] = options.dryRun ? ['would merge in', 'would push'] : ['merged in', 'pushed'];
    const describe = ({ branch, merged, pushed, notes }: Restacked) => [
      `${branch}: ${[merged.length > 0 && `${merge} ${merged.join(' and ')}`, pushed && push].filter(Boolean).join(', ')}`,
      ...notes.map((note) => `  ${note}`),
    ];
    report(options, { branches }, () => asLines(branches.flatMap(describe)) || 'The stack is up to date.');
  });

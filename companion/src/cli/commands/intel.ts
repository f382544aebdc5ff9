import { requireCheckout } from '../../base/git/checkout.ts';
import { describeIndex, renderIndex } from '../../repo/context/intel.ts';
import { readSettings } from '../../repo/settings.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

export default repoCommand('intel', 'Bring the file index up to date, and show what it holds.', 'yah intel --rebuild')
  .option('--rebuild', 'throw the index away and read every file again')
  .action(async (options: RepoOptions & { rebuild?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const output = repoOutput('intel', checkout, options, await readSettings(checkout));
    output.report(
      await describeIndex(checkout, { isKept: output.switches.intelligence.isOn, rebuild: options.rebuild }),
      renderIndex,
    );
  });

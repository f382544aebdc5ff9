import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { findCheckout, requireCheckout } from '../../base/git/checkout.ts';
import { readParsed } from '../../session/where/parsed-cache.ts';
import { homeView, listProjects } from '../../session/where/projects.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

type Options = CommonOptions & { brief?: boolean; gh: boolean; refresh?: boolean };

export default reportingCommand(
  'where',
  'Show the branch, the plan, the next step and the pull requests, and warn where they disagree.',
  'yah where',
)
  .option('--brief', 'print only the summary that a session starts with')
  .option('--no-gh', 'use the cached PRs, and do not ask GitHub')
  .addOption(new Option('--refresh', 'only fetch the PRs into the cache').hideHelp())
  .action(async (options: Options) => {
    if (existsSync(options.cwd) && !findCheckout(options.cwd)) {
      return report(options, { projects: listProjects() }, ({ projects }) => homeView(projects));
    }
    const checkout = requireCheckout(options.cwd);
    if (options.refresh) {
      await (await import('../../session/where/fetch-pulls.ts')).refreshPullCache(checkout);
      // A request that hangs would keep this process alive.
      process.exit(0);
    }
    if (options.brief) {
      const { sessionBlock } = await import('../../session/where/brief.ts');
      const block = await sessionBlock(checkout, await readParsed(checkout), options.gh);
      return report(options, { block }, () => block);
    }
    const { fullAsJson, fullAsText } = await import('../../session/where/full.ts');
    const view = await (await import('../../session/where/read-full.ts')).readFullView(checkout, options.gh);
    report(options, fullAsJson(view), () => fullAsText(view, Date.now()));
  });

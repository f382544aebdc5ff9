import { requireCheckout } from '../../git/checkout.ts';
import { renderMap } from '../../repo/map/render.ts';
import { describeRepo } from '../../repo/map/report.ts';
import { readPolicy } from '../../repo/policy.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

export default reportingCommand('map', "Show the repository's packages, their graph, its checks and its CI.", 'yah map')
  .option('--verbose', 'list everything')
  .action(async (options: CommonOptions & { verbose?: boolean }) => {
    const checkout = requireCheckout(options.cwd);
    const map = await describeRepo(checkout, await readPolicy(checkout));
    report(options, map, () => renderMap(map, options.verbose ? Infinity : undefined));
  });

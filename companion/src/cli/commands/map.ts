import { requireCheckout } from '../../base/git/checkout.ts';
import { renderMap } from '../../repo/map/render.ts';
import { describeRepo } from '../../repo/map/report.ts';
import { readPolicy } from '../../repo/policy.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

export default repoCommand(
  'map',
  "Show the repository's packages, how they depend on each other, its checks and its CI. This is not the phase map, which `yah tree` draws.",
  'yah map',
).action(async (options: RepoOptions) => {
  const checkout = requireCheckout(options.cwd);
  const policy = await readPolicy(checkout);
  repoOutput('map', checkout, options, policy).report(await describeRepo(checkout, policy), renderMap);
});

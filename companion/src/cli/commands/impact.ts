import { Option } from 'commander';
import { requireCheckout } from '../../base/git/checkout.ts';
import { MODES } from '../../repo/impact/changes.ts';
import { type ImpactOptions, impact } from '../../repo/impact/impact.ts';
import { namedFiles } from '../../repo/impact/named-files.ts';
import { renderImpact } from '../../repo/impact/render.ts';
import { TIERS } from '../../repo/impact/tier.ts';
import { readPolicy } from '../../repo/policy.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

type Options = RepoOptions & Omit<ImpactOptions, 'policy'>;

export default repoCommand(
  'impact',
  'Show what changed, what depends on it, how risky it is and what to run.',
  'yah impact --paths src/cart.ts',
)
  .addOption(new Option('--base <ref>', 'compare with this branch or commit (default: the trunk)').conflicts('paths'))
  .addOption(
    new Option('--mode <mode>', 'all since the base, only what is uncommitted, or only what is staged')
      .choices(MODES)
      .conflicts('paths'),
  )
  .option('--paths <paths...>', 'ask what would follow if these files or folders changed')
  .addOption(new Option('--tier <tier>', 'plan for this tier at least').choices(TIERS))
  .action(async (options: Options) => {
    const checkout = requireCheckout(options.cwd);
    const paths = options.paths && (await namedFiles(checkout, options.cwd, options.paths));
    const policy = await readPolicy(checkout);
    repoOutput('impact', checkout, options, policy).report(
      await impact(checkout, { ...options, paths, policy }),
      renderImpact,
    );
  });

import { Option } from 'commander';
import { requireCheckout } from '../../base/git/checkout.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../proof/verify/check.ts';
import { renderVerification } from '../../proof/verify/render.ts';
import { type Verification, type VerifyOptions, verify } from '../../proof/verify/verify.ts';
import { impact } from '../../repo/impact/impact.ts';
import { renderImpact, renderNotRun } from '../../repo/impact/render.ts';
import { TIERS } from '../../repo/impact/tier.ts';
import { readPolicy } from '../../repo/policy.ts';
import { numberWhere } from '../command.ts';
import { notify, report } from '../output.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

type Options = RepoOptions &
  Pick<VerifyOptions, 'base' | 'tier' | 'all' | 'only' | 'bail'> & {
    timeout: number;
    reuse?: boolean;
    dryRun?: boolean;
    draft?: boolean;
    yes?: boolean;
  };

const EXIT_CODES: Record<Verification['kind'], number> = {
  passed: 0,
  'nothing-applies': 0,
  failed: 1,
  'cannot-run': 2,
  'no-checks': 3,
};
const DAY_SECONDS = 86_400;

const seconds = numberWhere(
  `a number of seconds, above 0 and at most ${DAY_SECONDS}`,
  (value) => value > 0 && value <= DAY_SECONDS,
);

export default repoCommand(
  'verify',
  'Run the checks that your change calls for, and show only what fails.',
  'yah verify --base main',
)
  .option('--base <ref>', 'compare with this branch or commit (default: the trunk)')
  .addOption(new Option('--tier <tier>', 'verify as deeply as this tier at least').choices(TIERS))
  .option('--all', 'run every check in full, as a proof does')
  .option('--only <checks...>', 'run only the checks of these kinds or names')
  .option('--bail', 'stop at the first check that does not pass')
  .option('--reuse', 'skip checks that have passed on this very tree')
  .option('--timeout <seconds>', 'time allowed for each check', seconds, DEFAULT_TIMEOUT_SECONDS)
  .option('--dry-run', 'show the plan and run nothing')
  .addOption(new Option('--draft', "try CI's commands on the trunk, and offer them for the policy").conflicts('dryRun'))
  .option('-y, --yes', 'with --draft, accept the draft without asking')
  .addHelpText(
    'after',
    '\nExit codes: 0 passed or nothing applies, 1 failed, 2 could not run, 3 the repository has no checks.',
  )
  .action(async (options: Options) => {
    const checkout = requireCheckout(options.cwd);
    if (options.draft) {
      const outcome = await (await import('../draft-commands.ts')).offerDraft(checkout, options);
      if (options.json) report(options, outcome, () => '');
      return;
    }
    const policy = await readPolicy(checkout);
    if (options.dryRun) {
      const plan = await impact(checkout, { ...options, policy });
      report(options, plan, () => [renderImpact(plan, Infinity), ...renderNotRun(plan.notRun)].join('\n'));
      return;
    }
    const output = repoOutput('verify', checkout, options, policy);
    const verification = await verify(checkout, {
      ...options,
      policy,
      verbose: output.verbose,
      rerun: !options.reuse,
      timeoutSeconds: options.timeout,
      onProgress: notify,
    });
    const ran = 'checks' in verification ? verification.checks.filter(({ reused }) => !reused) : [];
    output.report(verification, () => renderVerification(verification), {
      'checks run': ran.length,
      'checks ms': Math.round(ran.reduce((total, { seconds }) => total + seconds * 1000, 0)),
      'checks failed': ran.filter(({ status }) => status === 'failed').length,
    });
    process.exitCode = EXIT_CODES[verification.kind];
  });

import { requireCheckout } from '../../base/git/checkout.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { type CommonOptions, exitingWith, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';
import { interruption } from '../screen.ts';

type Options = CommonOptions & { post: boolean };

const EXIT_CODES = { pass: 0, block: 1, 'did-not-run': 2 };

export default reportingCommand(
  'judge',
  'Have a read-only model review a pull request against its phase, and post the verdict as the status yah/judge.',
  'yah judge 12',
)
  .argument('[target]', "a pull request's number, or a phase (default: this branch)")
  .option('--no-post', 'only print the verdict')
  .addHelpText('after', '\nExits 0 on a pass, 1 on a block, and 2 when the judge did not run.')
  .action(async (target: string | undefined, options: Options) => {
    const judged = await judgeTarget(target, options).catch(exitingWith(EXIT_CODES['did-not-run']));
    const { describeVerdict, verdictAsText } = await import('../../proof/judge/verdict.ts');
    const { dollars } = await import('../../run/records/spend.ts');
    const { verdict, commit, usd, posted } = judged;
    const headline = `${describeVerdict(verdict)} at ${commit.slice(0, 7)}, ${dollars(usd)}${posted ? ', posted as yah/judge' : ''}`;
    report(options, judged, () =>
      asLines([headline, ...(verdict.kind === 'did-not-run' ? [] : verdictAsText(verdict).split('\n'))]),
    );
    process.exitCode = EXIT_CODES[verdict.kind];
  });

async function judgeTarget(target: string | undefined, { cwd, post }: Options) {
  refuseInSlice('judging');
  const signal = interruption();
  // Loaded here, so that `--help` does not wait for them.
  const { openProject } = await import('../../stack/project.ts');
  const { judgeByHand } = await import('../../proof/judge/by-hand.ts');
  const project = await openProject(requireCheckout(cwd), signal);
  return judgeByHand(project, { target, post, signal, onProgress: notify });
}

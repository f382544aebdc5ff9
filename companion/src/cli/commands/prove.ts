import { Option } from 'commander';
import { requireCheckout } from '../../base/git/checkout.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { carryOutJob } from '../../proof/background.ts';
import { proveByHand } from '../../proof/by-hand.ts';
import type { Proof } from '../../proof/claim.ts';
import { renderProof } from '../../proof/render.ts';
import { openProject } from '../../stack/project.ts';
import { type CommonOptions, exitingWith, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';
import { interruption } from '../screen.ts';

const EXIT_CODES: Record<Proof['outcome'], number> = {
  proven: 0,
  failed: 1,
  'needs-look': 2,
  'cannot-run': 2,
  unverified: 3,
};

export default reportingCommand(
  'prove',
  "Show whether a phase's last commit finishes it. It closes and pushes nothing.",
  'yah prove P2',
)
  .argument('[phase]', 'a phase of the plan (default: this branch)')
  .addOption(new Option('--job <folder>').hideHelp())
  .addHelpText(
    'after',
    '\nExit codes: 0 proven, 1 failed, 2 needs a look or could not run, 3 the repository has no checks.',
  )
  .action(async (phase: string | undefined, options: CommonOptions & { job?: string }) => {
    if (options.job) return carryOutJob(requireCheckout(options.cwd), options.job, interruption());
    const proof = await proveTarget(phase, options).catch(exitingWith(EXIT_CODES['cannot-run']));
    report(options, proof, () => asLines(renderProof(proof).split('\n')));
    process.exitCode = EXIT_CODES[proof.outcome];
  });

async function proveTarget(phase: string | undefined, { cwd }: CommonOptions): Promise<Proof> {
  refuseInSlice('the proof');
  const signal = interruption();
  const checkout = requireCheckout(cwd);
  const proof = await proveByHand(await openProject(checkout, signal), phase, { signal, onProgress: notify });
  const { mask } = await readSecrets(checkout);
  return {
    ...proof,
    objections: proof.objections.map((each) => ({ ...each, evidence: each.evidence && mask(each.evidence) })),
  };
}

import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { choosePhase } from '../../plan/locate.ts';
import { readState } from '../../plan/store.ts';
import { leaveSteering } from '../../run/steering.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { textFrom } from '../input.ts';
import { report } from '../output.ts';

const MOST_CHARACTERS = 4_000;

export default reportingCommand(
  'steer',
  "Send a note to a run's next slice (its next model session), without stopping the run.",
  "yah steer 'Use the existing Money class'",
)
  .argument('[text...]', 'read from stdin when left out')
  .option('--phase <label>', "keep it for that phase's next slice")
  .action(async (words: string[], options: CommonOptions & { phase?: string }) => {
    refuseInSlice('steering');
    const checkout = requireCheckout(options.cwd);
    const [text, state] = [(await textFrom(words)).trim(), await readState(checkout)];
    if (!text)
      throw new Refusal(
        "There is nothing to pass on. Give the text on stdin, or as in: yah steer 'Use the Money class'",
      );
    if (text.length > MOST_CHARACTERS)
      throw new Refusal(
        `That is over ${MOST_CHARACTERS} characters. Put it in the plan file, and run \`yah plan adopt\` on that file.`,
      );
    const phase = options.phase === undefined ? undefined : choosePhase(state, options.phase).stacked;
    leaveSteering(checkout, { text, plan: state.plan?.title, branch: phase?.branch });
    const told = `The next slice${phase ? ` of ${phase.label}` : ''} will get it.`;
    report(options, { text, phase: phase?.label }, () => told);
  });

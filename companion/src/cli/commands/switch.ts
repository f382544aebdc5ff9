import { requireCheckout } from '../../base/git/checkout.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { switchToPhase } from '../../session/wrap/switch.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

export default reportingCommand('switch', "Check out a phase's branch, to work on it by hand.", 'yah switch P2')
  .argument('[phase]', 'its label; by default the current phase')
  .action(async (label: string | undefined, options: CommonOptions) => {
    const switched = await switchToPhase(requireCheckout(options.cwd), label);
    report(options, switched, ({ phase, title, branch, base, doneWhen, next, kind, decisions }) =>
      [
        asLines([
          `${phase} ${title}: on ${branch}, which builds on ${base}.`,
          doneWhen ? `DONE WHEN ${doneWhen}` : 'It has no done-when. Settle one first: yah guide done-when',
          next && `NEXT ${next}`,
        ]),
        decisions && asLines(['Decisions, already made:', ...decisions.split(/\r?\n/)]),
        kind && readGuide(kind),
      ]
        .filter(Boolean)
        .join('\n\n'),
    );
  });

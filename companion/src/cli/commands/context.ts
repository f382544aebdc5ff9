import { requireCheckout } from '../../git/checkout.ts';
import { contextFor } from '../../repo/context/context.ts';
import { renderContext } from '../../repo/context/render.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

export default reportingCommand(
  'context',
  'Name the files and lines that a task needs.',
  'yah context "add refresh token rotation"',
)
  .argument('<task...>', 'what is to be done')
  .action(async (words: string[], options: CommonOptions) => {
    report(options, await contextFor(requireCheckout(options.cwd), { task: words.join(' ') }), renderContext);
  });

import { InvalidArgumentError, Option } from 'commander';
import { requireCheckout } from '../../base/git/checkout.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { counted } from '../../base/text/wording.ts';
import { DIMENSIONS, type Dimension, dimensionNamed, topLevel } from '../../proof/audit/report.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { textFrom } from '../input.ts';
import { asLines, report } from '../output.ts';

type Options = CommonOptions & { dimension?: Dimension[]; full?: boolean; record?: boolean };

function oneMore(name: string, earlier: Dimension[] = []): Dimension[] {
  const dimension = dimensionNamed(name);
  if (!dimension) throw new InvalidArgumentError(`Give one of ${DIMENSIONS.join(', ')}.`);
  return [...new Set([...earlier, dimension])];
}

export default reportingCommand(
  'audit',
  "Print an audit's checklist, or record its findings as follow-ups.",
  'yah audit --dimension testing',
)
  .option('--dimension <name>', `${DIMENSIONS.join(', ')}; repeat it for more (default: reachability)`, oneMore)
  .option('--full', 'all five dimensions')
  .addOption(
    new Option('--record', 'read levels and findings from stdin, and check each file and line').conflicts([
      'dimension',
      'full',
    ]),
  )
  .action(async (options: Options) => {
    if (options.record) return record(options);
    const dimensions = options.full ? DIMENSIONS : (options.dimension ?? ['reachability']);
    const checklist = ['audit', ...dimensions.map((dimension) => `audit-${dimension}`)].map(readGuide).join('\n\n');
    report(options, { dimensions, checklist }, () => checklist);
  });

async function record(options: Options): Promise<void> {
  const checkout = requireCheckout(options.cwd);
  const { recordAudit } = await import('../../proof/audit/record.ts');
  report(options, await recordAudit(checkout, options.cwd, await textFrom([])), ({ grades, added }) =>
    asLines([
      ...grades.flatMap(({ dimension, level, findings }) => [
        `${dimension} ${level} of ${topLevel(dimension)}`,
        ...findings.map(({ path, line, text }) => `  ${path}:${line} ${text}`),
      ]),
      `${counted(added, 'new follow-up')}.`,
    ]),
  );
}

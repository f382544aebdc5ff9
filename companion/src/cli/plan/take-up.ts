import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { posixWord } from '../../base/text/shell.ts';
import { BOXES, planOf } from '../../plan/state.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, report } from '../output.ts';

export const takeUp = reportingCommand(
  'take-up',
  'Track a plan that another machine or a teammate began, from its pull requests.',
  'yah plan take-up 12',
)
  .argument('[pull-request]', "any one of the plan's; by default the checked-out branch's plan, or the only open one")
  .action(async (given: string | undefined, options: CommonOptions) => {
    const number = Number(given?.match(/^#?(\d{1,9})$/)?.[1]) || undefined;
    if (given && !number) throw new Refusal(`"${given}" is not the number of a pull request.`);
    const { state, title, from } = await (await import('../../stack/take-up.ts')).takeUp(
      requireCheckout(options.cwd),
      number,
    );
    const { file, phases = [] } = planOf(state, title) ?? {};
    report(options, { title, file, from, phases }, () =>
      asLines([
        from === 'state'
          ? `"${title}" in ${state.name} is up to date with its pull requests.`
          : `Took up "${title}" (${file}).`,
        ...phases.map(
          ({ status, label, title, pr }) => `  ${BOXES[status]} ${label} ${title}${pr ? ` | PR #${pr}` : ''}`,
        ),
        from === 'records' &&
          `Its plan file is not in this checkout, so that one was written from the pull requests. It has no \`Check:\` commands, background or appetite. If you can get the real one: yah plan adopt <file> --replaces ${posixWord(title)}`,
        phases.some(({ status }) => status !== 'closed') &&
          'Once nobody else is building it, go on with `yah run --plan`.',
      ]),
    );
  });

// `yah plan take-up`: starts to track a plan from its pull requests.

import { requireCheckout } from '../../base/git/checkout.ts';
import { posixWord } from '../../base/text/shell.ts';
import { BOXES, planOf } from '../../plan/state.ts';
import { rememberStacks } from '../../stack/hand-edits.ts';
import { takeUp } from '../../stack/take-up.ts';
import type { CommonOptions } from '../command.ts';
import { asLines, report } from '../output.ts';

export async function takeUpAndReport(number: number | undefined, options: CommonOptions): Promise<void> {
  const checkout = requireCheckout(options.cwd);
  const { state, title, from } = await takeUp(checkout, number);
  rememberStacks(checkout, state);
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
}

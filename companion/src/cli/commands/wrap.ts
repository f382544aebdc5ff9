import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { parseWrapNote, wrap } from '../../session/wrap/wrap.ts';
import { type CommonOptions, repeated, reportingCommand } from '../command.ts';
import { readStdin } from '../input.ts';
import { asLines, notify, report } from '../output.ts';

interface Options extends CommonOptions {
  message?: string;
  next?: string;
  tick?: string[];
  done?: boolean;
  stdin?: boolean;
}

export default reportingCommand(
  'wrap',
  'End a session: commit the work, and write down the next step for whoever carries on.',
  'yah wrap --message "Add the card form" --next "Wire up Apple Pay"',
)
  .option('-m, --message <text>', 'the commit message')
  .option('--next <text>', 'the first step of the next session')
  .option('--tick <task>', 'a sub-task that is finished; repeat it for more', repeated)
  .option('--stdin', 'read these from stdin: "Next:", "Tick:" and "Follow-up:" lines, and the message in the others')
  .option('--done', 'also prove it, close the phase, push and open its pull request')
  .action(async (options: Options) => {
    const checkout = requireCheckout(options.cwd);
    const note = parseWrapNote(options.stdin ? await readStdin() : '');
    const message = options.message?.trim() || note.message;
    const next = options.next?.trim() || note.next;
    if (!message) throw new Refusal('Say what you did with --message <text>.');
    if (!next && !options.done)
      throw new Refusal('Say what comes next with --next <text>. The next session starts from it.');
    const ticks = [...(options.tick ?? []), ...note.ticks];
    const request = { ...note, message, next, ticks, done: options.done === true };
    const wrapped = await wrap(checkout, request, notify);
    const { commit, leftOut, submitted, advice } = wrapped;
    // Only a wrap with --done loads all that a pull request needs.
    const ofPull = submitted && (await import('../../session/wrap/submit.ts')).outcomeOf(submitted);
    report(options, wrapped, () =>
      asLines([
        commit ? `Committed ${commit.slice(0, 7)}.` : 'There was nothing to commit.',
        leftOut.length > 0 && `Left uncommitted: ${leftOut.join(', ')}`,
        ...(ofPull?.lines ?? []),
        wrapped.next && `NEXT ${wrapped.next}`,
        advice,
      ]),
    );
    process.exitCode = ofPull?.exitCode;
  });

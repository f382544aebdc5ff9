import { select } from '@clack/prompts';
import { Option } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { type BranchContents, describeContents, discard, readContents } from '../../session/wrap/finish.ts';
import { refuseDuringRun, requireCommitted, requireWorkBranch } from '../../session/wrap/work-branch.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, notify, printLines, report } from '../output.ts';
import { answer, canAsk, confirmed } from '../prompts.ts';

const CHOICES = {
  pr: 'prove it, close its phase and open its pull request',
  keep: 'leave it as it is',
  discard: 'delete the local branch and its uncommitted work, and print how to undo that',
};
type Choice = keyof typeof CHOICES;
type Options = CommonOptions & Partial<Record<Choice | 'yes', boolean>>;
const NAMES = Object.keys(CHOICES) as Choice[];

const finish = reportingCommand(
  'finish',
  'Show what this branch holds, then submit it, keep it or discard it.',
  'yah finish --discard',
);
for (const name of NAMES) {
  finish.addOption(new Option(`--${name}`, CHOICES[name]).conflicts(NAMES.filter((other) => other !== name)));
}

export default finish.option('-y, --yes', 'with --discard: do not ask').action(async (options: Options) => {
  const checkout = requireCheckout(options.cwd);
  await refuseDuringRun(checkout, 'finishing a branch');
  const contents = await readContents(checkout, await requireWorkBranch(checkout));
  const given = NAMES.find((name) => options[name]);
  if (!options.json && given !== 'pr') printLines(describeContents(contents));
  const choice = given ?? (canAsk(options) ? await choose() : undefined);
  if (choice === 'pr') return openPull(checkout, contents, options);
  if (choice === 'discard') return discardIfSure(checkout, contents, options);
  const offer = NAMES.map((name) => `yah finish --${name.padEnd(8)} ${CHOICES[name]}`);
  report(options, { ...contents, choice }, () => asLines(choice ? [`Kept ${contents.branch}.`] : offer));
});

async function choose(): Promise<Choice> {
  const options = NAMES.map((value) => ({ value, hint: CHOICES[value] }));
  return answer<Choice>(await select({ message: 'What becomes of it?', options, initialValue: 'keep' as Choice }));
}

async function openPull(checkout: Checkout, { branch }: BranchContents, options: Options): Promise<void> {
  await requireCommitted(checkout);
  const { outcomeOf, submitCheckedOut } = await import('../../session/wrap/submit.ts');
  const submitted = await submitCheckedOut(checkout, { ready: true, onProgress: notify });
  const { lines, exitCode } = outcomeOf(submitted);
  report(options, { branch, choice: 'pr', ...submitted }, () => asLines(lines));
  process.exitCode = exitCode;
}

async function discardIfSure(checkout: Checkout, contents: BranchContents, options: Options): Promise<void> {
  const { branch, base, phase } = contents;
  const message = `Discard ${branch}?`;
  const isSure = options.yes || (canAsk(options) && (await confirmed(message, false)));
  if (!isSure) {
    report(options, contents, () => '');
    throw new Refusal(`Nothing was discarded. To discard ${branch}, run \`yah finish --discard --yes\`.`);
  }
  const discarded = await discard(checkout, contents);
  report(options, { ...contents, choice: 'discard', ...discarded }, () =>
    asLines([
      `Discarded ${branch}. You are on ${base}.`,
      discarded.reopened && `${phase?.label} is open again, so a run would build it. Revise the plan to drop it.`,
      `To bring it back: ${discarded.undo}`,
    ]),
  );
}

import { plainLine } from '../../../../action/src/map/escape.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { refuseInSlice } from '../../base/processes.ts';
import type { RunOptions } from '../../run/options.ts';
import { instructionsFor } from '../../session/auto/instructions.ts';
import { ifItIsARevision, withGuideOnce } from '../../session/auto/revising.ts';
import { chooseStep, isUnderWay, pauses, wishOf } from '../../session/auto/step.ts';
import { readWhereNow } from '../../session/where/read-full.ts';
import type { Where } from '../../session/where/where.ts';
import { doneWhenOf } from '../../session/wrap/done-when.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { textFrom } from '../input.ts';
import { report } from '../output.ts';

type Options = CommonOptions & { handOver?: boolean; issueRead?: boolean; gh: boolean };

export default reportingCommand(
  'auto',
  'Name the step that a session should take next, with instructions for the model. /yah:auto runs this; for yourself, use `yah where`.',
  'yah auto here',
)
  .argument('[words...]', '"here" to work hands-on, a task, or an issue as #123 or its URL (default: stdin)')
  .option('--hand-over', 'start a detached run of the plan, unless something has to happen first')
  .option('--issue-read', 'use an issue from someone without write access, now that the user has read it')
  .option('--no-gh', 'use the cached PRs, and do not ask GitHub')
  .action(async (words: string[], options: Options) => {
    refuseInSlice('choosing the next step');
    const checkout = requireCheckout(options.cwd);
    const typed = options.handOver ? '' : (await textFrom(words)).trim();
    const wish = options.handOver ? 'hand-over' : wishOf(typed);
    const where = await readWhereNow(checkout, options.gh && (wish === 'none' || wish === 'here'));
    // Uncommitted work decides the step only for someone who has not said what they want.
    const uncommitted =
      wish === 'none' ? await (await import('../../session/wrap/work-branch.ts')).uncommittedWork(checkout) : [];
    const step = chooseStep({ ...where, ...(await withSettled(checkout, where)), uncommitted, wish, typed });
    let instructions = instructionsFor(step, where.state);
    if (options.handOver && step.name === 'run') instructions = await startRun(checkout, where.run?.options);
    if (step.name === 'task') instructions = await takeUp(checkout, typed, instructions, options.issueRead);
    if (wish === 'task' && step.name !== 'revise' && isUnderWay(where)) instructions += `\n\n${ifItIsARevision()}`;
    instructions = withGuideOnce(instructions, process.env.CLAUDE_CODE_SESSION_ID);
    const told = { step: step.name, reason: step.reason, instructions };
    report(options, told, () => `${plainLine(`STEP ${step.name}: ${step.reason}`)}\n${instructions}`);
  });

/** Loaded on demand, since no other step needs GitHub's issues or the repository's map. */
async function takeUp(checkout: Checkout, task: string, instructions: string, userHasRead?: boolean): Promise<string> {
  const [{ briefingFor }, { askUserToRead, describeIssue, issueAsTask, issueNamedBy, readIssueNamed }] =
    await Promise.all([import('../../session/auto/briefing.ts'), import('../../session/auto/issue.ts')]);
  const named = issueNamedBy(task);
  if (!named) return `${instructions}\n\n${await briefingFor(checkout, task)}`;
  const issue = await readIssueNamed(checkout, named);
  if (!issue.fromWriter && !userHasRead) return askUserToRead(issue);
  return `${describeIssue(issue)}\n\n${await briefingFor(checkout, issueAsTask(issue))}`;
}

/** The phases, with any done-when that `yah plan done-when` gave where the plan file has none. */
async function withSettled(
  checkout: Checkout,
  { state, stack, phase }: Where,
): Promise<Pick<Where, 'stack' | 'phase'>> {
  const settled = await Promise.all(
    stack.map(async (each) => ({ ...each, doneWhen: await doneWhenOf(checkout, state.plan?.title, each) })),
  );
  return { stack: settled, phase: settled.find(({ line }) => line === phase?.line) };
}

/** If the last run paused for the user between steps, so does this one. */
async function startRun(checkout: Checkout, last?: RunOptions): Promise<string> {
  const { detach } = await import('../../run/background.ts');
  const mode = last && pauses(last) ? ['--mode', last.mode] : [];
  const args = [process.argv[1] ?? '', 'run', '--plan', '--watch', '--detach', '--cwd', checkout.root, ...mode];
  const { exit, text } = await detach(checkout, args);
  process.exitCode = exit;
  return text;
}

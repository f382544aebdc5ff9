import { mapAsText } from '../../../../action/src/map/text.ts';
import { Refusal } from '../../base/errors.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { describeDoubt, findPhase, type Plan } from '../../plan/state.ts';
import { readWhereNow } from '../../session/where/read-full.ts';
import { mapOf, mapWithFiles } from '../../session/where/tree.ts';
import { type ShownPhase, viewStack } from '../../session/where/where.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, notify, report } from '../output.ts';

type Options = CommonOptions & { gh: boolean; file?: string; write?: boolean };

export default reportingCommand('tree', "Draw the phase map: the stack, and one phase's files.", 'yah tree P2')
  .argument('[what]', '"plan" for the stack alone, or a phase such as P2; by default the current phase')
  .option('--no-gh', 'use the cached PRs, and do not ask GitHub')
  .option('--file <plan>', 'draw this plan file, adopted or not')
  .option('--write', 'with --file: also put the map under "## Map" in that file')
  .action(async (what: string | undefined, options: Options) => {
    const checkout = requireCheckout(options.cwd);
    const label = what?.toLowerCase() === 'plan' ? undefined : what;
    if (options.file) return drawFile(checkout, options.file, label, options);
    if (options.write) throw new Refusal('--write needs the plan file to write to. Add --file <plan>.');

    const where = await readWhereNow(checkout, options.gh);
    const { state, stack } = where;
    const doubts = state.doubts.map((doubt) => `! ${describeDoubt(state, doubt)}`);
    if (!state.plan) {
      if (state.kind === 'unreadable') process.exitCode = 1;
      const verdict =
        state.kind === 'unreadable' ? 'is unreadable.' : 'has no plan. Draw a plan file with --file <plan>.';
      return report(options, { state: state.kind, nodes: [] }, () => asLines([`${state.name} ${verdict}`, ...doubts]));
    }
    const map =
      what && !label
        ? { ...mapOf(stack, where.phase, state.plan.title), planned: undefined }
        : await mapWithFiles(checkout, where, label ? pick(state.plan, stack, label) : where.phase);
    report(options, map, () => `${mapAsText(map)}\n${asLines(doubts)}`.trimEnd());
  });

async function drawFile(checkout: Checkout, file: string, label: string | undefined, options: Options): Promise<void> {
  // These load the Markdown parser, which the adopted plan's map does without.
  const [{ planOfFile }, { openPlanFile }, { readState }, { wholeMap, writeMap }] = await Promise.all([
    import('../../plan/adopt.ts'),
    import('../../plan/review.ts'),
    import('../../plan/store.ts'),
    import('../../session/where/plan-map.ts'),
  ]);
  const planFile = openPlanFile(checkout, options.cwd, file);
  const plan = planOfFile(planFile);
  const stack = viewStack(plan, (await findTrunk(checkout))?.name, planFile.phases);
  const map = mapOf(stack, label ? pick(plan, stack, label) : undefined, plan.title);
  const whole = wholeMap(stack, plan.title);
  for (const doubt of planFile.doubts) notify(asLines([`! ${describeDoubt({ name: planFile.path }, doubt)}`]));
  if (options.write) writeMap(checkout, planFile, whole);
  // The file's own map knows nothing of progress, so it would call the open pull requests of a plan under way "planned".
  const isUnderWay = options.write && (await readState(checkout)).plans.some(({ file }) => file === planFile.path);
  const drawn = isUnderWay ? `The map in ${planFile.path} is up to date. \`yah tree\` shows the progress.` : whole;
  report(options, map, () => (label ? mapAsText(map) : drawn));
}

function pick(plan: Plan, stack: ShownPhase[], label: string): ShownPhase {
  const line = findPhase(plan, label)?.line;
  const phase = stack.find((each) => each.line === line);
  if (!phase)
    throw new Refusal(`"${plan.title}" has no phase ${label}. It has ${stack.map((each) => each.label).join(', ')}.`);
  return phase;
}

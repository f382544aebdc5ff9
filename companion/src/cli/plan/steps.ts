// The `yah plan` subcommands that make one edit.

import { Argument, type Command } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { choosePhase } from '../../plan/locate.ts';
import { planAsJson } from '../../plan/show.ts';
import { type Edits, findPhase, nextFor, questionIn, type State } from '../../plan/state.ts';
import { editState, headStamp, readState } from '../../plan/store.ts';
import { type CommonOptions, pullNumber, reportingCommand } from '../command.ts';
import { textFrom } from '../input.ts';
import { asLines, report } from '../output.ts';

type PhaseOptions = CommonOptions & { phase?: string };
const ON_STDIN = 'read from stdin when left out';

const edit = (cwd: string, edits: Edits) => editState(requireCheckout(cwd), edits);

/** With `--json`, each edit answers as `yah plan show` would after it. */
const reportEdit = (json: boolean | undefined, state: State, ...lines: string[]) =>
  report({ json }, planAsJson(state), () => asLines(lines));

/** A slice's "done" is a claim. The driver checks it, and only the driver changes which phase runs. */
export function notInRun(step: Command): Command {
  return step.hook('preAction', () => {
    if (!process.env.YAH_RUN) return;
    throw new Refusal(
      `Inside a run, only yah itself may ${step.name()}. When the phase is done, end with YAH-RESULT: phase-done.`,
    );
  });
}

function describeCurrent(state: State): string {
  const { plan, current } = state;
  if (!current) return state.kind === 'done' ? `Plan done: ${plan?.title}.` : '';
  const next = nextFor(state, current);
  return `Current: ${current.label} ${current.title} (${plan?.title}).${next ? ` NEXT: ${next.text}` : ''}`;
}

const statusStep = (name: string, summary: string, to: 'closed' | 'open') =>
  reportingCommand(name, summary, `yah plan ${name} P2`)
    .argument('<phase>', 'its label')
    .option('--plan <title>', 'a plan other than the one that yah follows')
    .action(async (phase: string, { cwd, plan, json }: CommonOptions & { plan?: string }) => {
      const state = await edit(cwd, { set: 'status', phase, plan, to });
      reportEdit(json, state, `${phase.toUpperCase()} is ${to}.`, describeCurrent(state));
    });

/** A command that takes free text, as words or on stdin. */
const textCommand = (name: string, summary: string, example: string) =>
  reportingCommand(name, summary, `yah plan ${name} ${example}`).argument('[text...]', ON_STDIN);

const claim = reportingCommand(
  'claim',
  'Mark a phase in progress. A parked one gets its NEXT back.',
  'yah plan claim P3',
)
  .argument('[phase]', 'its label; by default the next open one')
  .action(async (label: string | undefined, { cwd, json }: CommonOptions) => {
    const state = await edit(cwd, (now) => [
      { set: 'status', phase: choosePhase(now, label).phase.label, to: 'doing' },
    ]);
    const current = label ? findPhase(state.plan, label) : state.current;
    reportEdit(json, state, describeCurrent({ ...state, current }));
  });

const set = reportingCommand('set', "Set one of a phase's fields.", 'yah plan set P2 pr 12')
  .argument('<phase>', 'its label')
  .addArgument(new Argument('<field>', 'the field to set').choices(['branch', 'base', 'pr', 'kind']))
  .argument('<value>', 'its new value')
  .action(
    async (phase: string, field: 'branch' | 'base' | 'pr' | 'kind', value: string, { cwd, json }: CommonOptions) => {
      const state = await edit(
        cwd,
        field === 'pr' ? { set: field, phase, to: pullNumber(value) } : { set: field, phase, to: value },
      );
      reportEdit(json, state, `${phase.toUpperCase()} has ${field} ${value}.`);
    },
  );

const park = reportingCommand(
  'park',
  'Set the phase in progress aside, and keep its NEXT for later.',
  'yah plan park',
).action(async ({ cwd, json }: CommonOptions) => {
  const state = await edit(cwd, { set: 'parked' });
  const parked = `Parked "${state.plan?.title}". yah plan claim takes it up again.`;
  reportEdit(json, state, state.kind === 'open' ? parked : 'No plan is under way.');
});

const next = textCommand(
  'next',
  'Write NEXT, the step that the next session starts with.',
  "'Wire the form, then run the tests.'",
)
  .option('--phase <label>', 'the phase it is for; by default the current one')
  .action(async (words: string[], { cwd, phase, json }: PhaseOptions) => {
    const checkout = requireCheckout(cwd);
    const [at, to, before] = await Promise.all([headStamp(checkout), textFrom(words), readState(checkout)]);
    const asking = phase ? findPhase(before.plan, phase) : before.current;
    const question = questionIn(nextFor(before, asking)?.text);
    const state = await edit(cwd, { set: 'next', to, phase, at });
    if (!question || !before.plan || !asking || questionIn(to) || process.env.YAH_RUN)
      return reportEdit(json, state, 'NEXT is written.');
    const { noteExchange } = await import('../../stack/answers.ts');
    noteExchange(checkout, { plan: before.plan.title, phase: asking.label, question, answer: to.trim() });
    const { howThePlanGoesOn } = await import('../../run/claim.ts');
    const goesOn = await howThePlanGoesOn(checkout, before.plan.title, 'yah run --continue');
    const told = `${asking.label} has your answer. Later phases and the pull requests get it too. ${goesOn}`;
    reportEdit(json, state, told);
  });

const aim = textCommand(
  'aim',
  'Write the AIM: who the project is for, and what for. "none" declines.',
  "'Help shoppers pay in one step'",
).action(async (words: string[], { cwd, json }: CommonOptions) => {
  const state = await edit(cwd, { set: 'aim', to: await textFrom(words) });
  reportEdit(json, state, `AIM: ${state.aim}`);
});

const tick = reportingCommand('tick', 'Tick a sub-task or follow-up.', "yah plan tick 'Apple Pay'")
  .argument('[task...]', `its title, a part of it, or its place such as STATE.md:5; ${ON_STDIN}`)
  .option('--phase <label>', "look only among this phase's sub-tasks")
  .action(async (words: string[], { cwd, phase, json }: PhaseOptions) => {
    const state = await edit(cwd, { set: 'ticked', task: (await textFrom(words)).trim(), phase });
    reportEdit(json, state, 'Ticked.');
  });

const followUp = textCommand('follow-up', 'Add a follow-up, unless it is there already.', "--you 'Approve the copy'")
  .option('--you', 'it waits on you')
  .action(async (words: string[], { cwd, you, json }: CommonOptions & { you?: boolean }) => {
    const state = await edit(cwd, { set: 'follow-up', text: await textFrom(words), waitsOnYou: you });
    reportEdit(json, state, `It is under Follow-ups in ${state.name}.`);
  });

const doneWhen = textCommand(
  'done-when',
  'Say what must be true for a phase to be done, if its plan does not.',
  "'A declined card shows its reason'",
)
  .option('--phase <label>', 'the phase it is for; by default the current one')
  .action(async (words: string[], { cwd, phase, json }: PhaseOptions) => {
    const { settleDoneWhen } = await import('../../session/wrap/settle.ts');
    const checkout = requireCheckout(cwd);
    const label = await settleDoneWhen(checkout, await textFrom(words), phase);
    reportEdit(json, await readState(checkout), `${label} has its done-when.`);
  });

export const steps = [
  ...[
    claim,
    statusStep('close', 'Mark a phase done.', 'closed'),
    statusStep('reopen', 'Mark a phase open.', 'open'),
    set,
    park,
    aim,
  ].map(notInRun),
  next,
  doneWhen,
  tick,
  followUp,
];

// What /yah:auto is told to do for each step. Only the chosen one reaches the model.
import { plainLine } from '../../../../action/src/map/escape.ts';
import { readGuide, readSkill } from '../../base/plugin-files.ts';
import { placeOf, type State } from '../../plan/state.ts';
import { type AutoStep, candidates, type StepName } from './step.ts';

const MOST_CANDIDATES = 40;

const NEW_TASK = 'Once there is a task, give it to `yah auto` on stdin.';

const INSTRUCTIONS: Record<StepName, string> = {
  watch:
    'A run is building the plan in a clone of its own. Report it, and offer to end it with `yah run --stop`. ' +
    'Other work can be done here meanwhile, on a branch of its own. A new plan can wait as a `yah plan follow-up`.',
  repair:
    'Show the user the problem, and mend the plan as it says. Ask where its meaning is in doubt. ' +
    'When `yah plan check` passes, go on with what they asked for.',
  revise:
    'Follow the guide below. If their words turn out to be a task of its own, follow `yah guide planning` instead.',
  task:
    'A tiny task is a few lines in one or two files, with no design choice: say so, and give it to /yah:start. ' +
    'So is any task that the user wants done here. If you are in plan mode, first leave it with a plan of one line ' +
    'that starts "Hands-on:". Plan all other tasks by the guide below.',
  answer:
    'Ask the user this question, with the choices that you see. Give their answer as a full sentence ' +
    'to `yah plan next` on stdin. Then run `yah auto --hand-over`, or /yah:start if they want it hands-on. ' +
    'If the answer also changes the plan, go on by the guide below instead of either.',
  yours:
    'Tell the user what it takes. Once they say that it is done, run `yah plan close <phase>`, then `yah auto --hand-over`.',
  stopped:
    'Say why the run stopped, and ask which they want: go on (`yah run --continue --detach`), ' +
    '/yah:deep on the cause, or hands-on work with /yah:start. A cap or an appetite is theirs to raise.',
  settle: 'Follow the guide below. Then run `yah auto --hand-over`, or /yah:start if they want it hands-on.',
  start: 'Take it up by the steps below.',
  wrap: 'Look at what changed, and run /yah:wrap. Ask first about any change that does not belong to the phase.',
  run: 'Run `yah auto --hand-over`, and pass on what it says.',
  'fix-pull':
    'Run `yah run <number> --detach`, which fixes checks, reviews and conflicts. ' +
    'If the user wants it hands-on, fix it on its branch, and after /yah:wrap run `yah pr --ready` and `yah restack`.',
  merge: `Show \`yah where\`, and say what the pull request waits for. Never merge it. Then ask if there is a new task. ${NEW_TASK}`,
  continue:
    'Take it up by the steps below. If it is done already, clear it (`yah plan next none`, or `yah plan tick` for a task) ' +
    'and run `yah auto` again.',
  aim: 'Follow the guide below, then run `yah auto` again.',
  pick: `Follow the guide below. ${NEW_TASK}`,
  ask: `Ask what to build or fix. ${NEW_TASK}`,
  rest: 'No run was started.',
};

const GUIDES: Partial<Record<StepName, string>> = {
  aim: 'aim',
  pick: 'pick',
  revise: 'revising',
  answer: 'revising',
  settle: 'done-when',
};

export function instructionsFor({ name }: AutoStep, state: State): string {
  const guide = GUIDES[name];
  const parts = [
    INSTRUCTIONS[name],
    guide && readGuide(guide),
    (name === 'start' || name === 'continue') && readSkill('start'),
    name === 'pick' && listCandidates(state),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function listCandidates(state: State): string {
  const all = candidates(state);
  const rows = all.slice(0, MOST_CANDIDATES).map(({ line, title }) => `${placeOf(state, line)} ${title}`);
  const more = all.length > rows.length ? [`${all.length - rows.length} more are in ${state.name}.`] : [];
  return [`AIM: ${state.aim}`, ...rows, ...more].map(plainLine).join('\n');
}

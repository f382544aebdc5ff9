// The one thing that a session should do next. Pure, so /yah:auto spends no thought on choosing.

import { EXIT } from '../../base/errors.ts';
import { someOf } from '../../base/text/wording.ts';
import { isDoneWhen } from '../../plan/check.ts';
import { describeDoubt, questionIn } from '../../plan/state.ts';
import type { RunOptions } from '../../run/options.ts';
import { describeRun, type RunStatus } from '../../run/status.ts';
import { pullText } from '../where/lines.ts';
import { type CachedPull, waitsForARun } from '../where/pull-cache.ts';
import type { Where } from '../where/where.ts';
import { ABOUT_THE_PLAN } from './revising.ts';

export interface SessionFacts extends Pick<Where, 'state' | 'stack' | 'phase' | 'next' | 'run' | 'branch' | 'github'> {
  /** Changed paths, the plan's files aside. */
  uncommitted: string[];
  /** What the user asked for: nothing, to work in this session, a task, or a run after a wrap or an approval. */
  wish: 'none' | 'here' | 'task' | 'hand-over';
  /** The task in their words. */
  typed?: string;
}

export type StepName =
  | 'watch'
  | 'repair'
  | 'revise'
  | 'task'
  | 'answer'
  | 'yours'
  | 'stopped'
  | 'settle'
  | 'start'
  | 'wrap'
  | 'run'
  | 'fix-pull'
  | 'merge'
  | 'continue'
  | 'aim'
  | 'pick'
  | 'ask'
  | 'rest';

export interface AutoStep {
  name: StepName;
  reason: string;
}

export function wishOf(words: string): SessionFacts['wish'] {
  if (words === '') return 'none';
  return /^here\W*$/i.test(words) ? 'here' : 'task';
}

export function chooseStep(situation: SessionFacts): AutoStep {
  const { state, run, wish, next, phase } = situation;
  if (wish === 'task' && isChangeOfMind(situation))
    return { name: 'revise', reason: 'the user wants the plan changed' };
  if (run?.state === 'running') return { name: 'watch', reason: describeRun(run) };
  const doubts = state.doubts.filter(({ blocksRun }) => blocksRun).map((doubt) => describeDoubt(state, doubt));
  if (doubts.length > 0) return { name: 'repair', reason: someOf(doubts) };
  if (wish === 'task') return { name: 'task', reason: 'the user gave a task' };
  const question = questionIn(next?.text);
  if (question !== undefined) return { name: 'answer', reason: question };
  if (phase) return withOpenPhase(situation, phase);
  if (situation.stack.some(({ pull }) => waitsForARun(pull))) return { name: 'run', reason: 'the plan was revised' };
  return wish === 'hand-over' ? { name: 'rest', reason: 'no phase is open' } : withNoPhase(situation);
}

/** Whether a plan has work left to build or to land. */
export const isUnderWay = ({ stack }: Pick<SessionFacts, 'stack'>) =>
  stack.some(({ status, pr, pull }) => status !== 'closed' || (pull ? pull.state === 'open' : pr !== undefined));

/** Whether the task clearly asks to change the plan. For any other task, the model is reminded that it might. */
function isChangeOfMind({ stack, typed = '' }: SessionFacts): boolean {
  const words = typed.toUpperCase().split(/[^A-Z\d]+/);
  const namesPhase = stack.some(({ label }) => words.includes(label.toUpperCase()));
  return isUnderWay({ stack }) && (namesPhase || ABOUT_THE_PLAN.test(typed));
}

function withOpenPhase(
  { stack, run, wish, next, branch, uncommitted }: SessionFacts,
  phase: NonNullable<Where['phase']>,
): AutoStep {
  const named = `${phase.label} ${phase.title}`;
  if (phase.waitsOnYou) return { name: 'yours', reason: `${named} waits on the user` };
  if (wish === 'none' && run && needsALook(run)) return { name: 'stopped', reason: describeRun(run) };

  // A run goes through every phase with nobody to ask, so every phase needs its done-when first.
  const vague = (wish === 'here' ? [phase] : stack).filter(
    ({ status, waitsOnYou, doneWhen }) => status !== 'closed' && !waitsOnYou && !isDoneWhen(doneWhen),
  );
  if (vague.length > 0)
    return { name: 'settle', reason: `no done-when for ${vague.map(({ label }) => label).join(', ')}` };
  if (wish === 'here') return { name: 'start', reason: `${named} is open, and the user wants it hands-on` };
  // A run builds on commits alone, so work that was begun here on the phase is wrapped first.
  if (wish === 'none' && branch === phase.branch && uncommitted.length > 0)
    return { name: 'wrap', reason: `uncommitted changes: ${someOf(uncommitted)}` };
  if (wish === 'none' && next?.laterCommits) return { name: 'wrap', reason: 'NEXT is older than the last commit' };
  return { name: 'run', reason: `${named} is open` };
}

function withNoPhase({ state, stack, branch, github, next, run, wish }: SessionFacts): AutoStep {
  const pulls = [...stack.map(({ pull }) => pull), github?.pulls.find(({ head }) => head === branch)].filter(
    (pull): pull is CachedPull => pull?.state === 'open',
  );
  if (pulls.length > 0 && wish === 'none' && run && hasFailed(run))
    return { name: 'stopped', reason: describeRun(run) };
  const troubled = pulls.find(
    (pull) =>
      pull.checks === 'fail' ||
      pull.review === 'changes-requested' ||
      pull.conflicts ||
      pull.holds?.includes('judge blocked'),
  );
  if (troubled) return { name: 'fix-pull', reason: pullText(troubled) };
  const waiting = pulls.find(({ draft }) => !draft);
  if (waiting) return { name: 'merge', reason: pullText(waiting) };

  // A finished plan's last NEXT is about work that is over.
  const hasNext = state.kind === 'no-plan' && next && !/^(none|nothing)\W*$/i.test(next.text);
  const unfinished = hasNext ? next.text : state.doing[0]?.title;
  if (unfinished) return { name: 'continue', reason: unfinished };
  if (state.aim === undefined) return { name: 'aim', reason: 'there is nothing to continue, and no AIM' };
  if (candidates(state).length > 0) return { name: 'pick', reason: 'there is nothing to continue' };
  return { name: 'ask', reason: 'there is no plan, NEXT or follow-up' };
}

export const candidates = ({ followUps }: SessionFacts['state']) =>
  followUps.filter(({ status, waitsOnYou }) => status === 'open' && !waitsOnYou);

export const pauses = (options?: RunOptions) => options?.mode === 'supervised' || options?.mode === 'semi-auto';

const hasFailed = ({ exit }: RunStatus) => exit !== EXIT.done && exit !== EXIT.merged;

/** It failed, or it stopped where the user wanted to look. */
const needsALook = (run: RunStatus) => hasFailed(run) || pauses(run.options) || run.options?.until !== undefined;

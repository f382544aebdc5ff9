// The end of a session in one call: tick, commit, write NEXT and stamp it, and with `done`, finish the phase.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { commitOf } from '../../base/git/git.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { type Edit, isInFile, type State } from '../../plan/state.ts';
import { editState, planPaths, readState } from '../../plan/store.ts';
import { liveClaim } from '../../run/claim.ts';
import { type Committed, commitAll } from '../../stack/commit.ts';
import { finishedPlans } from '../where/finished.ts';
import { freshPulls, VIEW_PATIENCE_MS } from '../where/refresh.ts';
import type { Submitted } from './submit.ts';
import { isTracked, refuseDuringRun, requireWorkBranch, uncommittedWork, workBranch } from './work-branch.ts';

export interface WrapRequest {
  message: string;
  next?: string;
  ticks: string[];
  followUps: string[];
  done: boolean;
}

export interface Wrapped {
  /** Absent when there was nothing to commit. */
  commit?: string;
  leftOut: string[];
  next?: string;
  submitted?: Submitted;
  advice: string;
}

const SAYS_NOTHING = /^\W*((none|nothing|n\/a)\b.*|done\W*|<.*>)?$/i;

type WrapProgress = (line: string) => void;

/** The form for stdin: `Next:`, `Tick:` and `Follow-up:` lines, and the commit message in the others. */
export function parseWrapNote(text: string): Omit<WrapRequest, 'done'> {
  const lines = text.split(/\r?\n/);
  const valuesOf = (pattern: RegExp) => lines.flatMap((line) => line.match(pattern)?.[1]?.trim() ?? []);
  const isSomething = (value: string) => !/^(none\.?)?$/i.test(value);
  const message = lines.filter((line) => !/^\s*(next|tick|follow-up):/i.test(line)).join('\n');
  return {
    message: message.trim(),
    next: valuesOf(/^\s*next:(.+)/i).join(' ') || undefined,
    ticks: valuesOf(/^\s*tick:(.+)/i).filter(isSomething),
    followUps: valuesOf(/^\s*follow-up:(.+)/i).filter(isSomething),
  };
}

export async function wrap(checkout: Checkout, asked: WrapRequest, onProgress: WrapProgress): Promise<Wrapped> {
  const { mask } = await readSecrets(checkout);
  const request = {
    ...asked,
    message: mask(asked.message),
    next: asked.next && mask(asked.next),
    followUps: asked.followUps.map(mask),
  };
  return process.env.YAH_RUN ? wrapSlice(checkout, request) : wrapByHand(checkout, request, onProgress);
}

/** After a finished phase, NEXT goes to the following one, which must not start from "nothing is left". */
export const nextToKeep = ({ done, next }: WrapRequest) => (done && SAYS_NOTHING.test(next ?? '') ? undefined : next);

/** A slice commits, and leaves a message. The checks, closing the phase and pushing are the driver's. */
async function wrapSlice(checkout: Checkout, request: WrapRequest): Promise<Wrapped> {
  const { YAH_BRANCH } = process.env;
  if (YAH_BRANCH && currentBranch(checkout) !== YAH_BRANCH)
    throw new Refusal(`This slice works on ${YAH_BRANCH}. Run \`git switch ${YAH_BRANCH}\`, and wrap again.`);
  const committed = await commit(checkout, request.message, await planPaths(checkout));
  const next = nextToKeep(request);
  await writeNext(checkout, next, {});
  await editState(checkout, taskEdits(request));
  const advice = request.done
    ? 'yah proves it once you have finished. End your reply with the line: YAH-RESULT: phase-done'
    : 'End your reply with its YAH-RESULT line: progress, unless you have a question or are blocked.';
  return { ...committed, next, advice };
}

async function wrapByHand(checkout: Checkout, asked: WrapRequest, onProgress: WrapProgress): Promise<Wrapped> {
  if (asked.done) await refuseDuringRun(checkout, 'finishing a phase');
  // While a run is going, the plan's NEXT belongs to it, so this session's is not written.
  const request = (await liveClaim(checkout)) ? { ...asked, next: undefined } : asked;
  const branch = request.done ? await requireWorkBranch(checkout) : await workBranch(checkout);
  const state = await tidy(checkout, request);
  // A tracked plan is stamped by the commit that holds it. An untracked one names the commit.
  const isFileTracked = await isTracked(checkout, state.file);
  const tracked = isFileTracked && isInFile(state);
  const stampNext = async () =>
    writeNext(checkout, request.next, { at: tracked ? undefined : await commitOf(checkout.root, 'HEAD') });
  if (tracked && !request.done) await stampNext();

  let committed: Pick<Wrapped, 'commit' | 'leftOut'> = { leftOut: [] };
  const hasWork = async () => (await uncommittedWork(checkout)).length > 0;
  // The plan alone is never committed on top of a finished phase, whose last commit has its statuses.
  const isFinished = state.plans.some(({ phases }) =>
    phases.some((phase) => phase.branch === branch && phase.status === 'closed'),
  );
  try {
    if (branch && (!isFinished || (await hasWork())))
      committed = await commit(checkout, request.message, isFileTracked ? [] : [state.file]);
    else if (!branch && (await hasWork())) await requireWorkBranch(checkout);
  } finally {
    // NEXT is written even if the commit failed, so that the person does not lose their place.
    if (!tracked && !request.done) await stampNext();
  }
  if (!branch || !request.done) return { ...committed, next: request.next, advice: 'Safe to /clear.' };

  // NEXT is written before the proof too, in case that is interrupted. Not in a tracked plan, which would be left uncommitted.
  if (!tracked) await stampNext();
  const { submitCheckedOut } = await import('./submit.ts');
  const submitted = await submitCheckedOut(checkout, { ready: true, onClosed: stampNext, onProgress });
  await stampNext();
  return { ...committed, next: request.next, submitted, advice: 'Safe to /clear.' };
}

const taskEdits = ({ ticks, followUps }: WrapRequest): Edit[] => [
  ...ticks.map((task): Edit => ({ set: 'ticked', task })),
  ...followUps.map((text): Edit => ({ set: 'follow-up', text })),
];

async function tidy(checkout: Checkout, request: WrapRequest): Promise<State> {
  const state = await readState(checkout);
  const hasFinished = state.plans.some(({ phases }) => phases.every(({ status }) => status === 'closed'));
  const plans = hasFinished ? await finishedPlans(checkout, state, await freshPulls(checkout, VIEW_PATIENCE_MS)) : [];
  const edits = taskEdits(request);
  if (plans.length > 0 || state.followUps.length > 0) edits.push({ set: 'tidy', plans });
  return edits.length > 0 ? editState(checkout, edits) : state;
}

async function writeNext(checkout: Checkout, to: string | undefined, where: { at?: string }) {
  if (to) await editState(checkout, { set: 'next', to, ...where });
}

async function commit(checkout: Checkout, message: string, neverCommit: string[]) {
  const result: Committed = await commitAll(checkout, message, neverCommit);
  if (result.kind === 'refused')
    throw new Refusal(`Nothing was committed on ${currentBranch(checkout)}. ${result.why}`);
  const leftOut = result.leftOut.filter((path) => !neverCommit.includes(path));
  return { commit: result.kind === 'committed' ? await commitOf(checkout.root, 'HEAD') : undefined, leftOut };
}

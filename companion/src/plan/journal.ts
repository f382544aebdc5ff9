// A run's edits, made again on a working copy that a person has changed. Unlike a line merge, this cannot conflict.
import { Refusal } from '../base/refusal.ts';
import type { Journal } from './home.ts';
import { applyEdit } from './markdown/edit.ts';
import { parseState, type Reader } from './markdown/read.ts';
import { type Edit, findPhase, isWhollyUnreadable, type State } from './state.ts';

/** Where both changed the same thing, the person's change stands. */
export function catchUp(journal: Journal, working: string | undefined, reader: Reader): Journal {
  if (working === undefined || working === journal.base) return journal;
  const [was, now] = [parseState(journal.base, reader), parseState(working, reader)];
  // Readers hear that it is unreadable, and the edits wait until it is not.
  if (isWhollyUnreadable(now)) return { ...journal, text: working };

  const result: Journal = { base: working, edits: [], text: working, displaced: journal.displaced };
  for (const original of journal.edits) {
    const edit = followRename(original, was, now);
    const text = subjectOf(original, was) === subjectOf(edit, now) ? tryEdit(result.text, edit, reader) : undefined;
    if (text === undefined) result.displaced = journal.text;
    else Object.assign(result, { text, edits: [...result.edits, edit] });
  }
  return result;
}

/** An edit that will mean the same later, whatever plan is followed and whatever day it is by then. */
export function pinned(edit: Edit, state: State, today: string): Edit {
  const dated = edit.set === 'next' || edit.set === 'plan' ? { date: today, ...edit } : edit;
  return 'phase' in dated ? { ...dated, plan: dated.plan ?? state.plan?.title } : dated;
}

function tryEdit(text: string, edit: Edit, reader: Reader): string | undefined {
  try {
    return applyEdit(text, edit, reader);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function followRename(edit: Edit, was: State, now: State): Edit {
  if (!('plan' in edit) || now.plans.some(({ title }) => title === edit.plan)) return edit;
  const old = was.plans.find(({ title }) => title === edit.plan);
  const renamed = old && now.plans.find(({ file, line }) => (old.file ? file === old.file : line === old.line));
  return renamed ? { ...edit, plan: renamed.title } : edit;
}

/** The value that an edit replaces. */
function subjectOf(edit: Edit, state: State): unknown {
  const plan = 'plan' in edit ? state.plans.find(({ title }) => title === edit.plan) : undefined;
  const phase = 'phase' in edit && edit.phase ? findPhase(plan, edit.phase) : undefined;
  switch (edit.set) {
    case 'status':
    case 'pr':
    case 'base':
    case 'branch':
    case 'kind':
      return phase?.[edit.set];
    case 'next':
      return (phase?.next ?? state.next)?.text;
    case 'aim':
      return state.aim;
    default:
      return undefined;
  }
}

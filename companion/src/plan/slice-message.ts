// What a slice has to say about the plan. It edits nothing: the driver reads this as data, for that slice's phase alone.
import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { findTask, requiredLine } from './locate.ts';
import { readSliceState, slicePath } from './slice-state.ts';
import { type Edits, editsFor, type State } from './state.ts';

const messageSchema = z.object({
  next: z.string().optional().catch(undefined),
  /** The titles of sub-tasks. */
  ticks: z.array(z.string()).catch([]),
  followUps: z.array(z.object({ text: z.string(), waitsOnYou: z.boolean().optional() })).catch([]),
  doneWhen: z.string().optional().catch(undefined),
});

export type SliceMessage = z.infer<typeof messageSchema>;

const messagePath = (clone: Checkout) => slicePath(clone, 'message.json');

export const hasMessage = (clone: Checkout) => existsSync(messagePath(clone));

export const messageFrom = (data: unknown): SliceMessage =>
  messageSchema.safeParse(data).data ?? { ticks: [], followUps: [] };

export const readMessage = (clone: Checkout) => messageFrom(readJsonIfSound(messagePath(clone)));

export function addToMessage(clone: Checkout, more: Partial<SliceMessage>): void {
  writeCache(messagePath(clone), { ...readMessage(clone), ...more });
}

export function clearMessage(clone: Checkout): void {
  rmSync(messagePath(clone), { force: true });
}

export function leaveEdits(clone: Checkout, edits: Edits): State {
  const state = readSliceState(clone);
  if (!state) throw new Refusal('Inside a run, only a slice in its own folder can leave a message about the plan.');
  const message = readMessage(clone);
  for (const edit of editsFor(edits, state)) {
    if (edit.set === 'next') message.next = requiredLine(edit.to, 'NEXT');
    else if (edit.set === 'follow-up')
      message.followUps.push({ ...edit, text: requiredLine(edit.text, 'A follow-up') });
    else if (edit.set === 'ticked') {
      const own = { set: 'ticked', task: edit.task, phase: state.current?.label } as const;
      message.ticks.push(findTask(state, state.current?.subtasks ?? [], own).title);
    } else throw new Refusal('A slice can write NEXT, tick its own sub-tasks and add follow-ups, and nothing else.');
  }
  addToMessage(clone, message);
  return state;
}

// A phase always starts with a done-when: the plan's, else one that was settled for it, else one made of its title.

import { isDoneWhen } from '../../plan/check.ts';
import type { Phase } from '../../plan/state.ts';

/** The first of these that says anything. */
export const firstStated = (...texts: (string | undefined)[]) => texts.find(isDoneWhen);

export function impliedDoneWhen({ title, subtasks }: Pick<Phase, 'title' | 'subtasks'>): string {
  const parts = subtasks.length > 0 ? `, with each of: ${subtasks.map((task) => task.title).join('; ')}` : '';
  return `"${title}" is delivered in full${parts}.`;
}

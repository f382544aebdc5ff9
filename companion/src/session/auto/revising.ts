// Telling from a person's words that they may want the plan changed, so that the guide to that costs no model turn.
import { writeCache } from '../../base/files/cache.ts';
import { asRecord } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { sessionFile } from '../nudges/session.ts';

export const ABOUT_THE_PLAN =
  /\bchange(d my| of) (mind|plans?)\b|\b(the|this|my|our) plan\b|\b(an?|the|new|another|last|first) phase\b|\bphases? \d/i;

export const ifItIsARevision = () =>
  `A plan is under way. If the user means to change that plan, or to steer its run, follow this guide instead. It is all that /yah:phases would tell you.\n\n${readGuide('revising')}`;

/** A prompt, a skill and `yah auto` can each bring the guide. This leaves it out of a text if the session has had it. */
export function withGuideOnce(text: string, sessionId: unknown): string {
  const file = sessionFile('guard', { session_id: sessionId });
  const guide = readGuide('revising');
  if (!file || !text.includes(guide)) return text;
  // The prompt hook's nudge has the same flag.
  const given = asRecord(readJsonIfSound(file));
  if (given?.revising)
    return text.replace(guide, 'You have had the guide to revising a plan. `yah guide revising` prints it again.');
  writeCache(file, { ...given, revising: true });
  return text;
}

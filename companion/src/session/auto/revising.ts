// Telling from a person's words that they may want the plan changed, so that the guide to that costs no model turn.
import { readGuide } from '../../base/plugin-files.ts';

export const ABOUT_THE_PLAN =
  /\bchange(d my| of) (mind|plans?)\b|\b(the|this|my|our) plan\b|\b(an?|the|new|another|last|first) phase\b|\bphases? \d/i;

export const ifItIsARevision = () =>
  `A plan is under way. If the user means to change that plan, or to steer its run, follow this guide instead. It is all that /yah:phases would tell you.\n\n${readGuide('revising')}`;

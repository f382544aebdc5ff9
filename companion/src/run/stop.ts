import { Refusal } from '../refusal.ts';

export const EXIT = {
  done: 0,
  broke: 1,
  needsYou: 2,
  stalled: 3,
  capped: 4,
  refused: 5,
  pullEnded: 6,
  week: 7,
  merged: 8,
  appetite: 9,
  interrupted: 130,
} as const;

export interface Stop {
  exit: number;
  reason: string;
}

/** Ends the whole run. Any other refusal holds up only the phase that met it. */
export class RunStop extends Refusal {
  constructor({ exit, reason }: Stop) {
    super(reason, exit);
  }
}

export const refused = (reason: string) => new RunStop({ exit: EXIT.refused, reason });
export const needsYou = (reason: string) => new Refusal(reason, EXIT.needsYou);

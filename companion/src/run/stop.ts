import { EXIT } from '../base/exit-codes.ts';
import { Refusal } from '../base/refusal.ts';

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

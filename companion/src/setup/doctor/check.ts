import type { Checkout } from '../../base/git/checkout.ts';

/** A `problem` will stall a stack or break yah; a `warning` may. `unchecked` is never shown as healthy. */
export interface Finding {
  /** The name to list it under, when that is not the name of the check which found it. */
  check?: string;
  level: 'ok' | 'warning' | 'problem' | 'unchecked';
  message: string;
  fix?: string;
}

export interface Check {
  name: string;
  /** `checkout` is undefined outside a repository. A check with nothing to say there returns no findings. */
  run(checkout: Checkout | undefined): Promise<Finding[]>;
}

export const ok = (message: string): Finding => ({ level: 'ok', message });
export const warning = (message: string, fix: string): Finding => ({ level: 'warning', message, fix });
export const problem = (message: string, fix: string): Finding => ({ level: 'problem', message, fix });
export const unchecked = (message: string, fix?: string): Finding => ({ level: 'unchecked', message, fix });

/** Those of `suspected` that were found, or else one finding that all is well. */
export function orElse(suspected: (Finding | false | undefined)[], allWell: string): Finding[] {
  const found = suspected.flatMap((finding) => finding || []);
  return found.length > 0 ? found : [ok(allWell)];
}

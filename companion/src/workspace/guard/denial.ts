/** The words that open each kind of denial. */
export const DENIAL_NAMES = { push: 'yah push guard', checkout: 'yah checkout guard' } as const;

export type DenialKind = keyof typeof DENIAL_NAMES;

export const CHECKOUT_ADVICE =
  "is in the person's own checkout, which a session may read but not change. Work in the folder that you started in";

export class Denial extends Error {
  constructor(
    reason: string,
    readonly kind: DenialKind = 'push',
  ) {
    super(reason);
  }
}

export function deny(reason: string): never {
  throw new Denial(reason);
}

interface RefusedCall {
  /** The stream's `tool_result_meta[].refused_by`. Absent when the tool ran, whatever it printed. */
  refusedBy?: string;
  /** The tool result. */
  reason: string;
}

/** What the guard's hook stopped a tool call for. Undefined for a permission rule, or for the user's own hooks. */
export function guardRefusal({ refusedBy, reason }: RefusedCall): DenialKind | undefined {
  if (refusedBy !== 'hook') return undefined;
  if (reason.includes(`${DENIAL_NAMES.checkout}:`)) return 'checkout';
  // A guard that crashed or timed out is named by its file.
  return reason.includes(`${DENIAL_NAMES.push}:`) || reason.includes('push-guard.cjs') ? 'push' : undefined;
}

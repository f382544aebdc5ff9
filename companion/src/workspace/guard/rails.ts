// The guard, in the form that the driver still asks for.
import type { Checkout } from '../../base/git/checkout.ts';
import { describeGuard, guardSession } from './guard.ts';

export type Rails = ReturnType<typeof prepareRails>;

export function prepareRails(clone: Checkout, request: { protectedBranches: string[]; [more: string]: unknown }) {
  return { ...guardSession(clone, { protectedBranches: request.protectedBranches }), disallowedTools: ['PowerShell'] };
}

export function describeRails(protectedBranches: string[]) {
  return { ...describeGuard(process.cwd(), { protectedBranches }), disallowedTools: ['PowerShell'] };
}

import { checksGate } from './checks-gate.ts';
import { authorGate, draftGate, holdGate, originGate, phaseGate, policyGate, reviewsGate } from './consent.ts';
import type { Gate, GateAnswer, GateObjection } from './gate.ts';
import { judgeGate } from './judge.ts';
import { branchObjection, completenessGate, mergeabilityGate, methodGate } from './mergeability.ts';
import { pathsGate } from './paths.ts';
import { requestsGate } from './requests-gate.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { stackGate } from './stack-gate.ts';

/** The first that objects is given as the reason for a hold. */
const GATES: Record<string, (pull: InspectedPull, snapshot: Snapshot) => GateAnswer> = {
  policy: policyGate,
  origin: originGate,
  hold: holdGate,
  draft: draftGate,
  stack: stackGate,
  phase: phaseGate,
  author: authorGate,
  reviews: reviewsGate,
  requests: requestsGate,
  checks: checksGate,
  judge: judgeGate,
  paths: (pull, { rules }) => pathsGate(pull, rules.isHeldPath),
  method: methodGate,
  reading: completenessGate,
};

/** Every gate's answer for an open pull request. It may merge only if none objects. */
export function gatesOf(pull: InspectedPull, snapshot: Snapshot): Gate[] {
  const gates = Object.entries(GATES).map(([name, gate]): Gate => ({ name, ...gate(pull, snapshot) }));
  // GitHub forgets mergeability whenever the base moves. Showing it on a held pull request would cost a write for each
  // move.
  const mergeable = branchObjection(pull) ?? (objectionsIn(gates).length === 0 && mergeabilityGate(pull, snapshot));
  return mergeable ? [...gates, { name: 'mergeable', ...mergeable }] : gates;
}

export function objectionsIn(gates: Gate[]): (Gate & GateObjection)[] {
  return gates.filter((gate) => gate.kind !== 'pass');
}

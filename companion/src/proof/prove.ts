import { coveredBy } from '../../../action/src/map/file-tree.ts';
import type { ProofFacts } from '../../../action/src/map/proof.ts';
import { readConfig } from '../base/config/config.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { planPaths } from '../plan/store.ts';
import { assessRisk } from '../repo/impact/tier.ts';
import { readPolicyAt } from '../repo/policy.ts';
import { decidedSince } from '../stack/history.ts';
import { onlyReverts, readChangedFiles } from './changes.ts';
import type { Claim, Proof, ProofObjection } from './claim.ts';
import { readDecisions, whyUndecided } from './kinds/decision.ts';
import { DIFF_RULES } from './kinds/rules.ts';
import { settleWarnings } from './once.ts';
import { missingWork, scopeOf } from './planned-work.ts';
import { type ProofOptions, runQuestions } from './questions.ts';
import { forgetOldCommits, picturesOf, proofSlot } from './store.ts';

/** `checkout` is the person's. It must have the commit, and is only read: whatever runs, runs in a proof clone. */
export async function prove(checkout: Checkout, claim: Claim, options: ProofOptions = {}): Promise<Proof> {
  const { root } = checkout;
  const { head, mergeBase, kind } = claim;
  const { brain_dir: brainDir } = readConfig();
  const trunk = await gitLine(root, ['rev-parse', (await findTrunk(checkout))?.ref ?? mergeBase]);
  const policy = await readPolicyAt(checkout, trunk);
  const pathsAt = (commit: string) => gitRecords(root, ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]);
  const [changed, planFiles, decided, base, now] = await Promise.all([
    readChangedFiles(root, claim, policy),
    planPaths(checkout),
    decidedSince(root, head, mergeBase),
    pathsAt(mergeBase),
    pathsAt(head),
  ]);
  const files = changed.filter(({ path }) => !planFiles.some((name) => coveredBy(name)(path)));
  const delivery = { files, paths: now, decided, brainDir };
  const scope = scopeOf(claim, delivery);

  // A spike's code is never merged, so all that it owes is a decision.
  if (kind === 'spike') {
    const decisions = await readDecisions(root, claim, brainDir);
    const objections = objectionsOf(claim, whyUndecided(decisions));
    const outcome = objections.length > 0 ? 'failed' : 'proven';
    return { head, mergeBase, outcome, objections, facts: scope, pictures: [], decision: decisions[0] };
  }

  const isRevert = kind === 'hotfix' && (await onlyReverts(root, claim));
  const ofKind = kind && kind !== 'fix' ? objectionsOf(claim, DIFF_RULES[kind]({ files, isRevert, brainDir })) : [];
  const read = [...missingWork(claim, delivery), ...ofKind];
  const reading = { checkout, claim, trunk, policy, files, paths: { base, head: now } };
  const ran = await runQuestions(reading, read, options);

  const objections = settleWarnings(checkout, claim, [...ran.objections, ...read]);
  const pictures = picturesOf(checkout, head);
  const facts = { ...scope, ...ran.facts, pictures: pictures.length || undefined };
  const { tier } = assessRisk(
    files.flatMap(({ path, role }) => (role === 'doc' ? [] : path)),
    [],
    policy,
  );
  const proof = { head, mergeBase, tier, outcome: outcomeOf(objections, facts), objections, facts, pictures };
  proofSlot(checkout, head).write({
    ...proof,
    objections: objections.map((each) => ({ ...each, evidence: undefined })),
  });
  forgetOldCommits(checkout);
  return proof;
}

function objectionsOf({ kind = 'feature' }: Claim, breach?: string): ProofObjection[] {
  if (!breach) return [];
  const reason = `It breaks the rule for a phase of kind ${kind}: ${breach}`;
  return [{ outcome: 'failed', reason, cause: { source: 'gate', subject: kind } }];
}

function outcomeOf(objections: ProofObjection[], { ran, checkLines = [] }: ProofFacts): Proof['outcome'] {
  const worst = (['failed', 'cannot-run', 'needs-look'] as const).find((outcome) =>
    objections.some((each) => each.outcome === outcome),
  );
  const isShown = !ran || ran.count > 0 || checkLines.some(({ passedBefore }) => !passedBefore);
  return worst ?? (isShown ? 'proven' : 'unverified');
}

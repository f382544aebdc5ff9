// What runs and proofs have recorded of a phase, in the board's words.
import { basename } from 'node:path';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Proof } from '../../proof/claim.ts';
import { factLines, reasonsOf } from '../../proof/render.ts';
import { picturesOf, proofSlot } from '../../proof/store.ts';
import { readProgress } from '../../run/records/progress.ts';
import type { ShownPhase, Where } from '../where/where.ts';
import type { Fact, PhaseRecords, ProofView } from './board.ts';

const OUTCOMES: Record<Proof['outcome'], Fact> = {
  proven: { text: 'Proven', tone: 'good' },
  failed: { text: 'Proof failed', tone: 'bad' },
  'needs-look': { text: 'Needed a look', tone: 'waiting' },
  unverified: { text: 'Not verified', tone: 'waiting' },
  'cannot-run': { text: 'Proof could not run', tone: 'bad' },
};

export function readPhaseRecords(checkout: Checkout, { state, branches }: Where, phase: ShownPhase): PhaseRecords {
  const { stopped, question, claimed, proved } = readProgress(checkout, state.plan?.title, phase);
  const tips = branches?.refsOf(phase.branch).map(branches.commitAt) ?? [];
  // A branch with no commit of its own is at its base's commit, whose proof is not this phase's.
  const ownTips = phase.ahead === 0 ? [] : tips;
  const commits = new Set([...ownTips, claimed, proved?.record.commit]);
  const [proof] = [...commits].flatMap((commit) => (commit && proofSlot(checkout, commit).read()) || []);
  const isCurrent = (commit?: string) => ownTips.length === 0 || ownTips.includes(commit ?? '');
  return {
    stopped,
    question: isCurrent(question?.commit) ? question?.text : undefined,
    proof: proof && viewOf(checkout, proof, isCurrent(proof.head)),
  };
}

function viewOf(checkout: Checkout, proof: Proof, isCurrent: boolean): ProofView {
  const { text, tone } = OUTCOMES[proof.outcome];
  const at = `${text} at ${proof.head.slice(0, 7)}`;
  // Beside a failure the facts are incomplete, and would read as reassurance.
  const facts = tone === 'bad' ? [] : factLines(proof.facts);
  return {
    commit: proof.head,
    headline: isCurrent ? { text: at, tone } : { text: `${at}, an earlier commit`, tone: 'plain' },
    details: [
      ...reasonsOf(proof).map((reason) => ({ text: reason, tone })),
      ...facts.map((fact): Fact => ({ text: fact, tone: 'plain' })),
    ],
    pictures: picturesOf(checkout, proof.head).map((path) => basename(path)),
  };
}

// A proof in words: for a terminal, the builder and the judge, and as the phase record carries it.
import { plainLine } from '../../../action/src/map/escape.ts';
import { type CodePlace, type ProofFacts, placeName, proofLines } from '../../../action/src/map/proof.ts';
import { someOf } from '../base/text/wording.ts';
import { type ProofSummary, proofSummarySchema } from '../stack/proof-summary.ts';
import type { Proof } from './claim.ts';

const HEADLINES = {
  proven: 'PROVEN',
  failed: 'FAILED',
  'needs-look': 'NEEDS A LOOK',
  unverified: 'NOT VERIFIED',
  'cannot-run': 'CANNOT RUN',
};
const NO_CHECKS = 'The repository has no check, so nothing shows that it works.';

export const reasonsOf = ({ outcome, objections }: Proof) =>
  outcome === 'unverified'
    ? [NO_CHECKS]
    : objections.filter((each) => each.outcome === outcome).map(({ reason }) => reason);

/** The outcome and its first reason, on one line. */
export function headlineOf(proof: Proof): string {
  return plainLine(
    `${HEADLINES[proof.outcome]}  ${proof.head.slice(0, 7)}  ${reasonsOf(proof)[0] ?? proof.decision?.note.summary ?? ''}`,
  ).trimEnd();
}

export function renderProof(proof: Proof): string {
  const { outcome, objections, facts, pictures } = proof;
  const headline = objections.length > 0 ? `${HEADLINES[outcome]}  ${proof.head.slice(0, 7)}` : headlineOf(proof);
  const said = objections.flatMap(({ reason, evidence, advice, outcome }, index) => {
    // Several objections of a kind share their advice.
    const isLastWithIt = !objections.slice(index + 1).some((later) => later.advice === advice);
    return [`- ${plainLine(reason)}`, evidence, outcome === 'failed' && isLastWithIt && advice];
  });
  // Beside a failure the facts are incomplete, and would read as reassurance.
  const isWhole = outcome !== 'failed' && outcome !== 'cannot-run' && !proof.decision;
  return [headline, ...said, ...(isWhole ? factLines(facts) : []), ...pictures.map((path) => `Picture: ${path}`)]
    .filter(Boolean)
    .join('\n');
}

export function factLines(facts: ProofFacts): string[] {
  const style = {
    code: (text: string) => `\`${plainLine(text)}\``,
    place: (at: CodePlace) => plainLine(placeName(at)),
  };
  return proofLines(facts, style).map(([name, text]) => `${name}: ${text}`);
}

/** What is kept of a proof that closes its phase, for the pull request and the statuses. Undefined for any other. */
export function summaryOf(proof: Proof, mask: (text: string) => string): ProofSummary | undefined {
  const { head, outcome, facts, tier } = proof;
  const { ran, checkLines = [] } = facts;
  const commands = new Set([...(ran?.first ?? []), ...checkLines.map(({ command }) => command)]);
  const passed = ran ? someOf([...commands], 4) : "the pull request's checks";
  const summary = { record: { ...facts, commit: head, outcome }, reasons: reasonsOf(proof), passed, tier };
  const masked = JSON.stringify(summary, (key, value) =>
    typeof value === 'string' && key !== 'commit' ? mask(value) : value,
  );
  return proofSummarySchema.safeParse(JSON.parse(masked)).data;
}

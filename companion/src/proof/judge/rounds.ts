// What the judge has found on a branch so far, and what the builder has said against it.
import * as z from 'zod';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { type MarkedComment, readComments } from '../../../../action/src/github/comments.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import type { CommitRange } from '../changes.ts';
import { branchSlot } from '../store.ts';
import { FINDINGS_MARKER, findingSchema, findingsOf, placeOf, type Verdict } from './verdict.ts';

const KEPT_ROUNDS = 4;
const LONGEST_DISPUTE = 2_000;

const roundsSchema = z.array(
  z.object({
    commit: z.string(),
    findings: z.array(z.object({ ...findingSchema.shape, dispute: z.string().optional() })),
  }),
);

export type Round = z.infer<typeof roundsSchema>[number];

const slotOf = (checkout: Checkout, branch: string) => branchSlot(checkout, branch, 'rounds', roundsSchema);

/** Oldest first. Only those on the branch's own commits count, since its name may have been used before. */
export async function readRounds(
  checkout: Checkout,
  branch: string,
  { head, mergeBase }: CommitRange,
): Promise<Round[]> {
  const stored = slotOf(checkout, branch).read() ?? [];
  if (stored.length === 0) return [];
  const own = await gitLine(checkout.root, ['rev-list', head, '--not', mergeBase, '--']);
  return stored.filter(({ commit }) => own.includes(commit));
}

/** A pass is a round too: it has no findings, so it ends any dispute. */
export function saveRound(
  checkout: Checkout,
  branch: string,
  earlier: Round[],
  commit: string,
  verdict: Verdict,
): void {
  if (verdict.kind === 'did-not-run') return;
  const all: Round[] = [...earlier, { commit, findings: findingsOf(verdict) }];
  // A round with a dispute is what keeps the same finding from being disputed again.
  const kept = all.filter(
    ({ findings }, index) => index >= all.length - KEPT_ROUNDS || findings.some(({ dispute }) => dispute),
  );
  slotOf(checkout, branch).write(kept);
}

/**
 * Notes the `Dispute:` lines of `text` against the last verdict. A finding can be disputed once. Its wording and line
 * change between rounds, so one in a file where a dispute has already been heard counts as the same.
 */
export function withDisputes(rounds: Round[], text: string): Round[] {
  const last = rounds.at(-1);
  if (!last) return rounds;
  const heard = rounds
    .slice(0, -1)
    .flatMap(({ findings }) => findings.filter(({ dispute }) => dispute).map(({ file }) => file));
  const lines = [...text.matchAll(/^[\s*_-]*Dispute\b[\s*_:]*(.+(?:\n(?![\w-]+:|\s*$|[*`]*YAH-RESULT).+)*)/gim)].map(
    ([, line = '']) => line.trim(),
  );
  const findings = last.findings.map((finding, index) => {
    const opening = new RegExp(`^(finding )?#?${index + 1}\\b`, 'i');
    const isAbout = (line: string) =>
      opening.test(line) ||
      (!/^(finding )?#?\d/i.test(line) && (last.findings.length === 1 || line.includes(placeOf(finding))));
    const evidence = lines
      .find(isAbout)
      ?.replace(opening, '')
      .replace(/^[\s.:)*—–-]+/, '');
    const isNew = evidence && !finding.dispute && !heard.includes(finding.file);
    return isNew ? { ...finding, dispute: evidence.slice(0, LONGEST_DISPUTE) } : finding;
  });
  return [...rounds.slice(0, -1), { ...last, findings }];
}

/** Answers whether the judge now has a dispute to hear. */
export function noteDisputes(checkout: Checkout, branch: string, text: string): boolean {
  const slot = slotOf(checkout, branch);
  const rounds = withDisputes(slot.read() ?? [], text);
  slot.write(rounds);
  return disputesIn(rounds).length > 0;
}

/** Those that the judge has not heard yet. */
export function disputesIn(rounds: Round[]): string[] {
  const disputed = rounds.at(-1)?.findings.filter(({ dispute }) => dispute) ?? [];
  return disputed.map((finding) => `${placeOf(finding)}: ${finding.problem} The builder says: ${finding.dispute}`);
}

export function describeRounds(rounds: Round[]): string {
  const describe = ({ commit, findings }: Round) => [
    `On ${commit.slice(0, 7)}:${findings.length === 0 ? ' you passed it.' : ''}`,
    ...findings.flatMap((finding) => [
      `- ${placeOf(finding)}: ${finding.problem}`,
      `  Proof: ${finding.proof}`,
      ...(finding.dispute ? [`  The builder disputes this: ${finding.dispute}`] : []),
    ]),
  ];
  return rounds.flatMap(describe).join('\n');
}

/** For a verdict that another machine gave. */
export async function postedFindings(github: GitHub, number: number): Promise<string[]> {
  const comments = await readComments(github, number);
  const counts = ({ fromWriter, author }: MarkedComment) =>
    fromWriter || (author?.bot && author.login === 'github-actions');
  return comments
    .filter((comment) => counts(comment) && comment.body.startsWith(FINDINGS_MARKER))
    .slice(-1)
    .map(({ body }) => body);
}

// The two read-only reviews of a phase: a critique of its plan before the build, and the judge of its diff after it.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { GitHub } from '../../../../action/src/github/client.ts';
import type { TrackedPull } from '../../../../action/src/github/pulls.ts';
import { addComment, postStatus } from '../../../../action/src/github/writes.ts';
import { clip } from '../../../../action/src/map/escape.ts';
import type { ProofRecord } from '../../../../action/src/map/proof.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { isByYah, isFromWriter, remarksIn } from '../../../../action/src/rails/requests.ts';
import { formatJudgeDescription, JUDGE_CONTEXT } from '../../../../action/src/rails/statuses.ts';
import type { Ending, Question } from '../../agents/agent.ts';
import { asData } from '../../agents/agent.ts';
import { isFile } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { oneLine } from '../../base/text/wording.ts';
import { decidedSince } from '../../stack/history.ts';
import { factLines, renderProof } from '../render.ts';
import { renderReview } from '../review/render.ts';
import { review } from '../review/review.ts';
import { proofSlot } from '../store.ts';
import { removeAgentFiles, withReviewCopy } from './review-copy.ts';
import { describeRounds, disputesIn, type Round, readRounds, saveRound, withDisputes } from './rounds.ts';
import { teamRules } from './team-rules.ts';
import { ANSWER_SCHEMA, describeVerdict, readVerdict, type Verdict, verdictAsComment } from './verdict.ts';

/** What the change set out to do. */
export interface Brief {
  title: string;
  doneWhen?: string;
  /** Its section of the plan, all of the plan that stands outside the phases, and what the person has answered since. */
  plan?: string;
  decisions?: string;
  answers?: string;
  /** Its pull requests, on which maintainers may have asked for more than the plan does. */
  discussions?: TrackedPull[];
}

export interface JudgedChange {
  brief: Brief;
  commit: string;
  mergeBase: string;
  policy: Policy;
  /** Earlier findings are stored under this name. Absent for a fork's pull request. */
  branch?: string;
  /** For a commit that was proved on another machine: what its pull request says of that. */
  recorded?: ProofRecord;
  /** For one that was judged on another machine: the findings that were posted. */
  posted?: string[];
}

/** Puts a question to the chosen reviewer. `accept` says whether a reply is a usable answer. */
export type Consult = (question: Question, accept: (ending: Ending) => boolean) => Promise<Ending>;

const MOST_REMARKS = 20;
const REMARK_CHARACTERS = 600;
const WHOLE_DIFF = 'yah-review.diff';
const PICTURES = 'yah-review-pictures';
const DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=none', '--text'];

export async function judge(checkout: Checkout, about: JudgedChange, consult: Consult): Promise<Verdict> {
  const { commit, mergeBase, branch } = about;
  const rounds = await earlierRounds(checkout, about);
  const verdict = await withReviewCopy(checkout, commit, async (copy) => {
    const reviewed = await review(copy, { base: mergeBase, policy: about.policy, commit });
    await removeAgentFiles(copy);
    writeFileSync(join(copy.root, WHOLE_DIFF), await gitLine(copy.root, [...DIFF, mergeBase, commit, '--']));
    const material = [
      describeBrief(about.brief),
      ...describeChoices(await decidedSince(checkout.root, commit, mergeBase)),
      ...(await teamRules(
        checkout,
        reviewed.files.map(({ path }) => path),
      )),
      ...describeProof(checkout, copy, about),
      asData('the change', renderReview(reviewed, { withChecks: false })),
      `Any part of the diff that is left out above is in ${WHOLE_DIFF}.`,
      ...(rounds.length > 0 ? [describeRounds(rounds)] : (about.posted ?? [])).map((text) =>
        asData('your earlier findings', text),
      ),
    ].join('\n\n');
    const ask = async (guide: string): Promise<Verdict> => {
      const question = { cwd: copy.root, material, instructions: readGuide(guide), schema: ANSWER_SCHEMA };
      const verdictIn = (ending: Ending) => (ending.kind === 'answered' ? readVerdict(ending.structured) : undefined);
      const ending = await consult(question, (each) => verdictIn(each) !== undefined);
      const summary = ending.kind === 'answered' ? 'The judge ended without a valid verdict.' : ending.reason;
      return verdictIn(ending) ?? { kind: 'did-not-run', summary };
    };
    const first = await ask('judge');
    // A fresh session, so that the first one's conclusions do not anchor it.
    return first.kind === 'pass' && reviewed.tier === 'critical' ? ask('judge-critical') : first;
  });
  if (branch) saveRound(checkout, branch, rounds, commit, verdict);
  const disputes = disputesIn(rounds);
  return verdict.kind === 'did-not-run' || disputes.length === 0 ? verdict : { ...verdict, disputes };
}

/** With the disputes in the messages of the commits that followed the last verdict. */
async function earlierRounds(checkout: Checkout, { branch, commit, mergeBase }: JudgedChange): Promise<Round[]> {
  const rounds = branch ? await readRounds(checkout, branch, { head: commit, mergeBase }) : [];
  const last = rounds.at(-1);
  if (!last) return [];
  return withDisputes(
    rounds,
    await gitLine(checkout.root, ['log', '--format=%B', commit, '--not', last.commit, mergeBase, '--']),
  );
}

function describeProof(checkout: Checkout, copy: Checkout, { commit, mergeBase, recorded }: JudgedChange): string[] {
  const proof = proofSlot(checkout, commit).read();
  if (proof?.mergeBase !== mergeBase) {
    if (recorded?.commit !== commit) return ['This commit has no proof, so nothing is known of its checks.'];
    return [
      asData("the proof, as the pull request's author gives it", [recorded.outcome, ...factLines(recorded)].join('\n')),
    ];
  }
  rmSync(join(copy.root, PICTURES), { recursive: true, force: true });
  const pictures = proof.pictures.filter(isFile).map((path, index) => {
    const name = `${PICTURES}/${index + 1}-${basename(path)}`;
    cpSync(path, join(copy.root, name));
    return name;
  });
  return [asData('the proof', renderProof({ ...proof, pictures }))];
}

export function critique(checkout: Checkout, brief: Brief, commit: string, consult: Consult): Promise<Ending> {
  return withReviewCopy(checkout, commit, async (copy) => {
    await removeAgentFiles(copy);
    const question = { cwd: copy.root, material: describeBrief(brief), instructions: readGuide('critique') };
    return consult(question, (ending) => ending.kind === 'answered' && ending.text.trim() !== '');
  });
}

/** The comment first: the status can merge the pull request, and a block's reader wants the findings at once. */
export async function postVerdict(
  github: GitHub,
  pull: { id: string; number: number },
  { commit, mergeBase }: Pick<JudgedChange, 'commit' | 'mergeBase'>,
  verdict: Verdict,
  mask: (text: string) => string,
  cost = '',
): Promise<void> {
  const isWorthReading = verdict.kind === 'block' || (verdict.kind === 'pass' && verdict.disputes);
  if (isWorthReading) await addComment(github, pull, verdictAsComment(verdict, commit, mask));
  const state = ({ pass: 'success', block: 'failure', 'did-not-run': 'error' } as const)[verdict.kind];
  const description = formatJudgeDescription(mergeBase, `${cost} ${mask(describeVerdict(verdict))}`.trim());
  await postStatus(github, commit, { context: JUDGE_CONTEXT, state, description });
}

function describeBrief({ title, doneWhen, plan, decisions, answers, discussions = [] }: Brief): string {
  const asked = askedByMaintainers(discussions);
  const parts = [
    `Title: ${title}`,
    doneWhen && `Done when: ${doneWhen}`,
    plan,
    decisions && `The rest of the plan:\n${decisions}`,
    answers && `The user has decided these since:\n${answers}`,
    asked && `Maintainers have asked for these in review:\n${asked}`,
  ];
  return asData('the plan', parts.filter(Boolean).join('\n\n'));
}

/** Apart from the plan, since the builder wrote them and nobody has approved them. */
function describeChoices(decided: string[]): string[] {
  const listed = decided.map((text) => `- ${clip(text, REMARK_CHARACTERS)}`).join('\n');
  return listed ? [asData("the builder's own choices", listed)] : [];
}

/** A slice is told to do what they ask, so a judge that had not heard them would block it as out of scope. */
export function askedByMaintainers(pulls: TrackedPull[]): string {
  const asked = pulls.flatMap((pull) =>
    remarksIn(pull).filter(
      (remark) =>
        remark.author?.bot === false && isFromWriter(remark, pull.access) && !isByYah(remark) && !remark.isHidden,
    ),
  );
  return asked
    .filter(({ body }) => body.trim())
    .sort((a, b) => a.at - b.at)
    .slice(-MOST_REMARKS)
    .map(({ author, body }) => `- ${author?.login}: ${clip(oneLine(body), REMARK_CHARACTERS)}`)
    .join('\n');
}

// The two read-only reviews of a phase: a critique of its plan before the build, and the judge of its diff after it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { addComment, postStatus } from '../../../../action/src/github/writes.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { formatJudgeDescription, JUDGE_CONTEXT } from '../../../../action/src/rails/statuses.ts';
import type { Question } from '../../agents/agent.ts';
import { asData } from '../../agents/data.ts';
import type { Ending } from '../../agents/ending.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { readGuide } from '../../base/guides/guides.ts';
import { renderReview } from '../review/render.ts';
import { review } from '../review/review.ts';
import { removeAgentFiles, withReviewCopy } from './review-copy.ts';
import { ANSWER_SCHEMA, describeVerdict, readVerdict, type Verdict, verdictAsComment } from './verdict.ts';

/** What the change set out to do. */
export interface Brief {
  title: string;
  doneWhen?: string;
  /** Its section of the plan, and the plan's decisions. */
  plan?: string;
  decisions?: string;
}

export interface Case {
  brief: Brief;
  commit: string;
  mergeBase: string;
  policy: Policy;
}

/** Puts a question to whichever model is on duty. `accept` tells an answer from a reply that is none. */
export type Consult = (question: Question, accept: (ending: Ending) => boolean) => Promise<Ending>;

const WHOLE_DIFF = 'yah-review.diff';

export function judge(
  checkout: Checkout,
  { brief, commit, mergeBase, policy }: Case,
  consult: Consult,
): Promise<Verdict> {
  return withReviewCopy(checkout, commit, async (copy) => {
    const reviewed = await review(copy, { base: mergeBase, policy });
    const whole = await gitLine(copy.root, [
      'diff',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      '--ignore-submodules=none',
      '--text',
      mergeBase,
      commit,
      '--',
    ]);
    writeFileSync(join(copy.root, WHOLE_DIFF), whole);
    await removeAgentFiles(copy);
    const material = `${describeBrief(brief)}\n\n${asData('the change', renderReview(reviewed))}\n\nThe whole diff is in ${WHOLE_DIFF}.`;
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
  { commit, mergeBase }: Pick<Case, 'commit' | 'mergeBase'>,
  verdict: Verdict,
  mask: (text: string) => string,
  cost = '',
): Promise<void> {
  if (verdict.kind === 'block') await addComment(github, pull, verdictAsComment(verdict, commit, mask));
  const state = ({ pass: 'success', block: 'failure', 'did-not-run': 'error' } as const)[verdict.kind];
  const description = formatJudgeDescription(mergeBase, `${cost} ${mask(describeVerdict(verdict))}`.trim());
  await postStatus(github, commit, { context: JUDGE_CONTEXT, state, description });
}

function describeBrief({ title, doneWhen, plan, decisions }: Brief): string {
  const parts = [
    `Title: ${title}`,
    doneWhen && `Done when: ${doneWhen}`,
    plan,
    decisions && `Decisions:\n${decisions}`,
  ];
  return asData('the plan', parts.filter(Boolean).join('\n\n'));
}

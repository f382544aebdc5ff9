import { type GateAnswer, MERGE_BY_HAND, pass, readAgain, refuse, shortSha, unknown, wait } from './gate.ts';
import { type CommitStatus, eventsOf } from './pull-request.ts';
import { knownCommitsOf, sharingWith } from './relatives.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { contentOf, effectiveStatus, needsContent } from './stack-gate.ts';
import { JUDGE_CONTEXT, parseJudgeDescription } from './statuses.ts';
import { isWriterOrActions, nameOf } from './trust.ts';

const JUDGE_AGAIN = 'Run `yah judge` on this commit.';

export function judgeGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const verdict = effectiveStatus(pull, snapshot, JUDGE_CONTEXT);
  if (!verdict) return withoutVerdict(pull, snapshot);
  const { status } = verdict;

  // GitHub shows only a context's newest status, so one that does not count may be hiding a block.
  const counts = isWriterOrActions(status.creator, snapshot.access);
  const who = nameOf(status.creator);
  if (counts === undefined) return unknown(`GitHub did not say if ${who}, who judged it, may write.`, MERGE_BY_HAND);
  if (!counts) return refuse(`The verdict is from ${who}, who has no write access.`, JUDGE_AGAIN);

  switch (status.state) {
    case 'pending':
      return wait('The judge is on its way.', 'Its verdict. If the run has ended, `yah judge`.');
    case 'failure':
      return refuse('The judge blocked this commit.', 'Fix its findings, then run `yah judge`.');
    case 'error':
      return refuse('The judge did not run.', JUDGE_AGAIN);
    case 'success':
      return onPass(pull, snapshot, verdict);
  }
}

function onPass(
  pull: InspectedPull,
  snapshot: Snapshot,
  { status, sha }: { status: CommitStatus; sha: string },
): GateAnswer {
  const judged = parseJudgeDescription(status.description)?.mergeBase;
  if (!judged) return refuse('The verdict does not say which merge base was judged.', JUDGE_AGAIN);
  // After a squash, GitHub's merge base is no longer where the pull request's own changes start.
  const content = contentOf(pull, snapshot);
  if (content?.heads.find((head) => head.sha === sha)?.bases.includes(judged)) {
    return pass(`The judge passed \`${shortSha(sha)}\` against \`${shortSha(judged)}\`.`);
  }
  const isAskedOfGit = !content && snapshot.rules.trunks.includes(pull.base.name) && needsContent(pull, snapshot);
  if (isAskedOfGit)
    return { ...wait('Its verdict is checked with its content.', 'The next run.'), next: 'read-content' };
  const elsewhere = `The judge compared it with \`${shortSha(judged)}\`, which is not its merge base.`;
  if (sha !== pull.head.sha) return refuse(elsewhere, JUDGE_AGAIN);

  const ancestry = pull.ancestry.get(judged);
  if (!pull.ancestry.has(judged)) return readAgain('Its merge base has not been read.');

  if (ancestry?.inHead && ancestry.inBase) {
    // A common ancestor is the only merge base if the head is as many commits ahead of it as it is of the base.
    const isMergeBase = ancestry.behindHead === pull.aheadOfBase || pull.mergeBase === judged;
    if (isMergeBase) return pass(`The judge passed this commit against \`${shortSha(judged)}\`.`);
    if (!pull.mergeBase) {
      const reason = `The judge compared it with \`${shortSha(judged)}\`, which may not be its merge base.`;
      return { ...unknown(reason, JUDGE_AGAIN), next: 'read-merge-base' };
    }
  }
  // A head can have two merge bases, and git need not name the one that GitHub does. Merging the trunk in leaves one.
  const clears = pull.mergeBase ? `${JUDGE_AGAIN} If this stays, \`yah restack --with-trunk\`.` : JUDGE_AGAIN;
  return refuse(elsewhere, clears);
}

function withoutVerdict(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  if (snapshot.rules.policy.judge === 'required') return wait('This commit has not been judged.', JUDGE_AGAIN);
  // The status that starts the judge workflow also starts the Action, which may run before the judge has posted.
  if (pull.record && snapshot.repository.hasJudgeWorkflow && snapshot.rules.policy.judge !== 'off') {
    return wait(
      'The judge workflow has not seen this commit.',
      'Its verdict, once the phase is closed, or `yah judge`.',
    );
  }

  // The commits of a squashed parent stay in its child's list, with verdicts that were the parent's.
  const isOfLanded = (sha: string) =>
    sharingWith(pull, snapshot).some((other) => other.state === 'merged' && knownCommitsOf(other).includes(sha));
  const judged = pull.commits.findLast(({ sha, judge }) => judge && !isOfLanded(sha));
  if (judged) {
    const verb = judged.judge?.state === 'failure' ? 'blocked' : 'was asked about';
    return wait(`The judge ${verb} \`${shortSha(judged.sha)}\`, and has not seen this commit.`, JUDGE_AGAIN);
  }

  const replaced = eventsOf(pull, 'force-pushed').map(({ before }) => before && pull.discarded.get(before));
  if (replaced.includes(true)) return wait('It was judged before a force push, and not since.', JUDGE_AGAIN);
  if (replaced.some((hadVerdict) => hadVerdict !== false)) {
    return unknown('GitHub did not show what a force push replaced, which may have been blocked.', JUDGE_AGAIN);
  }
  return pass('It was never judged, and the policy does not ask for that.');
}

// Posts a slice's answers, once the commit that they speak of is pushed. It can be repeated from any point.
import { askForReview, replyInThread, resolveThread } from '../../../../action/src/github/discussion.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { addComment } from '../../../../action/src/github/writes.ts';
import { blockText } from '../../../../action/src/map/escape.ts';
import type { Remark } from '../../../../action/src/rails/pull-request.ts';
import { printReply, remarksIn, repliesIn } from '../../../../action/src/rails/requests.ts';
import { messageOf } from '../../base/errors.ts';
import { discussionsOf } from '../../stack/view.ts';
import type { StepContext } from '../context.ts';
import type { Answer } from '../decide/answers.ts';
import type { Events } from '../decide/events.ts';

export async function* replyToReviewers({ run, view, progress }: StepContext): Events {
  const { github, history } = run.project;
  const { pull, phase } = view;
  if (!github || !pull) return;
  // The reply is what counts, so the run goes on where the token may do no more than that.
  const ifAllowed = (what: string, write: Promise<void>) =>
    write.catch((error: unknown) => {
      if (!isFailure(error, 'forbidden', 'rejected', 'not-found')) throw error;
      run.reporter.say(`${phase.label}: could not ${what}: ${messageOf(error)}`);
    });

  const reviewers = new Set<string>();
  for (const answer of progress.answers ?? []) {
    const isAnswered = ({ id }: Remark) => answer.to.includes(id);
    const askedOn = discussionsOf(view).find((each) => remarksIn(each).some(isAnswered)) ?? pull;
    const remarks = remarksIn(askedOn).filter(isAnswered);
    const [first] = remarks;
    const posted = repliesIn(askedOn, askedOn.access).find(({ to }) => answer.to.every((id) => to.includes(id)));
    // It has been deleted meanwhile, or a run on another machine got there first.
    if (!first || (posted && posted.round !== answer.round)) continue;
    const thread = askedOn.threads.find((each) => each.remarks.some(isAnswered));
    if (!posted) {
      const isKept = (await history.has(answer.commit)) && (await history.contains(pull.head.sha, answer.commit));
      const body = replyText(answer, isKept ? answer.commit : pull.head.sha, thread ? undefined : first);
      await (thread ? replyInThread(github, thread, body) : addComment(github, askedOn, body));
      run.reporter.say(`${phase.label}: ${answer.outcome}: ${first.url}`);
    }
    if (answer.outcome === 'answered') continue;
    if (thread && answer.outcome === 'fixed' && !thread.isResolved)
      await ifAllowed(`resolve the thread on ${thread.path}`, resolveThread(github, thread));
    // GitHub takes no request for the author's own review, and a bot looks at each push unasked.
    for (const { author } of remarks)
      if (author?.bot === false && author.login !== pull.author?.login) reviewers.add(author.login);
  }
  if (reviewers.size > 0) await ifAllowed('ask for another review', askForReview(github, pull, [...reviewers]));
  yield { type: 'replied' };
}

/** Outside a thread it has to say what it answers. */
function replyText({ to, outcome, round, text }: Answer, commit: string, remark?: Remark): string {
  const verdict = { fixed: `Fixed in ${commit}.`, declined: 'Nothing was changed for this.', answered: '' }[outcome];
  const opening = ['**yah:**', remark && `In reply to [${remark.author?.login}](${remark.url}).`, verdict];
  return `${printReply({ to, outcome, round })}\n${opening.filter(Boolean).join(' ')}\n\n${blockText(text)}`.trim();
}

// Reviewers' requests as a slice reads and answers them. A writer's words are its job; a bot's, and the code, are marked as data.
import { randomUUID } from 'node:crypto';
import { askForReview, replyInThread, resolveThread } from '../../../../action/src/github/discussion.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { addComment } from '../../../../action/src/github/writes.ts';
import { blockText, clip, plainLine } from '../../../../action/src/map/escape.ts';
import type { PullRequest, Remark, Thread } from '../../../../action/src/rails/pull-request.ts';
import {
  isByYah,
  isFromReviewer,
  isFromWriter,
  printReply,
  type ReviewRequest,
  remarksIn,
  repliesIn,
} from '../../../../action/src/rails/requests.ts';
import { asData, asQuotation } from '../../agents/agent.ts';
import { messageOf } from '../../base/errors.ts';
import { gitRecords, tryGit } from '../../base/git/git.ts';
import { discussionsOf } from '../../stack/view.ts';
import type { StepContext } from '../context.ts';
import { answersIn, numbered, type ReviewAnswer, type SliceResult } from '../decide/closing-message.ts';
import type { StepEvents } from '../decide/events.ts';

const LINES_AROUND = 4;
const MOST_LINES = 60;
const LINES_CHARACTERS = 2_500;
const EARLIER_CHARACTERS = 1_500;
/** Together with the two limits above, this lets a request fit in one part of the brief. */
const WORDS_CHARACTERS = 5_400;

const HOW_TO_ANSWER = `## How to answer
Your closing message has one of these lines for each request, before the YAH-RESULT line. yah posts it where the request was made, with the commit.
R<n> fixed: <what you changed>
R<n> declined: <why it should stay as it is>
R<n> answered: <the answer to a question, or to a remark that asks for nothing>
Change no file for a question. If you changed none at all, leave out \`yah wrap\` and end with phase-done.`;

export async function describeRequests(context: StepContext): Promise<string[]> {
  const given = numbered(context.requests);
  if (given.length === 0) return ['No request is open any more. Finish or undo what the last slice left.'];
  return [...(await Promise.all(given.map(([name, request]) => describe(context, name, request)))), HOW_TO_ANSWER];
}

export async function answersOf({ run, view, requests }: StepContext, result: SliceResult, commit: string) {
  const seen = view.pull?.head.sha ?? commit;
  const changed = await gitRecords(run.project.checkout.root, [
    'diff',
    '-z',
    '--name-only',
    '--no-renames',
    seen,
    commit,
  ]);
  const work = { round: randomUUID().slice(0, 8), commit, changed, isDone: result.kind === 'phase-done' };
  return answersIn(run.secrets.mask(result.summary), requests, work);
}

async function describe(context: StepContext, name: string, { remarks, thread }: ReviewRequest): Promise<string> {
  const { run, view, survey } = context;
  const { mask } = run.secrets;
  const pull = discussionsOf(view).find(({ threads }) => threads.some(({ id }) => id === thread?.id));
  const isHeard = (remark: Remark) =>
    isFromWriter(remark, pull?.access ?? new Map()) || isFromReviewer(remark, survey.policy.reviewers);
  const earlier = (thread?.remarks ?? [])
    .filter((remark) => !remarks.includes(remark) && !remark.isHidden && isHeard(remark))
    .map((remark) => `${isByYah(remark) ? 'you' : remark.author?.login}: ${remark.body.replace(/^<!-- yah:.*\n/, '')}`);
  const said = remarks.map(({ author, body }) => {
    const words = clip(mask(body).trim(), Math.floor(WORDS_CHARACTERS / remarks.length));
    return author?.bot
      ? `The review bot ${author.login} claims:\n${asData('a review bot', words)}`
      : `${author?.login}, a maintainer, says:\n${asQuotation(words)}`;
  });
  const lines = thread && pull && (await linesOf(context, pull, thread));
  return [
    `## ${name}: ${thread ? `a thread on ${placeOf(thread)}` : 'on the pull request as a whole'}`,
    lines && asData('the lines', clip(mask(lines), LINES_CHARACTERS)),
    earlier.length > 0 && asData('earlier in the thread', mask(earlier.join('\n')).slice(-EARLIER_CHARACTERS)),
    ...said,
  ]
    .filter(Boolean)
    .join('\n');
}

function placeOf({ path, lines, isOutdated }: Thread): string {
  if (!lines) return plainLine(path);
  const range = lines.first === lines.last ? lines.last : `${lines.first}-${lines.last}`;
  const note = lines.areRemoved ? ', as it was before this phase' : isOutdated ? ', which has changed since' : '';
  return `${plainLine(path)}:${range}${note}`;
}

/** From the commit that the thread's numbers are about. A force push may have taken that away. */
async function linesOf({ run, view }: StepContext, pull: PullRequest, { path, lines, isOutdated, startedOn }: Thread) {
  const before = pull === view.pull ? view.mergeBase : pull.base.sha;
  const commit = lines?.areRemoved ? before : isOutdated ? startedOn : pull.head.sha;
  if (!lines || !commit) return undefined;
  const { exitCode, stdout } = await tryGit(run.project.checkout.root, ['cat-file', 'blob', `${commit}:${path}`]);
  if (exitCode !== 0) return undefined;
  const start = Math.max(1, lines.first - LINES_AROUND, lines.last - MOST_LINES);
  return stdout
    .split(/\r?\n/)
    .slice(start - 1, lines.last + LINES_AROUND)
    .map((line, index) => {
      const number = start + index;
      return `${number >= lines.first && number <= lines.last ? '>' : ' '} ${number} ${line}`;
    })
    .join('\n');
}

/** Posts a slice's answers, once the commit that they speak of is pushed. It can be repeated from any point. */
export async function* replyToReviewers({ run, view, progress }: StepContext): StepEvents {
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
function replyText({ to, outcome, round, text }: ReviewAnswer, commit: string, remark?: Remark): string {
  const verdict = { fixed: `Fixed in ${commit}.`, declined: 'Nothing was changed for this.', answered: '' }[outcome];
  const opening = ['**yah:**', remark && `In reply to [${remark.author?.login}](${remark.url}).`, verdict];
  return `${printReply({ to, outcome, round })}\n${opening.filter(Boolean).join(' ')}\n\n${blockText(text)}`.trim();
}

// Reviewers' requests as a slice reads and answers them. A writer's words are its job; a bot's, and the code, are marked as data.
import { randomUUID } from 'node:crypto';
import { clip, plainLine } from '../../../../action/src/map/escape.ts';
import type { PullRequest, Remark, Thread } from '../../../../action/src/rails/pull-request.ts';
import { isByYah, isFromReviewer, isFromWriter, type Request } from '../../../../action/src/rails/requests.ts';
import { asData, asQuotation } from '../../agents/data.ts';
import { gitRecords, tryGit } from '../../base/git/git.ts';
import { discussionsOf } from '../../stack/view.ts';
import type { StepContext } from '../context.ts';
import { answersIn, numbered } from '../decide/answers.ts';
import type { SliceResult } from '../decide/slice-result.ts';

const LINES_AROUND = 4;
const MOST_LINES = 60;
const LINES_CHARACTERS = 2_500;
const EARLIER_CHARACTERS = 1_500;
/** With the two above, a request fits in one part of the bearings. */
const WORDS_CHARACTERS = 5_400;

const HOW_TO_ANSWER = `## How to answer
Your closing message has an answer for each request, before the YAH-RESULT line. The driver posts it where the request was made, with the commit.
R1 fixed: <what you changed>
R2 declined: <why it should stay as it is>
R3 answered: <the answer to a question, or to a remark that asks for nothing>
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

async function describe(context: StepContext, name: string, { remarks, thread }: Request): Promise<string> {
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

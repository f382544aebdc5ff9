// A slice's question goes on the pull request, where a writer's reply lets the next run go on.
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readComments } from '../../../../action/src/github/comments.ts';
import { addComment } from '../../../../action/src/github/writes.ts';
import { asWritten, blockText, clip } from '../../../../action/src/map/escape.ts';
import type { Remark } from '../../../../action/src/rails/pull-request.ts';
import { isByYah } from '../../../../action/src/rails/requests.ts';
import { asQuotation } from '../../agents/agent.ts';
import { noteExchange } from '../../stack/answers.ts';
import { phaseRef, type StepContext } from '../context.ts';
import type { StepEvents } from '../decide/events.ts';
import { publishPhase } from './publish.ts';

export async function* askOnPull(context: StepContext, question: string): StepEvents {
  const { run, view } = context;
  const { github } = run.project;
  const { label, status } = view.phase;
  const inPlan = status === 'closed' ? '' : `with \`yah plan next --phase ${label} "<your answer>"\``;
  note(context, { question });
  // An answer given in the plan takes the question's place there, and a bare "yes" would tell a new session nothing.
  if (inPlan) yield { type: 'answered', answer: `You asked "${question}". NEXT is the user's reply.` };
  const pull = view.pull ?? (github && view.hasChanges ? yield* publishPhase(context, { draft: true }) : undefined);
  if (!github || !pull) return yield { type: 'asked', question, where: inPlan };

  const body = [
    `${QUESTION_MARKER}\n**This phase needs a decision.**`,
    blockText(run.secrets.mask(question)),
    'Reply here. A run that is waiting then goes on by itself; if none is, start one with `yah run --continue`. Only replies from people with write access are read.',
  ].join('\n\n');
  const [asked, ...replies] = await readExchange(github, pull.number);
  // The same question may come up again after its answer was taken, and is then a new one.
  const isSame = asked !== undefined && questionOf(asked) === questionOf({ body });
  const isPosted = isSame && replies.at(-1)?.url !== (context.progress.answeredBy ?? '');
  if (isPosted && replies.length > 0) return yield* takeAnswer(context, question, replies);
  if (!isPosted) await addComment(github, pull, body);
  yield { type: 'asked', question, where: `on ${[pull.url, inPlan].filter(Boolean).join(' or ')}` };
}

function note({ run, view }: StepContext, exchange: { question: string; answer?: string; at?: number }): void {
  const plan = run.scope.stack.planTitle;
  if (plan) noteExchange(run.project.checkout, { ...exchange, plan, phase: view.phase.label });
}

async function* takeAnswer(context: StepContext, question: string, replies: Remark[]): StepEvents {
  const { run, view } = context;
  const reply = clip(run.secrets.mask(replies.map(({ body }) => body).join('\n')), 4_000);
  const answer = `You asked "${question}". A maintainer replied:\n${asQuotation(reply)}`;
  note(context, { question, answer: reply, at: replies[0]?.at });
  yield { type: 'answered', answer, url: replies.at(-1)?.url };
  run.reporter.say(`${view.phase.label}: answered on its pull request: ${clip(reply, 200)}`);
  if (view.phase.status === 'closed') return;
  const to = `Go on with the answer to "${clip(question, 200)}": ${clip(reply, 300)}`;
  await run.plan.edit({ set: 'next', to, ...phaseRef(context) });
}

const QUESTION_MARKER = '<!-- yah:question -->';

/** The question in a run's comment, which stands between its heading and the paragraph on how to reply. */
export const questionOf = ({ body }: Pick<Remark, 'body'>) =>
  asWritten(body.trim().split('\n\n').slice(1, -1).join('\n'));

/** The last question that a run asked on a pull request, then the replies to it. Only people with write access count. */
export async function readExchange(github: GitHub, number: number): Promise<Remark[]> {
  const remarks = (await readComments(github, number)).filter(({ fromWriter }) => fromWriter);
  const asked = remarks.findLastIndex(({ body }) => body.startsWith(QUESTION_MARKER));
  return asked < 0 ? [] : remarks.slice(asked).filter((remark, index) => index === 0 || !isByYah(remark));
}

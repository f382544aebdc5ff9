// A slice's question goes on the pull request, where a writer's reply lets the next run go on.

import { addComment } from '../../../../action/src/github/writes.ts';
import { blockText, clip } from '../../../../action/src/map/escape.ts';
import { asData } from '../../agents/data.ts';
import { editState } from '../../plan/store.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { QUESTION_MARKER, readExchange } from '../remarks.ts';
import { needsYou } from '../stop.ts';
import { publishPhase } from './publish.ts';

export async function askOnPull(turn: Turn, question: string): Promise<void> {
  const { run, view } = turn;
  const { github } = run.project;
  const asks = `${view.phase.label} asks: ${question}`;
  const inPlan =
    view.phase.status === 'closed' ? '' : `with \`yah plan next --phase ${view.phase.label} "<your answer>"\``;
  // An answer given in the plan takes the question's place there, and a bare "yes" would tell a new session nothing.
  if (inPlan) remember(turn, { answer: `You asked "${question}". The user has written NEXT since.` });
  const pull = view.pull ?? (github && view.hasChanges ? await publishPhase(turn, { draft: true }) : undefined);
  if (!github || !pull) throw needsYou(`${asks}\nAnswer ${inPlan}, and run again.`);

  const body = [
    `${QUESTION_MARKER}\n**This phase needs a decision.**`,
    blockText(run.secrets.mask(question)),
    'Reply here, then start `yah run` again. Only replies from people with write access are read.',
  ].join('\n\n');
  const [asked, ...replies] = await readExchange(github, pull.number);
  // The same question may come up again after its answer was taken, and is then a new one.
  const isPosted = asked?.body.trim() === body && replies.at(-1)?.url !== (turn.progress.answeredBy ?? '');
  if (isPosted && replies.length > 0) return takeAnswer(turn, question, replies);
  if (!isPosted) await addComment(github, pull, body);
  throw needsYou(`${asks}\nAnswer on ${[pull.url, inPlan].filter(Boolean).join(' or ')}, and run again.`);
}

async function takeAnswer(turn: Turn, question: string, replies: { body: string; url: string }[]): Promise<void> {
  const { run, view } = turn;
  const reply = clip(run.secrets.mask(replies.map(({ body }) => body).join('\n')), 4_000);
  const answer = `You asked "${question}". A maintainer replied:\n${asData('the pull request', reply)}`;
  remember(turn, { question: undefined, answer, answeredBy: replies.at(-1)?.url });
  run.reporter.say(`${view.phase.label}: answered on its pull request: ${clip(reply, 200)}`);
  if (view.phase.status === 'closed') return;
  const to = `Go on with the answer to "${clip(question, 200)}": ${clip(reply, 300)}`;
  await editState(run.project.checkout, { set: 'next', to, ...phaseRef(turn) });
}

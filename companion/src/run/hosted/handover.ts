// What a runner wrote in its copy of the plan. No run commits the plan, so this goes to a ref of its own on origin, as
// the message of an empty commit. Only people who can push can write there.
import { addComment } from '../../../../action/src/github/writes.ts';
import { inlineText } from '../../../../action/src/map/escape.ts';
import { parseJson } from '../../base/files/json.ts';
import { git, gitLine } from '../../base/git/git.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { messageFrom, type SliceMessage } from '../../plan/slice-message.ts';
import { findPhase, nextFor, planOf, questionIn, type State } from '../../plan/state.ts';
import type { PhaseView } from '../../stack/view.ts';
import type { LedgerEntry, LedgerPlace } from './ledger.ts';
import type { HostedProject } from './runner.ts';

const folderOf = ({ commit }: LedgerPlace) => `refs/yah/handover/${commit.slice(0, 12)}`;

/** `committed` are the titles of the follow-ups that the trunk's plan has. */
export function handoverOf(state: State, title: string, label: string, committed: string[]): SliceMessage {
  const phase = findPhase(planOf(state, title), label);
  const next = phase && nextFor(state, phase)?.text;
  return {
    // A question is on the pull request, and the next runner is given its answer from there.
    next: questionIn(next) === undefined ? next : undefined,
    ticks: phase?.subtasks.flatMap((task) => (task.status === 'closed' ? task.title : [])) ?? [],
    followUps: state.followUps.flatMap(({ title: text, waitsOnYou }) =>
      committed.includes(text) ? [] : { text, waitsOnYou },
    ),
  };
}

/** Follow-ups are for a person, so they go on the pull request. Until there is one, they pass from runner to runner. */
export async function leaveHandover(
  project: HostedProject,
  { ledger, entry }: { ledger: LedgerPlace; entry: LedgerEntry },
  message: SliceMessage,
  pull: PhaseView['pull'],
): Promise<void> {
  const { root } = project.checkout;
  const { mask } = await readSecrets(project.checkout);
  if (pull && message.followUps.length > 0) {
    const items = message.followUps.map(({ text }) => `- ${inlineText(mask(text))}`);
    await addComment(
      project.github,
      pull,
      ['<!-- yah:follow-ups -->', '**Follow-ups from this phase**', '', ...items].join('\n'),
    );
  }
  const input = mask(JSON.stringify(pull ? { ...message, followUps: [] } : message));
  const nothing = await gitLine(root, ['mktree'], { input: '' });
  const commit = await git(root, ['commit-tree', '--no-gpg-sign', nothing, '-m', input]);
  await project.overNetwork([
    'push',
    '--no-verify',
    'origin',
    `${commit}:${folderOf(ledger)}/${entry.wave}/${entry.branch}`,
  ]);
}

/** From the last runner of the branch that left one. */
export async function readHandover(project: HostedProject, ledger: LedgerPlace, branch: string): Promise<SliceMessage> {
  const refs = `${folderOf(ledger)}/*`;
  await project.overNetwork(['fetch', '--no-tags', 'origin', `+${refs}:${refs}`]);
  const newest = ['for-each-ref', '--sort=-version:refname', '--count=1', '--format=%(contents)', `${refs}/${branch}`];
  return messageFrom(parseJson(await gitLine(project.checkout.root, newest)));
}

// Switching and merging in a working tree.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT } from '../base/exit-codes.ts';
import { type Checkout, currentBranch, isMerging } from '../base/git/checkout.ts';
import { GitFailure, type GitOptions, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { Refusal } from '../base/refusal.ts';
import { someOf } from '../base/text/wording.ts';
import { withPlanFilesAside } from '../plan/aside.ts';
import type { Incoming } from './incoming.ts';
import type { PhaseView } from './view.ts';

export const headOf = ({ root }: Checkout) => gitLine(root, ['rev-parse', 'HEAD']);

/** The commit that a phase's branch starts from when there is no local one. */
export function startOf({ phase, pushed, base, baseTip, parent }: PhaseView): string {
  const start = pushed ?? baseTip;
  if (start) return start;
  const advice = parent ? `Run ${parent.phase.label} first.` : 'Correct its base in the plan.';
  throw new Refusal(`${phase.label} builds on ${base}, and there is no such branch. ${advice}`, EXIT.refused);
}

export async function switchTo(checkout: Checkout, view: PhaseView): Promise<void> {
  const { branch } = view.phase;
  if (currentBranch(checkout) === branch) return;
  if (!currentBranch(checkout)) await refuseToOrphan(checkout);
  await switchWith(checkout, view.local ? [branch] : ['--no-track', '--create', branch, startOf(view)]);
}

/** `git switch` with these arguments, and the plan's files and the submodules seen to. */
export async function switchWith(checkout: Checkout, args: string[]): Promise<void> {
  // Git would otherwise replace an ignored file, such as a person's .env, with the branch's.
  await withPlanFilesAside(checkout, () =>
    gitLine(checkout.root, ['switch', '--quiet', '--no-overwrite-ignore', ...args]),
  );
  await updateSubmodules(checkout);
}

async function refuseToOrphan({ root }: Checkout): Promise<void> {
  const [orphan] = (await gitLine(root, ['rev-list', '--abbrev-commit', 'HEAD', '--not', '--glob=refs/*'])).split('\n');
  if (!orphan) return;
  throw new Refusal(
    `Commit ${orphan} is on no branch, and a switch would lose it. Keep it with \`git branch <name>\`, and try again.`,
    EXIT.refused,
  );
}

/** Git leaves a submodule where it was, and the next commit would then undo the branch's move of it. */
async function updateSubmodules({ root }: Checkout): Promise<void> {
  if (existsSync(join(root, '.gitmodules'))) await gitLine(root, ['submodule', 'update', '--quiet', '--recursive']);
}

/** Merges each into the checked-out branch. Answers false when it stops at a conflict, which it leaves in place. */
export function takeIn(checkout: Checkout, incoming: Incoming[], options?: GitOptions): Promise<boolean> {
  const { root } = checkout;
  return withPlanFilesAside(checkout, async () => {
    for (const each of incoming) {
      if (isMerging(checkout)) return false;
      const commit = await commitToMerge(root, each);
      await refuseToOverwriteIgnored(checkout, { ...each, commit });
      const message = `Merge ${each.name} into ${currentBranch(checkout)}`;
      const args =
        each.kind === 'follow'
          ? ['reset', '--keep', commit]
          : ['merge', '--ff', '--no-autostash', '--message', message, commit];
      const result = await tryGit(root, args, options);
      if (result.exitCode !== 0 && !isMerging(checkout)) throw new GitFailure(args, result);
      await updateSubmodules(checkout);
    }
    return !isMerging(checkout);
  });
}

/** Git takes an ignored file for one that can be made again, and a merge or a reset has no switch against that. */
async function refuseToOverwriteIgnored({ root }: Checkout, { kind, commit, name }: Incoming): Promise<void> {
  const range = `HEAD${kind === 'follow' ? '..' : '...'}${commit}`;
  const written = await gitRecords(root, [
    'diff',
    '--name-only',
    '--no-renames',
    '--diff-filter=AM',
    '-z',
    range,
    '--',
  ]);
  const input = written.flatMap((path) => (existsSync(join(root, path)) ? `${path}\0` : [])).join('');
  const ignored = input ? await gitRecords(root, ['check-ignore', '-z', '--stdin'], { input, accept: [1] }) : [];
  if (ignored.length === 0) return;
  throw new Refusal(
    `${name} brings its own ${someOf(ignored, 5)}, which would replace yours that git ignores. Move yours away, and try again.`,
  );
}

/**
 * Git cannot see that a squash holds the parent's commits, so a plain merge conflicts, or brings back files that this
 * branch deleted. A commit with both as parents and the squash's tree tells it, and the merge is then exact.
 */
function commitToMerge(root: string, incoming: Incoming): Promise<string> | string {
  if (incoming.kind !== 'squashed') return incoming.commit;
  const { commit, original } = incoming;
  const message = `Record that ${original.slice(0, 7)} landed as ${commit.slice(0, 7)}`;
  return gitLine(root, ['commit-tree', '-p', commit, '-p', original, '-m', message, `${commit}^{tree}`]);
}

export function conflictedFiles({ root }: Checkout): Promise<string[]> {
  return gitRecords(root, ['diff', '--name-only', '--diff-filter=U', '-z']);
}

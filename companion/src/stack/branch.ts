// Switching and merging in a working tree.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withLanded } from '../../../action/src/restack/merge.ts';
import { EXIT, Refusal } from '../base/errors.ts';
import { type Checkout, currentBranch, isMerging } from '../base/git/checkout.ts';
import { GitFailure, type GitOptions, git, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { someOf } from '../base/text/wording.ts';
import { withPlanFilesAside } from '../plan/aside.ts';
import { planPaths } from '../plan/store.ts';
import { commitAsYah, conflictedFiles } from './commit.ts';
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

/** Runs `git switch` with these arguments. It keeps the plan's files as they are, and updates the submodules. */
export async function switchWith(checkout: Checkout, args: string[]): Promise<void> {
  // Git would otherwise replace an ignored file, such as a person's .env, with the branch's.
  await withPlanFilesAside(checkout, await planPaths(checkout), () =>
    git(checkout.root, ['switch', '--quiet', '--no-overwrite-ignore', ...args]),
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
  if (existsSync(join(root, '.gitmodules'))) await git(root, ['submodule', 'update', '--quiet', '--recursive']);
}

/** In a person's checkout, merges each into the checked-out branch. Answers false when it stops at a conflict. */
export async function takeIn(checkout: Checkout, incoming: Incoming[]): Promise<boolean> {
  return withPlanFilesAside(checkout, await planPaths(checkout), async () => {
    for (const each of incoming) {
      const commit = await commitToMerge(checkout.root, each);
      const merge: Incoming = each.kind === 'squashed' ? { kind: 'merge', commit, name: each.name } : each;
      await refuseToOverwriteIgnored(checkout, merge);
      const isMerged = await mergeIn(checkout, merge);
      await updateSubmodules(checkout);
      if (!isMerged) return false;
    }
    return true;
  });
}

/** Answers false when it stops at a conflict, which it leaves in place. */
export async function mergeIn(checkout: Checkout, incoming: Incoming, options?: GitOptions): Promise<boolean> {
  const { root } = checkout;
  if (isMerging(checkout)) return false;
  const commit = await commitToMerge(root, incoming);
  const into = currentBranch(checkout);
  const how = incoming.kind === 'superseded' ? ['--no-ff', '--strategy=ours'] : ['--ff'];
  // Git's own wording, which most commit-msg hooks let through.
  const merge = [
    'merge',
    ...how,
    '--no-autostash',
    '--message',
    `Merge branch '${incoming.name}' into ${into}`,
    commit,
  ];
  const args = incoming.kind === 'follow' ? ['reset', '--keep', commit] : merge;
  const result = await tryGit(root, args, options);
  if (result.exitCode === 0) return true;
  if (!isMerging(checkout)) throw new GitFailure(args, result);
  if ((await conflictedFiles(checkout)).length > 0) return false;

  const why = await commitAsYah(checkout, `merge ${incoming.name} into ${into}`, options);
  if (!why) return true;
  await tryGit(root, ['merge', '--abort']);
  throw new Refusal(
    `${incoming.name} merges into ${into} with no conflict, but the merge could not be committed. ${why}`,
  );
}

/** Git overwrites an ignored file without asking, and neither a merge nor a reset has a flag that prevents it. */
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

async function commitToMerge(root: string, incoming: Incoming): Promise<string> {
  if (incoming.kind !== 'squashed') return incoming.commit;
  // This commit is pushed, and unlike `git commit`, the command that makes it does not read the setting.
  const signs = (await gitLine(root, ['config', '--type=bool', 'commit.gpgsign'], { accept: [1] })) === 'true';
  const asThePerson = async (args: string[]) => Buffer.from(await git(root, signs ? [...args, '-S'] : args));
  return withLanded(asThePerson, incoming.commit, [incoming.original]);
}

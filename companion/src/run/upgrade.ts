// Version 0.1 built in the person's checkout, or in worktrees of it. What such a run left uncommitted is copied to a
// build clone. The files themselves stay where they are.
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { lstatIfPresent, readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { readWorkingState } from '../base/git/files.ts';
import { git, tryGit } from '../base/git/git.ts';
import { listWorktrees } from '../base/git/worktrees.ts';
import { someOf } from '../base/text/wording.ts';
import type { Run, Survey } from './context.ts';
import { readPlanEntries, sessionsIn } from './records/spend.ts';
import { enterBuildClone, notWork } from './workspace.ts';

/** `writing` is set where the run and its watchdog were both killed, and then only its time says which files were the run's. */
interface Leftovers {
  writing?: string;
  files: Record<string, { stamp: string; origin: string }>;
}

const recordPath = ({ gitDir }: Checkout) => join(gitDir, 'yah-leftovers.json');
const isRunsWorktree = ({ gitDir }: Checkout) => readIfPresent(join(gitDir, 'locked'))?.trim() === 'made by yah run';

export async function takeOverOldRun(run: Run, survey: Survey): Promise<void> {
  for (const tree of await listWorktrees(run.project.checkout)) {
    const view = survey.views.find(({ phase, landed }) => phase.branch === currentBranch(tree) && !landed);
    if (!view || !(existsSync(recordPath(tree)) || isRunsWorktree(tree))) continue;
    const paths = (await findWork(tree, lastSeen(run))).filter((path) => !notWork({ run, survey }).includes(path));
    const merging = readIfPresent(join(tree.gitDir, 'MERGE_HEAD'))?.trim();
    if (paths.length > 0 || merging) {
      const clone = await enterBuildClone({ run, survey, view });
      try {
        if (merging) await tryGit(clone.root, ['merge', '--no-commit', '--no-ff', merging]);
        for (const path of paths) {
          rmSync(join(clone.root, path), { force: true, recursive: true });
          if (lstatIfPresent(join(tree.root, path)))
            cpSync(join(tree.root, path), join(clone.root, path), { recursive: true, verbatimSymlinks: true });
        }
      } finally {
        clone.release();
      }
      run.reporter.say(
        `${view.phase.label}: an earlier run left ${someOf(paths, 5)} in ${tree.root}. The work goes on from copies in ${clone.root}, so you can discard them there.`,
      );
    }
    rmSync(recordPath(tree), { force: true });
    if (!isRunsWorktree(tree)) continue;
    // It lets go of the branch, which can then follow the run.
    await git(tree.root, ['update-ref', '--no-deref', 'HEAD', 'HEAD']);
    await git(tree.root, ['worktree', 'unlock', tree.root]);
    run.reporter.say(`Runs no longer use ${tree.root}. Remove it with \`git worktree remove --force\`.`);
  }
}

/** When the plan's last session ended, or was last known to be alive. */
function lastSeen({ spending }: Run): number {
  const sessions = sessionsIn(readPlanEntries(spending.plan ?? ''));
  return Math.max(0, ...sessions.map(({ at, ms = 0 }) => at + ms));
}

async function findWork(tree: Checkout, until: number): Promise<string[]> {
  const { writing, files = {} } = (readJsonIfSound(recordPath(tree)) ?? {}) as Partial<Leftovers>;
  const { changes } = await readWorkingState(tree);
  return changes.flatMap(({ path }) => {
    const stats = lstatIfPresent(join(tree.root, path));
    const recorded = files[path];
    if (recorded?.stamp === (stats ? `${stats.size} ${stats.mtimeMs}` : 'gone'))
      return recorded.origin === 'work' ? path : [];
    return isRunsWorktree(tree) || (writing === 'work' && (stats?.mtimeMs ?? 0) <= until) ? path : [];
  });
}

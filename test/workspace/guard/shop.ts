import { join } from 'node:path';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { guardSession } from '../../../companion/src/workspace/guard/guard.ts';
import { projectPath } from '../../rig/project.ts';

export const PROTECTED = ['main', 'master', 'develop', 'release'];

/** A repository on feat/x, one commit ahead of a bare origin that has all of its branches. */
export async function shopWithRemote(sandbox, { name = 'shop', files = {} } = {}) {
  const repo = await sandbox.repo({ 'README.md': '# Shop\n', 'src/cart.js': '', ...files }, name);
  const remote = sandbox.at(join(sandbox.root, 'origin.git'));
  const script = `git init -q --bare "$1" && git remote add origin "$1" &&
    for branch in master develop release old-branch fix-f feat/main-menu feat/x; do git branch $branch; done &&
    git push -qu origin --all && git switch -q feat/x && git commit -q --allow-empty -m Work`;
  await repo.run('sh', ['-c', script, 'sh', remote.path], { reject: true });
  return { repo, remote, refs: () => remote.git('for-each-ref') };
}

/** A clone of `repo` beside it, with no remote, and its guard. */
export async function guardedClone(sandbox, repo, { path = `${repo.path}-build`, ...request } = {}) {
  const clone = sandbox.at(path);
  await repo.git('clone', '--quiet', '--shared', '.', path);
  await clone.git('remote', 'remove', 'origin');
  const guard = guardSession(findCheckout(path), {
    checkout: findCheckout(repo.path),
    protectedBranches: PROTECTED,
    dist: projectPath('plugin/dist'),
    inherited: sandbox.env,
    ...request,
  });
  return { clone, guard };
}

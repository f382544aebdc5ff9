// Moving a branch, and all that follows from it.
import { contains, readCommit } from '../git/commits.ts';
import { readBranches, readRef, swapRef } from '../git/refs.ts';
import { need } from './access.ts';
import { refuse } from './errors.ts';
import { addToTimeline, emit } from './events.ts';
import { markClosed, markMerged, moveHead } from './pulls.ts';
import { needsPullRequest, rulesOn } from './rules.ts';

export const noCommit = '0'.repeat(40);

function followMove(hub, viewer, branch, after) {
  const before = hub.branches.get(branch);
  if (before === after) return;
  if (after) hub.branches.set(branch, after);
  else hub.branches.delete(branch);

  const head_commit = after ? { id: after, message: readCommit(hub.git, after).message } : null;
  const move = { ref: `refs/heads/${branch}`, before: before ?? noCommit, after: after ?? noCommit };
  if (after) emit(hub, viewer, 'push', { ...move, created: !before, head_commit });
  else emit(hub, viewer, 'delete', { ref: branch, ref_type: 'branch' });

  for (const pull of hub.pulls().filter(({ head, fork, state }) => head === branch && !fork && state !== 'OPEN')) {
    if (!after) addToTimeline(hub, viewer, pull, 'HeadRefDeletedEvent', { headRefName: branch });
    else if (!before && after === pull.headOid) addToTimeline(hub, viewer, pull, 'HeadRefRestoredEvent');
  }
  for (const pull of hub.openPulls()) {
    const isHead = pull.head === branch && !pull.fork;
    if (!isHead && pull.base !== branch) continue;
    if (!after) {
      addToTimeline(hub, viewer, pull, isHead ? 'HeadRefDeletedEvent' : 'BaseRefDeletedEvent', {
        headRefName: pull.head,
        baseRefName: pull.base,
      });
      markClosed(hub, viewer, pull);
    } else if (isHead) {
      moveHead(hub, viewer, pull, after);
      if (contains(hub.git, pull.baseOid, after)) markClosed(hub, viewer, pull);
    } else if (contains(hub.git, after, pull.headOid)) {
      markMerged(hub, viewer, pull, after, before);
    }
  }
}

/** Takes in what real `git push`es have done. `thorough` also finds refs that were changed with no push. */
export function noticePushes(hub, { thorough = false } = {}) {
  const tokens = hub.newPushes();
  if (tokens.length === 0 && !thorough) return;
  const pusher = hub.tokens.get(tokens.at(-1)) ?? { login: 'owner' };
  const found = readBranches(hub.git);
  for (const branch of new Set([...found.keys(), ...hub.branches.keys()]))
    followMove(hub, pusher, branch, found.get(branch));
}

/** Moves or deletes a branch whatever its rules say. `first` runs once the move is certain, before its consequences. */
export function moveBranch(hub, viewer, branch: string, after: string | undefined, first = () => {}) {
  if (!swapRef(hub.git, `refs/heads/${branch}`, hub.branches.get(branch), after)) {
    followMove(hub, { login: 'owner' }, branch, readRef(hub.git, `refs/heads/${branch}`));
    refuse(405, 'Base branch was modified. Review and try the merge again.');
  }
  first();
  followMove(hub, viewer, branch, after);
}

/** Sets or deletes branches as the API does: all of them, or none. Each update is `{ branch, before?, after?, force? }`. */
export function updateBranches(hub, viewer, updates) {
  need(hub, viewer, 'contents');
  for (const { branch, before, after, force } of updates) {
    const current = hub.branches.get(branch);
    const rules = rulesOn(hub, branch);
    if (before && before !== (current ?? noCommit)) {
      refuse(422, `Expected branch to point to "${before}" but it did not. Pull and try again.`);
    }
    if (!after && !current) refuse(422, 'Reference does not exist');
    if (!after && branch === hub.defaultBranch) refuse(422, 'Cannot delete the default branch');
    if (!after && rules.length > 0) refuse(422, 'Cannot delete this protected branch');
    if (after && hub.resolve(after) !== after) refuse(422, 'Object does not exist');
    if (!after || !current) continue;
    if (rules.some(needsPullRequest)) refuse(422, 'Changes must be made through a pull request.');
    if (!contains(hub.git, after, current) && (!force || rules.length > 0)) refuse(422, 'Update is not a fast forward');
  }
  for (const { branch, after } of updates) moveBranch(hub, viewer, branch, after);
}

export function createBranch(hub, viewer, branch: string, after: string) {
  if (hub.branches.has(branch)) refuse(422, 'Reference already exists');
  updateBranches(hub, viewer, [{ branch, after }]);
}

// The gate that keeps a stack in order: into a trunk only, and only on top of all that it was built on.
import { type Answer, listOf, MERGE_BY_HAND, type Objection, pass, readAgain, refuse, restack, wait } from './gate.ts';
import type { PullOutline } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { undoneObjection } from './squash.ts';
import { formerBaseOf, formerParentOf, parentOf } from './stack.ts';

export function stackGate(pull: InspectedPull, snapshot: Snapshot): Answer {
  const [below] = pull.nativeStack?.openBelow.slice(-1) ?? [];
  // Merging a member of GitHub's own stacks would land all below it, with no gate read and no head pinned.
  if (below) return waitFor(below);
  if (!snapshot.rules.trunks.includes(pull.base.name)) return offTrunk(pull, snapshot);

  const commits = new Set(pull.commits.map(({ sha }) => sha));
  for (const { state, head, fork, number } of snapshot.outlines.values()) {
    const isCarried = state === 'open' && head.sha !== pull.head.sha && commits.has(head.sha);
    if (isCarried && !fork && !snapshot.rules.longLived.includes(head.name)) return waitFor(number);
  }

  const parent = formerParentOf(pull, snapshot);
  const former = formerBaseOf(pull, snapshot);
  if (!parent && former && !snapshot.searched.has(former.branch)) {
    return readAgain(`What became of \`${former.branch}\` has not been read.`);
  }
  if (!parent || parent.number === pull.number) return pass(`It targets \`${pull.base.name}\`.`);
  return parent.state === 'merged' ? onMergedParent(pull, parent, snapshot) : onUnlandedParent(pull, parent, snapshot);
}

function waitFor(number: number): Objection {
  return wait(`It is stacked on #${number}, which lands first.`, `Merging #${number}.`);
}

function offTrunk(pull: InspectedPull, snapshot: Snapshot): Objection {
  const parent = parentOf(pull, snapshot);
  if (parent?.state === 'open') return waitFor(parent.number);
  if (parent?.state === 'merged') {
    return wait(`#${parent.number} has merged, and this still targets its branch.`, 'Retargeting it.');
  }
  if (parent) {
    return refuse(
      `It is stacked on #${parent.number}, which was closed without merging.`,
      `Reopen #${parent.number}, or move this off its branch.`,
    );
  }
  return refuse(
    `It targets \`${pull.base.name}\`, and yah merges only into ${listOf(snapshot.rules.trunks) || 'a trunk'}.`,
    'Change its base, or add that branch to `trunks` in the policy.',
  );
}

function onUnlandedParent(pull: InspectedPull, parent: PullOutline, snapshot: Snapshot): Answer {
  const theirs = snapshot.pulls.get(parent.number)?.commits;
  if (!theirs) return readAgain(`The commits of #${parent.number} have not been read.`);
  const ours = new Set(pull.commits.map(({ sha }) => sha));
  if (!theirs.some(({ sha }) => ours.has(sha))) return pass(`It has no commit of #${parent.number}.`);
  if (parent.state === 'open') return waitFor(parent.number);
  const fate = parent.state === 'closed' ? 'was closed without merging' : `merged only into \`${parent.base.name}\``;
  return refuse(`It carries commits of #${parent.number}, which ${fate}.`, `Take them out. Or: ${MERGE_BY_HAND}`);
}

function onMergedParent(pull: InspectedPull, parent: PullOutline, snapshot: Snapshot): Answer {
  const lastHead = pull.ancestry.get(parent.head.sha);
  const landed = pull.ancestry.get(parent.merge?.sha ?? parent.head.sha);
  if (!landed || !(lastHead || landed.inHead)) return readAgain(`It has not been compared with #${parent.number}.`);
  // GitHub calls a pull request merged wherever its commits turn up.
  if (!landed.inBase) return onUnlandedParent(pull, parent, snapshot);
  if (landed.inHead || (lastHead?.inBase && lastHead.inHead)) {
    return undoneObjection(pull, snapshot) ?? pass(`It stands on all of #${parent.number}.`);
  }
  if (lastHead?.inBase) return restack(`It lacks the last commits of #${parent.number}.`);
  // Such a merge can be clean and still wrong: a file that the parent added and this one deleted would survive.
  return restack(`#${parent.number} was squashed or rebased, and this is still built on its old commits.`);
}

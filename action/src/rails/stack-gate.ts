// The gate that keeps a stack in order: into a trunk only, and with nothing but the pull request's own changes.
import { type Content, earlierHeadsOf } from './content.ts';
import { type GateAnswer, type GateObjection, listOf, pass, readAgain, refuse, restack, wait } from './gate.ts';
import { memoOf } from './memo.ts';
import { openParentOf, relativesOf } from './relatives.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { formerBasesOf, parentOf, wasSetBack } from './stack.ts';
import { statusOf } from './statuses.ts';

export function stackGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const [below] = pull.nativeStack?.openBelow.slice(-1) ?? [];
  // Merging a member of GitHub's own stacks would land all below it, with no gate read and no head pinned.
  if (below) return waitFor(below);
  if (!snapshot.rules.trunks.includes(pull.base.name)) return offTrunk(pull, snapshot);
  const parent = openParentOf(pull, snapshot);
  if (parent) return waitFor(parent.number);

  const unread = formerBasesOf(pull, snapshot).find(({ branch }) => isUnsearched(branch, snapshot));
  if (unread) return readAgain(`What became of \`${unread.branch}\` has not been read.`);

  const content = contentOf(pull, snapshot);
  if (content?.objection) return content.objection;
  if (!needsContent(pull, snapshot)) return pass(`It targets \`${pull.base.name}\`.`);
  if (!content)
    return { ...wait('What its merge would add has not been checked.', 'The next run.'), next: 'read-content' };
  if (content.outdated) return restack(`It lacks the last changes of #${content.outdated}.`);
  // Such a merge can be clean and still wrong: a file that the parent added and this one deleted would survive.
  if (!content.isPlainRight) return restack('It is still built on commits that landed in another form.');
  return pass('Its merge adds its own changes, and nothing else.');
}

export function waitFor(number: number): GateObjection {
  return wait(`It is stacked on #${number}, which lands first.`, `Merging #${number}.`);
}

function isUnsearched(branch: string, { searched, outlines }: Snapshot): boolean {
  return !searched.has(branch) && ![...outlines.values()].some(({ head, fork }) => head.name === branch && !fork);
}

/**
 * Whether its content has to be checked: it was built on other pull requests, or relies on an earlier head's results.
 */
export function needsContent(pull: InspectedPull, snapshot: Snapshot): boolean {
  return !pull.fork && (earlierHeadsOf(pull, snapshot).length > 0 || relativesOf(pull, snapshot).length > 0);
}

/** A key made of everything that the content of its merge depends on. */
export function contentKeyOf(pull: InspectedPull, snapshot: Snapshot): string {
  const below = relativesOf(pull, snapshot).map(({ number, state, head }) => `${number}:${state}:${head.slice(0, 7)}`);
  return [pull.head.sha, pull.base.tip ?? pull.base.sha, ...below].join(' ');
}

/** The content as this run found it. A merge or a push relies only on this, never on the memo. */
export function freshContentOf(pull: InspectedPull, snapshot: Snapshot): Content | undefined {
  return pull.content?.key === contentKeyOf(pull, snapshot) ? pull.content : undefined;
}

/** The content as this run found it, or else from the memo, which saves a fetch while another gate holds the merge. */
export function contentOf(pull: InspectedPull, snapshot: Snapshot): Content | undefined {
  const noted = snapshot.rules.retryRefused ? undefined : memoOf(pull, snapshot.access).content;
  const candidates = [pull.content, noted].filter((content) => content !== undefined);
  const key = candidates.length > 0 && contentKeyOf(pull, snapshot);
  return candidates.find((content) => content.key === key);
}

/**
 * The results of earlier heads that count for this one. Until git has confirmed them, the stack gate holds the merge.
 */
export function earlierResultsFor(pull: InspectedPull, snapshot: Snapshot) {
  const content = pull.earlier.length > 0 ? contentOf(pull, snapshot) : undefined;
  return pull.earlier.flatMap((earlier) => {
    const found = content?.heads.find(({ sha }) => sha === earlier.sha);
    return content && !found ? [] : { ...earlier, hasFinalParents: found?.hasFinalParents ?? true };
  });
}

/** The newest status of a context on the head or, failing that, on a head from before a restack. */
export function effectiveStatus(pull: InspectedPull, snapshot: Snapshot, context: string) {
  const head = { sha: pull.head.sha, statuses: pull.statuses };
  for (const { sha, statuses } of [head, ...earlierResultsFor(pull, snapshot)]) {
    const status = statusOf({ statuses }, context);
    if (status) return { status, sha };
  }
  return undefined;
}

function offTrunk(pull: InspectedPull, snapshot: Snapshot): GateObjection {
  const parent = parentOf(pull, snapshot);
  if (parent?.state === 'open') return waitFor(parent.number);
  if (parent?.state === 'merged' && !wasSetBack(pull, parent)) {
    return wait(`#${parent.number} has merged, and this still targets its branch.`, 'Retargeting it.');
  }
  if (parent?.state === 'closed') {
    return refuse(
      `It is stacked on #${parent.number}, which was closed without merging.`,
      `Reopen #${parent.number}. Or revert its commits here, and change the base.`,
    );
  }
  return refuse(
    `It targets \`${pull.base.name}\`, and yah merges only into ${listOf(snapshot.rules.trunks) || 'a trunk'}.`,
    'Change its base, or add that branch to `trunks` in the policy.',
  );
}

// Which of a branch's commits belong to the pull requests below it, and what has become of those.
import type { Relative } from '../rails/relatives.ts';
import type { CommitGraph } from './commit-graph.ts';
import { type Merged, merge, withLanded } from './merge.ts';
import type { Git } from './objects.ts';

export interface Landed extends Relative {
  /** The first commit of the trunk that had all of it, and the last that had none. */
  after: string;
  before: string;
}

export class Lineage {
  readonly landed: Landed[];
  /** Open, closed, or merged into a branch that has not reached the trunk. */
  readonly unlanded: Relative[];

  constructor(
    readonly git: Git,
    readonly history: CommitGraph,
    readonly trunk: string,
    relatives: Relative[],
  ) {
    const landingOf = ({ state, landings, head }: Relative) =>
      state === 'merged' ? [...landings, head].find((commit) => history.contains(trunk, commit)) : undefined;
    this.unlanded = relatives.filter((relative) => !landingOf(relative));
    this.landed = relatives.flatMap((relative) => {
      const after = landingOf(relative);
      return after ? { ...relative, after, before: this.trunkBefore(relative, after) } : [];
    });
  }

  /** Every commit that a landed pull request ever had as its head. */
  get landedHeads(): string[] {
    return this.landed.flatMap(headsOf);
  }

  /** The last commits of other pull requests that `ours` has, and that `theirs` has only in a later form. */
  replacedIn(ours: string, theirs: string): string[] {
    const { history } = this;
    const replaced = this.landed.flatMap((relative) =>
      headsOf(relative)
        .filter((_, index) => this.hasLaterForm(theirs, relative, index) && !this.hasLaterForm(ours, relative, index))
        .flatMap((head) => history.only(head, [theirs, this.trunk])),
    );
    return history.newest(replaced.filter((commit) => history.contains(ours, commit)));
  }

  /** A commit with the tree of `theirs`, whose parents also include the commits of `ours` that it replaced. */
  joined(ours: string, theirs: string): Promise<string> {
    return withLanded(this.git, theirs, this.replacedIn(ours, theirs));
  }

  /** The merge that adds to `theirs` the own changes of `ours`, and nothing of the pull requests below it. */
  async rightMerge(ours: string, theirs: string): Promise<Merged> {
    return merge(this.git, ours, await this.joined(ours, theirs));
  }

  /** The landed pull requests that changed after this commit last took them in. */
  changedSince(commit: string): Landed[] {
    const { history } = this;
    return this.landed.filter(({ head, landings }) => {
      const finalForms = [head, ...landings, ...(history.commits.get(head)?.restackedFrom ?? [])];
      return !finalForms.some((form) => history.of(commit).has(form)) && !history.contains(commit, head);
    });
  }

  /** Whether a commit has what replaced this head of the pull request: a later force push, or its landing. */
  private hasLaterForm(commit: string, relative: Landed, index: number): boolean {
    const { history } = this;
    const [head = '', ...later] = headsOf(relative).slice(index);
    const newer = later.flatMap((each) => history.only(each, [head, relative.before]));
    return [...relative.landings, relative.after, ...newer].some((each) => history.contains(commit, each));
  }

  /**
   * The trunk just before it landed. A rebase lands several commits, which are recognised by author time and subject.
   */
  private trunkBefore({ head, baseSha }: Relative, after: string): string {
    const { history } = this;
    if (after === head) return baseSha;
    const stampOf = (commit: string) => history.commits.get(commit)?.stamp;
    const originals = new Set(history.only(head, [this.trunk]).map(stampOf));
    let before = after;
    do before = history.parentsOf(before)[0] ?? baseSha;
    while (originals.has(stampOf(after)) && originals.has(stampOf(before)) && before !== baseSha);
    return before;
  }
}

/** Oldest first. */
export function headsOf({ discarded, head }: Relative): string[] {
  return [...discarded.flatMap(({ sha }) => sha ?? []), head];
}

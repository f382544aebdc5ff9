// The commits that matter to one pull request, read once so that questions about ancestry cost no process.
import { earlierHeadsIn } from '../rails/restack-message.ts';
import { type Git, linesOf, recordsOf } from './objects.ts';

interface GraphCommit {
  tree: string;
  parents: string[];
  /** The author's time and the subject, which a rebase keeps. */
  stamp: string;
  restackedFrom: string[];
}

export class CommitGraph {
  private readonly ancestries = new Map<string, Set<string>>();

  /** Newest first. What all the tips have in common is left out. */
  private constructor(readonly commits: ReadonlyMap<string, GraphCommit>) {}

  static async read(git: Git, tips: string[]): Promise<CommitGraph> {
    const common = await linesOf(git, ['merge-base', '--octopus', '--all', ...tips]);
    const log = ['log', '-z', '--topo-order', '--no-show-signature', '--format=%H%n%T%n%P%n%at %B'];
    const entries = (await recordsOf(git, [...log, ...tips, '--not', ...common, '--'])).map((record) => {
      const [id = '', tree = '', parents = '', stamp = ''] = record.split('\n');
      return [id, { tree, parents: parents.split(' ').filter(Boolean), stamp, restackedFrom: earlierHeadsIn(record) }];
    });
    return new CommitGraph(new Map(entries as [string, GraphCommit][]));
  }

  /** The commit and its ancestors. */
  of(tip: string): Set<string> {
    const known = this.ancestries.get(tip);
    if (known) return known;
    const found = new Set(this.commits.has(tip) ? [tip] : []);
    for (const commit of found) {
      for (const parent of this.parentsOf(commit)) if (this.commits.has(parent)) found.add(parent);
    }
    this.ancestries.set(tip, found);
    return found;
  }

  contains(tip: string, commit: string): boolean {
    return !this.commits.has(commit) || this.of(tip).has(commit);
  }

  parentsOf(commit: string): string[] {
    return this.commits.get(commit)?.parents ?? [];
  }

  /** The commits that `tip` has and none of the `others` has. */
  only(tip: string, others: string[]): string[] {
    return [...this.of(tip)].filter((commit) => !others.some((other) => this.contains(other, commit)));
  }

  /** Those of the commits that none of the others descends from. */
  newest(commits: string[]): string[] {
    const distinct = [...new Set(commits)];
    const parents = new Set(distinct.flatMap((commit) => this.parentsOf(commit)));
    return distinct.filter((commit) => !parents.has(commit));
  }
}

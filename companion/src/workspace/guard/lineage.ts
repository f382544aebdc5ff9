export interface History {
  head: string;
  /** Each commit's parents, first parent first. */
  parents: Map<string, string[]>;
  /** Every other branch. One that is also on a remote appears once for each copy. */
  tips: { branch: string; commit: string }[];
}

/**
 * The branches that HEAD may have been cut from: the nearest on its first-parent chain. Where that is a trunk, also
 * the nearest branch merged in since, because git cannot tell a base synced by a merge from any other merged branch.
 */
export function cutFrom({ head, parents, tips }: History, trunks: string[]): string[] {
  const chain = [...firstParents(head, parents)];
  const depthOf = new Map(chain.map((commit, depth) => [commit, depth]));
  const forks = tips.map(({ branch, commit }) => {
    const own = new Set<string>();
    for (const ancestor of firstParents(commit, parents)) {
      const depth = depthOf.get(ancestor);
      if (depth !== undefined) return { branch, own, depth };
      own.add(ancestor);
    }
    return { branch, own, depth: Infinity };
  });

  const trunkDepth = Math.min(chain.length, ...forks.filter(({ branch }) => trunks.includes(branch)).map(depth));
  const nearer = forks.filter((fork) => fork.depth < trunkDepth);
  if (nearer.length > 0) {
    // A branch that leaves from HEAD itself may be a child, so it does not end the search.
    const nearest = Math.min(...nearer.map(depth).filter((each) => each > 0));
    return nearer.filter((fork) => fork.depth <= nearest).map(({ branch }) => branch);
  }
  for (const commit of chain.slice(0, trunkDepth)) {
    const mergedIn = parents.get(commit)?.slice(1) ?? [];
    const sources = forks.filter(({ own }) => mergedIn.some((parent) => own.has(parent))).map(({ branch }) => branch);
    if (sources.length > 0 && !sources.some((branch) => trunks.includes(branch))) return sources;
  }
  return [];
}

const depth = (fork: { depth: number }) => fork.depth;

function* firstParents(from: string, parents: History['parents']): Generator<string> {
  for (let commit: string | undefined = from; commit; commit = parents.get(commit)?.[0]) yield commit;
}

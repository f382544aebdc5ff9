/** Runs git and gives its output. Exit code 1 is git's "no", and any higher one throws. */
export type Git = (args: string[]) => Promise<Buffer>;

/** A repository that is used only for its objects: nothing in it is checked out or run. */
export interface Objects {
  git: Git;
  /** Runs a git command that reaches `origin`, and throws unless it succeeds. */
  remote(args: string[]): Promise<unknown>;
}

/** Git could not answer. It holds the pull request that was being looked at, and no other. */
export class GitProblem extends Error {}

/** The commits that join two histories for a merge are thrown away, so they need nobody's name or key. */
export const SCRATCH_IDENTITY = {
  GIT_AUTHOR_NAME: 'yah',
  GIT_AUTHOR_EMAIL: 'yah@users.noreply.github.com',
  GIT_COMMITTER_NAME: 'yah',
  GIT_COMMITTER_EMAIL: 'yah@users.noreply.github.com',
};

export const lineOf = async (git: Git, args: string[]) => (await git(args)).toString().trimEnd();
export const linesOf = async (git: Git, args: string[]) => (await lineOf(git, args)).split('\n').filter(Boolean);
export const recordsOf = async (git: Git, args: string[]) => (await git(args)).toString().split('\0').slice(0, -1);

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc'];

/** Brings in these commits with their history, and gives those that origin does not have. Name branch tips first. */
export async function fetchCommits({ remote }: Objects, commits: string[]): Promise<string[]> {
  const succeeds = (wanted: string[]) =>
    remote([...FETCH, '--no-write-fetch-head', 'origin', ...wanted]).then(
      () => true,
      () => false,
    );
  const [first = '', ...rest] = new Set(commits);
  if (await succeeds([first, ...rest])) return [];
  // One commit that is gone fails the whole fetch. If even the first fails, origin is out of reach.
  await remote([...FETCH, '--no-write-fetch-head', 'origin', first]);
  const missing: string[] = [];
  for (const commit of rest) if (!(await succeeds([commit]))) missing.push(commit);
  return missing;
}

export async function fetchBranch({ git, remote }: Objects, branch: string): Promise<string> {
  await remote([...FETCH, 'origin', `refs/heads/${branch}`]);
  return lineOf(git, ['rev-parse', 'FETCH_HEAD']);
}

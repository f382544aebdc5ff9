import type { GitHub } from '../../../action/src/github/client.ts';
import { workflowPath } from '../../../action/src/rails/names.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { commitOf, GitFailure, type GitOptions, git, gitLine, objectId, tryGit } from '../base/git/git.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { connectCheckout, originUrl } from '../base/github/connect.ts';
import type { RunBranches } from '../workspace/branches.ts';
import { type GitHistory, historyOf } from './history.ts';

/** A checkout and what lies behind it: GitHub, some other remote, or nothing. */
export interface Project {
  checkout: Checkout;
  github?: GitHub;
  hasOrigin: boolean;
  /** The default branch, where git can name one. */
  trunk?: string;
  history: GitHistory;
  /** In a run, the phases' branches as it has them, which stand in for the person's own. */
  runBranches?: RunBranches;
  /** Runs a git command that talks to origin. They take turns, since each writes the remote-tracking refs. */
  overNetwork(args: string[], options?: GitOptions & { cwd?: string }): Promise<string>;
}

const NETWORK_MINUTES = 15;

export async function openProject(checkout: Checkout, signal?: AbortSignal): Promise<Project> {
  const [url, github] = await Promise.all([originUrl(checkout), connectCheckout(checkout)]);
  if (url && !(await commitOf(checkout.root, 'refs/remotes/origin/HEAD'))) {
    // Only a clone records the default branch, and guessing it could mean reading the wrong policy.
    await tryGit(checkout.root, ['remote', 'set-head', 'origin', '--auto'], { env: unattended(), signal });
  }
  let turn: Promise<unknown> = Promise.resolve();
  return {
    checkout,
    github: url ? github : undefined,
    hasOrigin: url !== undefined,
    trunk: (await findTrunk(checkout))?.name,
    history: historyOf(checkout.root),
    overNetwork(args, { cwd = checkout.root, env } = {}) {
      const result = turn.then(() => gitOverNetwork(cwd, args, { env, signal }));
      turn = result.catch(() => {});
      return result;
    },
  };
}

/** The checkout as it is, with nothing asked of origin or GitHub. */
export async function localProject(checkout: Checkout): Promise<Project> {
  return {
    checkout,
    hasOrigin: false,
    trunk: (await findTrunk(checkout))?.name,
    history: historyOf(checkout.root),
    overNetwork: () => Promise.reject(new Error('Origin is out of reach.')),
  };
}

/** Brings origin's copies of these branches up to date, and drops those that origin has deleted. */
export async function fetchBranches(project: Project, branches: string[]): Promise<void> {
  if (!project.hasOrigin) return;
  // A pattern may match nothing, where a plain name that is missing would fail the whole fetch.
  const refspecs = [...new Set(branches)].map((name) => `+refs/heads/${name}*:refs/remotes/origin/${name}*`);
  await project.overNetwork([
    'fetch',
    '--verbose',
    '--prune',
    // With fetch.pruneTags, pruning would delete the tags that a person has not pushed.
    '--no-prune-tags',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-auto-maintenance',
    'origin',
    ...refspecs,
  ]);
}

/** For a fork, or after a squash and a deleted branch, only GitHub's own ref holds a pull request's last commit. */
export async function fetchHeadOf(project: Project, pull: { number: number; head: { sha: string } }): Promise<void> {
  if (await project.history.has(pull.head.sha)) return;
  await project.overNetwork(['fetch', '--no-tags', 'origin', `refs/pull/${pull.number}/head`]);
}

export interface Tips {
  local(branch: string): string | undefined;
  pushed(branch: string): string | undefined;
}

export async function readTips({ checkout }: Project): Promise<Tips> {
  const format = '--format=%(refname) %(objectname)';
  const listed = await gitLine(checkout.root, ['for-each-ref', format, 'refs/heads', 'refs/remotes/origin']);
  const tips = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  return {
    local: (branch) => tips.get(`refs/heads/${branch}`),
    pushed: (branch) => tips.get(`refs/remotes/origin/${branch}`),
  };
}

async function gitOverNetwork(cwd: string, args: string[], { env, signal }: GitOptions): Promise<string> {
  // Node 20 collects a timeout that only `any` holds, which then never fires. The catch below keeps this one alive.
  const timeout = AbortSignal.timeout(NETWORK_MINUTES * 60_000);
  try {
    return await git(cwd, args, {
      env: { ...unattended(), ...env },
      signal: AbortSignal.any(signal ? [timeout, signal] : [timeout]),
    });
  } catch (error) {
    if (!timeout.aborted) throw error;
    const stderr = `origin did not answer in ${NETWORK_MINUTES} minutes. See whether git waits for a password.`;
    throw new GitFailure(args, { exitCode: 1, stdout: '', stderr });
  }
}

function unattended(): NodeJS.ProcessEnv {
  return process.stdin.isTTY && !process.env.YAH_DRIVER ? {} : { GIT_TERMINAL_PROMPT: '0' };
}

/** Whether origin's default branch, as last fetched, has this workflow file. */
export async function hasWorkflow({ checkout, trunk }: Project, file: string): Promise<boolean> {
  return (await objectId(checkout.root, `refs/remotes/origin/${trunk}:${workflowPath(file)}`)) !== undefined;
}

// Reads where a checkout stands: its plan, its branches, its pull requests and its run. Never uses the network.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { quietly } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { prodLine, trunksOf } from '../../base/git/long-lived.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { runCopyPath } from '../../plan/paths.ts';
import type { PlannedPhase } from '../../plan/plan-file.ts';
import type { Amounts } from '../../plan/reader/bet.ts';
import { resolveStack, type StackedPhase } from '../../plan/stack.ts';
import { isInFile, type Next, nextFor, type Plan, type State } from '../../plan/state.ts';
import { type RunStatus, readRunStatus } from '../../run/status.ts';
import { type Branches, commitsBeyond, commitsSince, isCommitted, readBranches } from './branches.ts';
import { type CachedPull, type PullCache, readPullCache, waitsForARun } from './pull-cache.ts';

type Planned = Pick<PlannedPhase, 'label' | 'after' | 'doneWhen' | 'files'>;

/** Everything that needs the Markdown parser. The stamps show when a cached copy is out of date. */
export interface Parsed {
  state: State;
  planned: Planned[];
  appetite?: Amounts;
  foreignSkills: string[];
  planFileProblem?: string;
  stamp: string;
  planFilePaths: string[];
  planFileStamp: string;
}

export type ShownPhase = StackedPhase &
  Partial<Planned> & {
    pull?: CachedPull;
    /** Commits of its own, and commits of its base that it lacks. Only a full view counts them. */
    ahead?: number;
    behind?: number;
  };

export interface Where {
  project: string;
  branch?: string;
  trunk?: string;
  branches?: Branches;
  /** For a branch with no upstream: how far it is from what it builds on. */
  aheadOfBase?: { base: string; commits: number };
  state: State;
  stack: ShownPhase[];
  phase?: ShownPhase;
  next?: Next & { laterCommits: number };
  github?: PullCache;
  prod?: string;
  appetite?: Amounts;
  run?: RunStatus;
  /** The state file was stashed or on another branch, so a run's edits are not in it. */
  leftByRun: boolean;
  planFileProblem?: string;
}

export async function readWhere(checkout: Checkout, parsed: Parsed, github = readPullCache(checkout)): Promise<Where> {
  const { state, planned, appetite, planFileProblem } = parsed;
  const branch = currentBranch(checkout);
  const mentioned = (state.plan ? resolveStack(state.plan, 'HEAD') : []).flatMap((phase) => [phase.branch, phase.base]);
  const [found, committed] = await Promise.all([
    findTrunk(checkout).catch(() => undefined),
    nextFor(state, state.current) !== undefined && isInFile(state) && isCommitted(checkout, state.name),
  ]);
  const trunk = found?.name;
  const pull = github?.pulls.find(({ head }) => head === branch);
  const branches = await readBranches(checkout, [...mentioned, trunk ?? 'HEAD', pull?.base ?? 'HEAD'], branch);

  const stack = state.plan ? viewStack(state.plan, trunk, planned, github?.pulls) : [];
  const phase = stack.find(({ line }) => line === state.current?.line);
  const onTrunk = branch === undefined || branch === trunk || trunksOf(checkout).includes(branch);
  const base = onTrunk ? undefined : (stack.find((each) => each.branch === branch)?.base ?? pull?.base ?? trunk);
  const next = nextFor(state, state.current);
  const work = phase ?? (branch === undefined ? undefined : { branch, base });
  const standsOn = [base, trunk].find((name) => base && name && branches?.refsOf(name).length);
  const [laterCommits, commits] = await Promise.all([
    next && work && branches && commitsSince(checkout, next, { ...work, name: state.name, trunk }, branches, committed),
    standsOn && branches && !branches.upstream ? commitsBeyond(checkout, 'HEAD', branches.refsOf(standsOn)) : undefined,
  ]);
  return {
    project: basename(checkout.mainRoot),
    branch,
    trunk,
    branches,
    aheadOfBase: standsOn && commits !== undefined ? { base: standsOn, commits } : undefined,
    state,
    stack,
    phase,
    next: nextOfBuiltPlan(state, stack, branches) ?? (next && { ...next, laterCommits: laterCommits ?? 0 }),
    github,
    appetite,
    prod: quietly(() => prodLine(checkout)),
    run: quietly(() => readRunStatus(checkout)),
    leftByRun: existsSync(runCopyPath(checkout)),
    planFileProblem,
  };
}

/** Nobody is there to write NEXT when the last pull request merges, or when a revision leaves no phase to build. */
function nextOfBuiltPlan({ kind, next }: State, stack: ShownPhase[], branches?: Branches): Where['next'] {
  const submitted = stack.filter(({ pr, pull }) => pr ?? pull);
  if (kind !== 'done' || submitted.length === 0) return undefined;
  const saying = (text: string) => ({ text, more: 0, line: next?.line ?? 0, laterCommits: 0 });
  if (submitted.some(({ pull }) => waitsForARun(pull)))
    return saying('Bring the stack in line with the revised plan: yah run --plan');
  if (submitted.some(({ pull }) => pull?.state !== 'merged')) return undefined;
  const isStale = submitted.some(({ branch }) => branches?.refsOf(branch).includes(`refs/heads/${branch}`));
  return saying(`Everything has merged. ${isStale ? 'Run yah sync.' : 'Choose the next task with /yah:auto.'}`);
}

export function viewStack(plan: Plan, trunk = 'main', planned: Planned[] = [], pulls: CachedPull[] = []): ShownPhase[] {
  return resolveStack(plan, trunk).map((phase) => {
    const { after, doneWhen, files } = planned.find(({ label }) => label === phase.label) ?? {};
    const ofBranch = pulls.filter(({ head }) => head === phase.branch);
    // A branch's name may have served an earlier plan, so only an open PR is taken for a phase that has not begun.
    const unnamed = ofBranch.find(({ state }) => state === 'open' || phase.status !== 'open');
    const pull = phase.pr ? pulls.find(({ number }) => number === phase.pr) : unnamed;
    return { ...phase, after, doneWhen, files, pull };
  });
}

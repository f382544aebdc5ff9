import type { PhaseRecord } from '../map/record.ts';

/** A merge commit is preferred, since it leaves the children's heads, checks and verdicts standing. */
export const MERGE_METHODS = ['merge', 'squash', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface Actor {
  /** Without the `[bot]` that GitHub adds in some places and not in others. */
  login: string;
  bot: boolean;
}

export interface CommitStatus {
  context: string;
  state: 'pending' | 'success' | 'failure' | 'error';
  description: string;
  creator?: Actor;
  createdAt?: number;
  url?: string;
}

/** A workflow run is `unapproved` while it waits for a person to let it start. */
export type CheckOutcome = 'pending' | 'passed' | 'neutral' | 'skipped' | 'cancelled' | 'failed' | 'unapproved';

export interface CheckRun {
  /** Grows with each re-run. For an Actions job it is also the job's id. */
  id: number;
  name: string;
  outcome: CheckOutcome;
  url?: string;
  completedAt?: number;
  suiteId: string;
}

export interface CheckSuite {
  id: string;
  appId?: number;
  outcome: CheckOutcome;
  url: string;
  createdAt?: number;
  /** Present when Actions made the suite. */
  workflow?: { file: string; name: string; event: string; runNumber: number };
}

export type PullEvent = { at: number; actor?: Actor } & (
  | { kind: 'labeled'; label: string }
  | { kind: 'retargeted'; from: string }
  | { kind: 'force-pushed'; before?: string }
  | { kind: 'dequeued'; reason: string }
  | { kind: 'base-deleted' | 'readied' | 'reopened' | 'branch-restored' }
);

/** What is cheap to read for every pull request of a repository. Times are in epoch milliseconds. */
export interface PullOutline {
  id: string;
  number: number;
  url: string;
  title: string;
  body: string;
  record?: PhaseRecord;
  /** Why the record in the body cannot be read. */
  recordProblem?: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  fork: boolean;
  author?: Actor;
  /** `tip` is where the branch is now, and is absent once it is deleted. */
  head: { name: string; sha: string; tip?: string };
  /** For a merged pull request, the base is where it merged. */
  base: { name: string; sha: string; tip?: string };
  /** Its oldest commits, which any branch that was cut from it has too. */
  firstCommits: string[];
  /** If the head is a restack by the Action: the heads before it, newest first. */
  restackedFrom: string[];
  createdAt: number;
  closedAt?: number;
  /** `keptHead` is false after a squash or a rebase, and is not read for a mere outline. */
  merge?: { sha?: string; by?: Actor; keptHead?: boolean };
  labels: string[];
  /** Oldest first. */
  events: PullEvent[];
  /** The newest status of each context on the head, whoever wrote it. */
  statuses: CommitStatus[];
  /** When CI first heard of the head, which is the nearest that GitHub tells to the time of the push. */
  pushedAt?: number;
}

export interface PullFile {
  path: string;
  change: 'added' | 'changed' | 'removed' | 'renamed';
}

/** Anything that someone has written on a pull request. */
export interface Remark {
  id: string;
  body: string;
  url: string;
  author?: Actor;
  at: number;
  isHidden: boolean;
  /** Whether its author has write access, which GitHub tells only of reviews and their threads. */
  canPush?: boolean;
}

export interface Comment extends Remark {
  /** The token in use wrote it. */
  own: boolean;
}

export interface PullReview extends Remark {
  /** GitHub's, such as `CHANGES_REQUESTED`. */
  state: string;
}

export interface Thread {
  id: string;
  isResolved: boolean;
  /** Its lines have changed since, so their numbers are those of the commit that it `startedOn`. */
  isOutdated: boolean;
  startedOn?: string;
  path: string;
  /** Absent for a thread on a whole file. Lines that `areRemoved` are numbered as in the base. */
  lines?: { first: number; last: number; areRemoved: boolean };
  remarks: Remark[];
}

/** Each list is oldest first. */
export interface Discussion {
  comments: Comment[];
  /** Every review that has been sent and not dismissed, whoever wrote it. */
  submitted: PullReview[];
  threads: Thread[];
}

/** Classic protection and rulesets together. */
export interface BranchRules {
  requiredChecks: { name: string; appId?: number }[];
  /** What a ruleset requires without naming a check: code scanning, or an organisation's workflows. */
  requiredResults: string[];
  forbiddenMethods: MergeMethod[];
  resolvedThreads: boolean;
  /** Known only of rulesets. */
  dismissesStaleReviews: boolean;
  mergeQueue: boolean;
}

type MergeState = 'CLEAN' | 'HAS_HOOKS' | 'UNSTABLE' | 'BLOCKED' | 'BEHIND' | 'DIRTY' | 'UNKNOWN';

export interface PullRequest extends PullOutline, Discussion {
  mergeable: 'yes' | 'conflicting' | 'unknown';
  /** `BEHIND` means that strict checks want the branch updated. */
  mergeState: MergeState;
  /** The standing review of each person with write access. */
  reviews: { author?: Actor; state: 'approved' | 'changes-requested' }[];
  reviewRequired: boolean;
  checkRuns: CheckRun[];
  checkSuites: CheckSuite[];
  files: PullFile[];
  fileCount: number;
  commits: { sha: string; statuses: CommitStatus[]; judge?: CommitStatus }[];
  /** The parent of its first commit. */
  startsFrom?: string;
  baseRules: BranchRules;
  headProtected: boolean;
  queued?: { by?: Actor };
  /** Present for a member of one of GitHub's own stacks. */
  nativeStack?: { number: number; openBelow: number[]; isTop: boolean };
  /** The trees of the head and of the base's tip. */
  headTree?: string;
  baseTree?: string;
  /** The lists that GitHub did not give in full. */
  unread: string[];
  /** The token may not read some of those. */
  refused: boolean;
}

/** What has been reported on one commit. */
export type CheckResults = Pick<PullRequest, 'statuses' | 'checkRuns' | 'checkSuites'>;
export type CommitResults = { sha: string } & CheckResults;
/** The same for the last commit of a merged pull request. */
export type MergedResults = { author?: Actor; base: { name: string } } & CheckResults;

export function hasLabel(pull: PullOutline, label: string): boolean {
  return pull.labels.some((name) => name.toLowerCase() === label);
}

export function eventsOf<Kind extends PullEvent['kind']>(pull: PullOutline, kind: Kind) {
  return pull.events.filter((event): event is PullEvent & { kind: Kind } => event.kind === kind);
}

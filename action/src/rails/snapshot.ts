import type { Content } from './content.ts';
import { AUTO_MERGE_LABEL } from './names.ts';
import {
  type CommitResults,
  hasLabel,
  type MergedResults,
  type PullOutline,
  type PullRequest,
} from './pull-request.ts';
import type { RepositoryFacts, Rules } from './rules.ts';
import type { Access } from './trust.ts';
import type { WorkflowFile } from './workflows.ts';

/** Where one commit stands to a pull request's two branches. */
export interface Ancestry {
  inHead: boolean;
  inBase: boolean;
  /** How many commits the head has that this commit lacks. */
  behindHead: number;
}

/** A pull request with the answers to what the gates asked about it, all from one request. */
export interface InspectedPull extends PullRequest {
  /** A commit that GitHub was asked about and cannot compare is there as undefined. */
  ancestry: ReadonlyMap<string, Ancestry | undefined>;
  /** The results of the heads before a restack, newest first. */
  earlier: CommitResults[];
  /** How many commits the head has that the base lacks. */
  aheadOfBase?: number;
  /** For each head that a force push replaced: whether any commit of it had a verdict. */
  discarded: ReadonlyMap<string, boolean>;
  /** For a merged one: the pull requests that use its branch, and the workflows dispatched on the trunk's tip. */
  afterMerge?: { openOnBranch: number[]; closedOnBranch: number[]; firstOnBranch?: number; dispatched: string[] };
  /** These take a request each, so they are read only when nothing else holds the merge. */
  oldNames?: string[];
  mergeBase?: string;
  content?: Content;
}

/** All that a decision may depend on. */
export interface Snapshot {
  /** Epoch milliseconds. */
  now: number;
  repository: RepositoryFacts;
  rules: Rules;
  /** Every open pull request, and the ended ones that were read. Holds the inspected ones too. */
  outlines: Map<number, PullOutline>;
  pulls: Map<number, InspectedPull>;
  /** What had reported on the last pull requests to merge into each trunk, when this run began. */
  lastMerged: MergedResults[];
  access: Access;
  /** Each trunk's workflows, and the paths of those that are switched off. */
  workflows: Map<string, WorkflowFile[]>;
  disabledWorkflows?: string[];
  /** The branch names and numbers for which every pull request has been looked up. */
  searched: Set<string | number>;
  /** For each branch that this run set out to delete: the pull requests on it that were closed already. */
  closedBeforeDeletion: Map<string, number[]>;
  /** Once this run has set out to start the build workflow: the needs of each pull request that it was started for. */
  buildsStarted?: Map<number, string[]>;
}

/** Whether anyone has asked yah to merge it. */
export function isMergeRequested(pull: PullOutline): boolean {
  const hasRecord = pull.record !== undefined || pull.recordProblem !== undefined;
  return (hasRecord && !pull.fork) || hasLabel(pull, AUTO_MERGE_LABEL);
}

export function endedWithin(days: number, pull: PullOutline, { now }: Snapshot): boolean {
  return pull.closedAt !== undefined && now - pull.closedAt < days * 86_400_000;
}

import type { Gate, GateObjection } from '../rails/gate.ts';
import { objectionsIn } from '../rails/merge-rules.ts';
import { waitBeforeRestack } from '../rails/restacking.ts';
import type { Snapshot } from '../rails/snapshot.ts';
import type { PullStep } from '../rails/steps.ts';
import { isSupervised } from '../rails/supervision.ts';
import type { Attempts, PullTask } from './attempts.ts';
import { readinessOf } from './readiness.ts';

export interface Held {
  number: number;
  url: string;
  /** The first gate that objects, with its answer. */
  gate: string;
  kind: GateObjection['kind'];
  reason: string;
  clears: string;
  /** By any gate: its parent was squashed or moved on, it conflicts, or strict checks want an update. */
  needsRestack: boolean;
  gates: Gate[];
}

/** What a run did or, in a dry run, would do. */
export interface Report {
  /** `head` is the branch, and `sha` the commit of it that merged. */
  merged: { number: number; url: string; head: string; into: string; sha: string }[];
  enqueued: number[];
  retargeted: { number: number; from: string; to: string }[];
  /** Given a commit that merges the trunk in, or that starts the trunk's checks. */
  restacked: number[];
  /** Added to one of GitHub's own stacks. */
  linked: number[];
  /** Reopened, after the deletion of their base had closed them. */
  restored: number[];
  deleted: string[];
  dispatched: { workflow: string; branch: string }[];
  /** Those whose map or status comment was written. */
  drawn: number[];
  held: Held[];
  /** What should have been done and was not. */
  problems: string[];
  /** Remarks that need no repair. */
  notes: string[];
  /** GitHub could not answer yet, and no event will say when it can. */
  unsettled: boolean;
  /** How many runs in a row may check again, when a pull request waits only for something that raises no event. */
  rechecks: number;
  /** The token may not write. */
  readOnly: boolean;
  defaultBranch: string;
}

export function emptyReport(defaultBranch: string): Report {
  const lists = {
    merged: [],
    enqueued: [],
    retargeted: [],
    restacked: [],
    linked: [],
    restored: [],
    deleted: [],
    dispatched: [],
    drawn: [],
  };
  return { ...lists, held: [], problems: [], notes: [], unsettled: false, rechecks: 0, readOnly: false, defaultBranch };
}

export function recordStep(report: Report, step: PullStep): void {
  const { number, url, head, base } = step.pull;
  if (step.kind === 'merge') report.merged.push({ number, url, head: head.name, into: base.name, sha: head.sha });
  if (step.kind === 'enqueue') report.enqueued.push(number);
  if (step.kind === 'retarget') report.retargeted.push({ number, from: base.name, to: step.to });
  if (step.kind === 'restack') report.restacked.push(number);
  if (step.kind === 'link') report.linked.push(number);
  if (step.kind === 'restore') report.restored.push(number);
  if (step.kind === 'delete') report.deleted.push(head.name);
  if (step.kind === 'dispatch') report.dispatched.push({ workflow: step.workflow, branch: base.name });
}

export function heldIn(snapshot: Snapshot, attempts: Attempts): Held[] {
  return [...snapshot.pulls.values()]
    .filter((pull) => pull.state === 'open' && isSupervised(pull, snapshot))
    .sort((a, b) => a.number - b.number)
    .flatMap((pull) => {
      const { gates } = readinessOf(pull, snapshot, attempts);
      const objections = objectionsIn(gates);
      const first = objections.find(({ next }) => !next) ?? objections[0];
      if (!first) return [];
      const { name: gate, kind, reason, clears } = first;
      const needsRestack = objections.some((objection) => objection.needsRestack);
      return { number: pull.number, url: pull.url, gate, kind, reason, clears, needsRestack, gates };
    });
}

/** How many runs in a row may look at it again. None if an event or a person has to come first. */
export function rechecksFor({ number, gates }: Held, snapshot: Snapshot): number {
  const [pull, objections] = [snapshot.pulls.get(number), objectionsIn(gates)];
  // A restack does not wait for the other gates. Until it is made, the pull request may conflict and so raise no event.
  const first = pull && waitBeforeRestack(pull, objections, snapshot);
  const waits = (first ? [first] : objections).flatMap(({ rechecks = 0, next }) => (next ? [] : rechecks));
  return waits.length > 0 ? Math.min(...waits) : 0;
}

/** Completes "Could not …". */
export function describeTask(task: PullTask): string {
  const { number, head } = task.pull;
  switch (task.kind) {
    case 'retarget':
      return `retarget #${number} to \`${task.to}\``;
    case 'restore':
      return `reopen #${number}`;
    case 'delete':
      return `delete \`${head.name}\``;
    case 'dispatch':
      return `dispatch \`${task.workflow}\``;
    case 'draw':
      return `update the map and status of #${number}`;
    case 'carry':
      return `post yah's statuses on the new head of #${number}`;
    case 'link':
      return `add #${number} to one of GitHub's own stacks`;
    case 'restack':
    case 'merge':
    case 'enqueue':
    case 'dequeue':
      return `${task.kind} #${number}`;
    default:
      return `read all of #${number}`;
  }
}

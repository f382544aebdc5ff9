import { GitHubError } from '../github/errors.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import type { PullStep } from '../rails/steps.ts';

const MOST_ATTEMPTS = 4;
export const MOST_IN_ONE_WRITE = 10;

export type PullTask = PullStep | { kind: 'draw'; pull: InspectedPull };

/** The task of merging or queueing it. Any method will do here, since attempts are not counted by method. */
export function mergeTask(pull: InspectedPull): PullTask {
  return pull.baseRules.mergeQueue ? { kind: 'enqueue', pull } : { kind: 'merge', pull, method: 'merge' };
}

/** Asking again would get the same answer. */
export function isDenial(error: GitHubError): boolean {
  return error.kind === 'forbidden' || /refusing to allow/i.test(error.message);
}

export function lacksPermission(error: GitHubError): boolean {
  return error.kind === 'forbidden' && /not accessible by/i.test(error.message);
}

export const lacksNativeStacks = (task: PullTask, error?: GitHubError) =>
  task.kind === 'link' && error?.kind === 'not-found';

/** Counts how often a run has tried each thing, so that it ends however GitHub or people behave. */
export class Attempts {
  private readonly counts = new Map<string, number>();
  private readonly failures = new Map<string, GitHubError>();
  /** A permission that the token lacks for one pull request, it lacks for all. */
  private readonly deniedKinds = new Map<PullTask['kind'], GitHubError>();

  /** Gives the number of this attempt. */
  begin(task: PullTask): number {
    const count = (this.counts.get(keyOf(task)) ?? 0) + 1;
    this.counts.set(keyOf(task), count);
    this.failures.delete(keyOf(task));
    return count;
  }

  fail(task: PullTask, error: GitHubError): void {
    this.failures.set(keyOf(task), error);
    if (lacksPermission(error) || lacksNativeStacks(task, error)) this.deniedKinds.set(task.kind, error);
    const isHopeless = isDenial(error) || (task.kind === 'dispatch' && !error.passesWithTime);
    if (isHopeless) this.close(task);
  }

  close(task: PullTask): void {
    this.counts.set(keyOf(task), MOST_ATTEMPTS);
  }

  isNew(task: PullTask): boolean {
    return !this.counts.has(keyOf(task));
  }

  mayTry(task: PullTask): boolean {
    return !this.deniedKinds.has(task.kind) && (this.counts.get(keyOf(task)) ?? 0) < MOST_ATTEMPTS;
  }

  failureOf(task: PullTask): GitHubError | undefined {
    return this.failures.get(keyOf(task)) ?? this.deniedKinds.get(task.kind);
  }
}

function keyOf(task: PullTask): string {
  const { number, head, base, nativeStack } = task.pull;
  if (task.kind === 'dispatch') return `dispatch ${task.workflow} ${base.name} ${base.tip}`;
  // What these read is good for one tip of the base.
  const tip = task.kind.startsWith('read-') ? base.tip : '';
  return [task.kind, number, head.sha, base.name, tip, nativeStack ? 'native' : ''].join(' ');
}

/** Pairs each item with its outcome. A request that fails as a whole is the outcome of all. */
export async function outcomesOf<Item, Result>(items: Item[], send: () => Promise<(Result | GitHubError)[]>) {
  const results = await send().catch((error: unknown) => {
    if (error instanceof GitHubError && error.kind !== 'unauthorized') return items.map(() => error);
    throw error;
  });
  const lost = new GitHubError('unavailable', 'GitHub gave no result.');
  return items.map((item, index): [Item, Result | GitHubError] => [item, results[index] ?? lost]);
}

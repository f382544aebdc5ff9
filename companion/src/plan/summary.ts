// What the statusline and the prompt hook know of the plan, without parsing it. No process, no library.

import { checkoutKey, dataPath } from '../base/config/data-folder.ts';
import { quietly } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { stampOf, stateSources } from './paths.ts';
import { resolveStack } from './stack.ts';
import { nextFor, type State } from './state.ts';

interface PhaseSummary {
  label: string;
  title: string;
  /** Counts from 1. */
  position: number;
  branch: string;
  /** Undefined when it is the trunk by default. */
  base?: string;
  pr?: number;
  next?: string;
}

export interface PlanSummary {
  /** STATE.md has changed since this was written. */
  stale: boolean;
  kind: State['kind'];
  plan?: { title: string; done: number; total: number };
  phase?: PhaseSummary;
  next?: string;
  waitingOnYou: number;
}

interface SavedSummary extends Omit<PlanSummary, 'stale' | 'phase'> {
  v: 1;
  root: string;
  stamp: string;
  /** Those under way, so that the summary holds on whichever branch is checked out. */
  phases: PhaseSummary[];
}

export const summaryPath = (checkout: Checkout) => dataPath(`where-${checkoutKey(checkout)}.json`);

export function readPlanSummary(checkout: Checkout): PlanSummary | undefined {
  return summaryFrom(readJsonIfSound(summaryPath(checkout)), currentBranch(checkout), stampOf(stateSources(checkout)));
}

/** Pure, for the mod too. `stamp` is that of the plan's files as they are now. */
export function summaryFrom(json: unknown, branch: string | undefined, stamp: string): PlanSummary | undefined {
  const saved = json as SavedSummary | undefined;
  if (saved?.v !== 1) return undefined;
  const phase = saved.phases.find((each) => each.branch === branch) ?? saved.phases[0];
  return {
    stale: withoutInodes(saved.stamp) !== withoutInodes(stamp),
    kind: saved.kind,
    plan: saved.plan,
    phase,
    next: phase ? phase.next : saved.next,
    waitingOnYou: saved.waitingOnYou,
  };
}

/** Claude Code does not tell a mod a file's inode. */
const withoutInodes = (stamp: string) => stamp.replace(/(?<=^|,)\d+:/g, '');

/** Take `stamp` before reading the state, unless you hold the plan's lock. */
export function savePlanSummary(checkout: Checkout, state: State, stamp = stampOf(stateSources(checkout))): void {
  const { kind, plan, current } = state;
  const phases = (plan ? resolveStack(plan, '') : []).flatMap(({ label, title, branch, base, pr }, index) => {
    const phase = plan?.phases[index];
    if (phase !== current && phase?.status !== 'doing') return [];
    return {
      label,
      title,
      position: index + 1,
      branch,
      base: base || undefined,
      pr,
      next: nextFor(state, phase)?.text,
    };
  });
  const done = plan?.phases.filter(({ status }) => status === 'closed').length ?? 0;
  const saved: SavedSummary = {
    v: 1,
    root: checkout.root,
    stamp,
    kind,
    plan: plan && { title: plan.title, done, total: plan.phases.length },
    phases,
    next: state.next?.text,
    waitingOnYou: state.waitingOnYou.length,
  };
  // A data folder that cannot be written must not fail an edit that is already made.
  quietly(() => writeCache(summaryPath(checkout), saved));
}

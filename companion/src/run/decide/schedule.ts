// Which phases move now. Pure.
import picomatch from 'picomatch';
import type { Step } from './next-step.ts';

export interface PhaseToSchedule {
  label: string;
  step: Step;
  /** The unlanded phase that it stands on. */
  parent?: string;
  /** What the plan says it will touch. */
  files: string[];
  /** It has not begun in this run, and the plan has it open. */
  isNew: boolean;
}

interface Capacity {
  busy: Set<string>;
  stuck: Set<string>;
  jobs: number;
}

/** Bottom-up, so that a fix below is made before more is built above it. A waiting phase keeps its place. */
export function schedule<Each extends PhaseToSchedule>(candidates: Each[], { busy, stuck, jobs }: Capacity): Each[] {
  const byLabel = new Map(candidates.map((candidate) => [candidate.label, candidate]));
  const isSettled = (candidate: Each) => !busy.has(candidate.label) && candidate.step.do === 'nothing';
  const isReadyBelow = ({ parent }: Each): boolean => {
    const below = parent === undefined ? undefined : byLabel.get(parent);
    return !below || (isSettled(below) && isReadyBelow(below));
  };

  const free = candidates.filter(
    (each) => !busy.has(each.label) && !stuck.has(each.label) && !isSettled(each) && isReadyBelow(each),
  );
  const underWay = [...candidates.filter(({ label }) => busy.has(label)), ...free.filter(({ isNew }) => !isNew)];
  const chosen: Each[] = [];
  for (const candidate of [...free.filter(({ isNew }) => !isNew), ...free.filter(({ isNew }) => isNew)]) {
    if (busy.size + chosen.length >= jobs) break;
    if (candidate.isNew && [...underWay, ...chosen].some((other) => overlap(candidate.files, other.files))) continue;
    chosen.push(candidate);
  }
  return chosen;
}

function overlap(some: string[], others: string[]): boolean {
  const covers = (pattern: string, path: string) =>
    path.startsWith(pattern.replace(/\/?$/, '/')) || picomatch.isMatch(path, pattern, { dot: true });
  return some.some((one) => others.some((other) => covers(one, other) || covers(other, one)));
}

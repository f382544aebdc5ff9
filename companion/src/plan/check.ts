// Whether a plan is sound enough to run.
import { fileDoubts, type RepositoryFiles } from './file-doubts.ts';
import type { PlanFile } from './plan-file.ts';
import { resolveStack } from './stack.ts';
import type { Doubt, Plan } from './state.ts';

export interface PlanFinding extends Doubt {
  /** The file that `line` counts in. */
  name: string;
}

export interface CheckFacts {
  /** The file that the plan's lines count in. */
  name: string;
  planFile?: PlanFile;
  trunk: string;
  longLived: string[];
  hasBranch(name: string): boolean;
  /** Given while the plan file is not approved yet. */
  files?: RepositoryFiles;
  strict?: Strictness;
}

/** A strict check wants a done-when for each phase. One that was settled outside the plan file counts. */
export interface Strictness {
  settledDoneWhen(plan: Plan, phase: { branch: string }): string | undefined;
}

/** A placeholder such as "TBD" is no done-when. */
export const isDoneWhen = (text?: string) => Boolean(text && !/^(?:tbd|todo|\?+|\.{3}|…)\.?$/i.test(text));

/** What the plan's own text cannot show: that its bases exist, and that its plan file backs it. */
export function checkPlan(
  plan: Plan,
  { name, planFile, trunk, longLived, hasBranch, files, strict }: CheckFacts,
): PlanFinding[] {
  const aboutFiles = planFile && files ? fileDoubts(plan, planFile, files, { trunk, hasBranch }) : [];
  const findings: PlanFinding[] = planFile
    ? [...planFile.doubts, ...aboutFiles].map((doubt) => ({ ...doubt, name: planFile.path }))
    : [];
  const add = (line: number, problem: string, fix: string, blocksRun = true) =>
    findings.push({ name, line, problem, fix, blocksRun });
  if (plan.file && !planFile)
    add(plan.line, `The plan file ${plan.file} is missing.`, 'Restore it, or correct the heading.', Boolean(strict));

  for (const { label, line, branch, base, parent, status, waitsOnYou } of resolveStack(plan, trunk)) {
    if (status === 'closed') continue;
    if (longLived.includes(branch))
      add(line, `${label}'s branch ${branch} is long-lived.`, 'Give it a branch of its own.');
    if (!parent && base !== trunk && !hasBranch(base)) {
      add(line, `${label}'s base ${base} is neither a branch nor a phase's.`, 'Correct it, or fetch that branch.');
    }
    if (!strict || waitsOnYou) continue;
    const section = planFile?.phases.find((each) => each.label === label);
    if (section?.checks.length === 0 && (section.kind === 'feature' || section.kind === 'fix'))
      add(
        line,
        `${label} has no "Check:" line, so no command shows its done-when.`,
        'Add one, if a command can.',
        false,
      );
    if (isDoneWhen(section?.doneWhen) || strict.settledDoneWhen(plan, { branch })) continue;
    const fix = `Add a "Done when:" line to it in ${plan.file ?? 'a plan file'}, or adopt the plan and run yah plan done-when --phase ${label}.`;
    add(line, `${label} has no done-when.`, fix);
  }
  return findings;
}

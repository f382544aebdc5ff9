// `yah plan adopt`: starts to track a plan from its file, or revises it.

import { messageOf } from '../../base/errors.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import type { PlanFile } from '../../plan/plan-file.ts';
import { adoptPlanFile, openPlanFile, type Reviewed, reviewPlanFile } from '../../plan/review.ts';
import { readingAsText } from '../../plan/show.ts';
import { describeDoubt } from '../../plan/state.ts';
import { readState } from '../../plan/store.ts';
import { readPullCache } from '../../session/where/pull-cache.ts';
import { drawPlan } from '../../session/where/tree.ts';
import type { Revision, RevisionEffect } from '../../stack/revision.ts';
import type { CommonOptions } from '../command.ts';
import { asLines, notify, report } from '../output.ts';

type Options = CommonOptions & { dryRun?: boolean; replaces?: string };

/** It gives no order, since a planning session has been told what comes next, often in the same command. */
const HOW_IT_STARTS =
  'Adopting builds nothing. `yah auto --hand-over` starts a run of the plan, and `yah switch` checks out its phase for work by hand.';

const SIGNS = { added: '+', removed: '-', changed: '~' };

/** What a revision does to work that has begun. */
interface Effects {
  touches: RevisionEffect[];
  lines: (string | false | undefined)[];
}

export async function adopt(file: string, { dryRun, replaces, ...options }: Options): Promise<void> {
  const checkout = requireCheckout(options.cwd);
  const planFile = openPlanFile(checkout, options.cwd, file);
  const { plan, parks, changes, findings, touches, lines } = dryRun
    ? await preview(checkout, planFile, replaces)
    : await carryOut(checkout, planFile, replaces);
  const shown = changes
    ? await drawPlan(checkout, plan, planFile, changes.length > 0 ? readPullCache(checkout)?.pulls : undefined)
    : readingAsText(planFile);
  if (findings.some(({ blocksRun }) => blocksRun)) process.exitCode = 1;

  const leavesWork =
    touches.some(({ fate }) => fate !== 'landed') || plan.phases.some(({ status }) => status !== 'closed');
  const goesOn = !dryRun && leavesWork && (changes ? await howItGoesOn(checkout, plan.title) : HOW_IT_STARTS);
  const verb = changes ? ['Revised', 'Would revise'] : ['Adopted', 'Would adopt'];
  const { readAs } = planFile;
  const phases = planFile.phases.map(({ text, ...phase }) => phase);
  report(
    options,
    { title: plan.title, file: plan.file, written: !dryRun, readAs, phases, parks, changes, touches, findings },
    () =>
      asLines([
        changes?.length === 0
          ? `The phases of "${plan.title}" are unchanged.`
          : `${verb[dryRun ? 1 : 0]} "${plan.title}" (${plan.file}).`,
        parks && `"${parks}" ${dryRun ? 'would be' : 'is'} parked until this plan is done.`,
        ...(changes ?? []).map(
          ({ change, label, title, details }) =>
            `${SIGNS[change]} ${label} ${title}${details.length > 0 ? `: ${details.join(', ')}` : ''}`,
        ),
        ...lines,
        ...shown,
        ...findings.map((finding) => `! ${describeDoubt(finding, finding)}`),
        goesOn,
      ]),
  );
}

async function preview(checkout: Checkout, planFile: PlanFile, replaces?: string): Promise<Reviewed & Effects> {
  const reviewed = await reviewPlanFile(checkout, planFile, { replaces });
  // Only a change to the phases needs the stack, and GitHub's client with it.
  if (!reviewed.changes?.length) return { ...reviewed, touches: [], lines: [] };
  const { readRevision } = await import('../../stack/revision.ts');
  return { ...reviewed, ...(await effectsOf(checkout, await readRevision(checkout, reviewed))) };
}

async function carryOut(checkout: Checkout, planFile: PlanFile, replaces?: string): Promise<Reviewed & Effects> {
  const [
    { followHandEdits, rememberStacks },
    { holdRevisedPulls, readRevision, recordRevision },
    { moveSpend, planKey },
  ] = await Promise.all([
    import('../../stack/hand-edits.ts'),
    import('../../stack/revision.ts'),
    import('../../run/records/spend.ts'),
  ]);
  for (const line of await followHandEdits(checkout, await readState(checkout))) notify(line);
  const reviewed = await reviewPlanFile(checkout, planFile, { replaces });
  // With a fault, adopting refuses, and nothing may have been recorded by then.
  const revision = reviewed.findings.some(({ blocksRun }) => blocksRun)
    ? undefined
    : await readRevision(checkout, reviewed);
  if (revision) await recordRevision(revision);
  const adopted = await adoptPlanFile(checkout, planFile, replaces);
  rememberStacks(checkout, await readState(checkout));
  if (reviewed.revises) moveSpend(planKey(checkout, reviewed.revises), planKey(checkout, adopted.plan));
  const unheld = revision && (await holdRevisedPulls(revision).then(() => undefined, messageOf));
  return { ...adopted, ...(await effectsOf(checkout, revision, unheld)) };
}

/** `unheld` is why its pull requests could not be held. */
async function effectsOf(checkout: Checkout, revision: Revision | undefined, unheld?: string): Promise<Effects> {
  if (!revision) return { touches: [], lines: [] };
  const [{ describeOutcome }, { refreshPullCache }] = await Promise.all([
    import('../../stack/revision.ts'),
    import('../../session/where/fetch-pulls.ts'),
  ]);
  const { outcomes: touches, project, problem = unheld } = revision;
  // So that `yah where` and `yah auto` know which pull requests now wait for a run. A full disk must not fail the adoption.
  if (project.github && !problem) await refreshPullCache(checkout).catch(() => {});
  const warning = `! These pull requests cannot be held from here, so they can still merge until a run holds them. ${problem}`;
  return {
    touches,
    lines: [...touches.map(describeOutcome), problem && touches.some(({ number }) => number) && warning],
  };
}

async function howItGoesOn(checkout: Checkout, plan: string): Promise<string> {
  return (await import('../../run/claim.ts')).howThePlanGoesOn(checkout, plan, 'yah run --plan --watch --detach');
}

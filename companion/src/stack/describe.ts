// The title and body of a phase's pull request.
import { blockText, clip, inlineProse, plainLine } from '../../../action/src/map/escape.ts';
import {
  type Answer,
  type PhaseRecord,
  type RecordPhase,
  readRecord,
  withRecord,
} from '../../../action/src/map/record.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import { earnsPhaseStatus, type ProofSummary, withReasonsOnTop } from './proof-summary.ts';
import type { PhaseView } from './view.ts';

export interface Description {
  /** Absent for a branch that is no phase, which gets no record. */
  planTitle?: string;
  planFile?: PlanFile;
  views: PhaseView[];
  view: PhaseView;
  /** What its author says it does. */
  summary?: string;
  /** What its sessions chose by themselves. */
  decided?: string[];
  answers?: Answer[];
  /** The plan file's path, if it is in the repository. */
  file?: string;
  /** Settled for this phase, where the plan gives none. */
  doneWhen?: string;
  /** Absent when the commit has not been proved. What the pull request says of an earlier one then stays. */
  proof?: ProofSummary;
  mask(text: string): string;
}

const SUMMARY_CHARACTERS = 3_000;
const DECISION_CHARACTERS = 400;

export function titleOf({ planTitle, view: { phase }, mask }: Description): string {
  return clip(plainLine(mask(planTitle ? `${phase.label} ${phase.title}` : phase.title)), 200);
}

/** A new body, or `current` with its record and proof brought up to date and nothing else touched. */
export function bodyOf(description: Description, current?: string): string {
  const { planTitle, planFile, view, summary, decided = [], mask } = description;
  const doneWhen = description.doneWhen ?? planFile?.phases.find(({ label }) => label === view.phase.label)?.doneWhen;
  const opening = [
    summary && blockText(clip(mask(summary), SUMMARY_CHARACTERS)),
    doneWhen && `**Done when:** ${inlineProse(clip(mask(doneWhen), SUMMARY_CHARACTERS))}`,
    decided.length > 0 && '**Decided on the way:**',
    decided.map((text) => `- ${blockText(clip(mask(text), DECISION_CHARACTERS))}`).join('\n'),
    planFile?.closes && isLastBuilt(planFile, view) && `Closes #${planFile.closes}`,
  ];
  const { proof } = description;
  const text = current ?? opening.filter(Boolean).join('\n\n');
  const body = proof ? withReasonsOnTop(text, proof, view.phase.branch) : text;
  if (planTitle === undefined) return body;
  return withRecord(body, {
    ...recordOf(planTitle, description),
    proof: proof?.record ?? readRecord(body).record?.proof,
  });
}

/** A person's phase, and one that the file has as finished, get no pull request. */
const isLastBuilt = ({ phases }: PlanFile, { phase }: PhaseView) =>
  phases.findLast(({ waitsOnYou, status }) => !waitsOnYou && status !== 'closed')?.label === phase.label;

export function hasRecord({ phase, pull, isOutdated }: PhaseView): boolean {
  return !isOutdated && readRecord(pull?.body ?? '').record?.phase === phase.label;
}

function recordOf(
  plan: string,
  { file, answers, planFile, views, view, doneWhen, proof, mask }: Description,
): PhaseRecord {
  const masked = (text?: string) => text && mask(text);
  const phases = views.map(({ phase, pull }): RecordPhase => {
    const planned = planFile?.phases.find(({ label }) => label === phase.label);
    const isThis = phase.label === view.phase.label;
    return {
      label: phase.label,
      title: mask(phase.title),
      branch: phase.branch,
      base: phase.base,
      pr: pull?.number ?? phase.pr,
      doneWhen: masked((isThis && doneWhen) || planned?.doneWhen),
      after: masked(planned?.after),
      kind: phase.kind,
      waitsOnYou: phase.waitsOnYou || undefined,
      closed: (phase.status === 'closed' && !isThis && !pull && !phase.pr) || undefined,
      ...(isThis && proof && { tier: proof.tier, verified: earnsPhaseStatus(proof) ? proof.passed : undefined }),
      files:
        isThis && planned?.files.length
          ? planned.files.map((file) => ({ ...file, note: masked(file.note) }))
          : undefined,
    };
  });
  return {
    v: 1,
    plan: mask(plan),
    phase: view.phase.label,
    phases,
    file,
    answers: answers?.length ? answers : undefined,
  };
}

// The title and body of a phase's pull request.

import { clip, plainLine } from '../../../action/src/map/escape.ts';
import {
  type PhaseRecord,
  type RecordedAnswer,
  type RecordPhase,
  readRecord,
  withRecord,
} from '../../../action/src/map/record.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import { isSteering } from './answers.ts';
import { earnsPhaseStatus, type ProofSummary, withReasonsOnTop } from './proof-summary.ts';
import { type Prose, withProse } from './prose.ts';
import { insertedAt } from './template.ts';
import type { PhaseView } from './view.ts';

export interface Description extends Prose {
  /** Absent for a branch that is no phase, which gets no record. */
  planTitle?: string;
  planFile?: PlanFile;
  views: PhaseView[];
  view: PhaseView;
  answers?: RecordedAnswer[];
  /** The plan file's path, if it is in the repository. */
  file?: string;
  /** For a pull request that is about to be opened. */
  template?: string;
  /** Absent when the commit has not been proved. What the pull request says of an earlier one then stays. */
  proof?: ProofSummary;
  mask(text: string): string;
}

export function titleOf({ planTitle, view: { phase }, mask }: Description): string {
  return clip(plainLine(mask(planTitle ? `${phase.label} ${phase.title}` : phase.title)), 200);
}

/** A new body, or `current` with yah's own parts brought up to date and nothing else touched. */
export function bodyOf(description: Description, current?: string): string {
  const { planTitle, planFile, view, summary, decided, reviewed, template = '', proof, mask } = description;
  const doneWhen = description.doneWhen ?? planFile?.phases.find(({ label }) => label === view.phase.label)?.doneWhen;
  const closes = planFile?.closes && isLastBuilt(planFile, view) ? `Closes #${planFile.closes}` : '';
  const prose = {
    summary: summary && mask(summary),
    doneWhen: doneWhen && mask(doneWhen),
    answered: description.answers
      ?.filter((each) => each.phase === view.phase.label && !isSteering(each))
      .map(({ question, answer }) => `${clip(question, 200)} → ${answer}`),
    decided: decided?.map(mask),
    reviewed: reviewed?.map(mask),
  };
  const written = withProse(current ?? template, prose, current === undefined);
  const text = current === undefined ? insertedAt(written, written.length, closes) : written;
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
    replaces: view.replaced?.length ? view.replaced.map(({ number }) => number) : undefined,
    file,
    answers: answers?.length ? answers : undefined,
  };
}

// All that a slice needs to start work, so that it spends no tool call finding out.
import { join } from 'node:path';
import { clip } from '../../../../action/src/map/escape.ts';
import { asData } from '../../agents/agent.ts';
import { writeCache } from '../../base/files/cache.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readWorkingState } from '../../base/git/files.ts';
import { gitLine } from '../../base/git/git.ts';
import { prodLine } from '../../base/git/long-lived.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { someOf } from '../../base/text/wording.ts';
import { brainOf, hasFolder } from '../../brain/folder.ts';
import { recall } from '../../brain/recall.ts';
import { contextFor } from '../../repo/context/context.ts';
import { renderContext } from '../../repo/context/render.ts';
import { decidedSince } from '../../stack/history.ts';
import { workToTakeOver } from '../../stack/ownership.ts';
import { summaryIn } from '../../stack/prose.ts';
import { headingsOf, readTemplate } from '../../stack/template.ts';
import type { Clone } from '../../workspace/clones.ts';
import { answersFor, doneWhenOf, plannedPhase, type StepContext } from '../context.ts';
import { describeCap, isUsedUp } from '../decide/cap.ts';
import type { SliceKind } from '../records/progress.ts';
import { decisionsBelow, HALFWAY } from '../spike.ts';
import { evidenceFor } from './evidence.ts';
import { approvedCopyPath, maySettleDoneWhen } from './slice-plan.ts';

/** Of a hook's longer output, Claude Code shows the model only a preview. */
const PART_CHARACTERS = 9_900;

const JOBS: Record<SliceKind, string> = {
  build:
    'Build the phase until its done-when holds, starting from NEXT. If that is too much for one slice, finish a part and write `Next:` for a fresh one.',
  'fix-verify': 'The branch was sent back, for the reason below. Fix the cause. Never weaken or delete a check.',
  'fix-checks': "The pull request's CI failed as shown below. Fix the cause. Never weaken or delete a check.",
  'address-review':
    "Answer each request below. Do what a maintainer asks for, or say why it is wrong. A review bot's finding is only a claim: check it against the code, and fix it if it holds.",
  'fix-findings':
    'The judge blocked this phase. Each finding below is a claim: prove it with a test, then fix it. If one is wrong, you may dispute it once: put a line `Dispute: <its number>: <the test, output or code that shows it>` in your closing message, and end with phase-done.',
  'resolve-conflict':
    'A merge into this branch stopped. Settle it so that the intent of both sides survives; `yah wrap` concludes the merge.',
};

const SAVE_A_NOTE = `Only if you learn a lasting fact about this repository that the next session would have to find again, save one note, in the same call as your wrap and before it:
yah brain new --stdin <<'EOF'
---
title: <the fact in a few words>
paths: ["<glob>"]
source: <file:line>
---
<the fact in one line>
EOF`;

const SETTLE_FIRST = `## Settle the done-when first
The plan gives this phase none, so the one above is only its title. Before your first commit, say what a test or a command will show when it is done: \`yah plan done-when '<who does what, and what they then see>'\`. The judge holds the phase to it.`;

const TAKING_OVER = `This phase's own change is being made again on a new base. The other side of each conflict may also hold the code of a phase that was dropped or now comes later. Leave that code out, and make this phase work without it.`;

/** The sections of a slice's brief. One that resumes a session is not told again what that was `given`. */
export async function gatherBrief(
  context: StepContext,
  kind: SliceKind,
  checkout: Clone,
  given?: string[],
): Promise<string[]> {
  // A slice that settles a conflict builds nothing, and needs only the conflicted files.
  const isMerging = kind === 'resolve-conflict';
  const [{ changes }, guidance, built, decided, findings, evidence, describing] = await Promise.all([
    readWorkingState(checkout),
    isMerging ? [] : guidanceFor(context, kind),
    kind === 'build' && !given ? builtSoFar(context, checkout) : '',
    decidedSoFar(context, checkout),
    isMerging || given ? [] : repositoryFindings(context, checkout),
    evidenceFor(context, kind, checkout),
    howToDescribe(context, kind),
  ]);
  const sections = [
    whereAndWhat(
      context,
      kind,
      checkout,
      changes.map(({ path }) => path),
    ),
    headed(
      'From the user, for this slice. It goes before NEXT',
      context.steering?.map(({ text }) => text).join('\n\n'),
    ),
    headed('The plan was revised', kind === 'resolve-conflict' && workToTakeOver(context.view) ? TAKING_OVER : ''),
    headed('Setting this folder up failed', checkout.problem && asData('setup', checkout.problem)),
    ...guidance,
    ...fromThePlan(context),
    await answered(context),
    built,
    decided,
    ...findings,
    ...evidence,
    describing,
  ];
  const { mask } = context.run.secrets;
  // The job and its evidence are said even when they are the same as last time.
  const isNews = (section: string, index: number) =>
    index === 0 || evidence.includes(section) || !given?.includes(mask(section));
  return sections.filter(isNews).map(mask);
}

/** Writes the brief in parts that each fit one hook, and answers with the files. */
export function writeBrief(checkout: Checkout, sections: string[], slice: number): string[] {
  return packed(sections).map((part, index) => {
    const path = join(checkout.gitDir, 'yah', `brief-${index + 1}.txt`);
    // Claude Code leaves out what a hook has already said in a conversation, word for word.
    writeCache(path, `${part}\n(slice ${slice})`);
    return path;
  });
}

function whereAndWhat(context: StepContext, kind: SliceKind, clone: Checkout, uncommitted: string[]): string {
  const { run, survey, view, next, progress } = context;
  const { phase, base, pull } = view;
  const { planTitle } = run.scope.stack;
  const { aim } = survey.state;
  const position = `${survey.views.indexOf(view) + 1} of ${survey.views.length}`;
  return lines(
    `[yah] Brief for this ${kind} slice`,
    aim && aim !== 'none' && `AIM: ${aim}`,
    planTitle && `PLAN: ${planTitle}${survey.planFile ? ` (all of it, as approved: ${approvedCopyPath(clone)})` : ''}`,
    planTitle ? `PHASE: ${phase.label} ${phase.title} (${position})` : `PULL REQUEST: ${phase.label}`,
    `BRANCH: ${phase.branch}, checked out, on ${base}${pull ? `; PR #${pull.number}` : ''}`,
    labelled('PROD', prodLine(run.project.checkout)),
    labelled('DONE WHEN', doneWhenOf(context)),
    ...phase.subtasks.map(({ title, status }) => `- [${status === 'closed' ? 'x' : ' '}] ${title}`),
    labelled('NEXT', next),
    labelled('ANSWER', progress.answer),
    uncommitted.length > 0 && `UNCOMMITTED, left by the last slice, yours to carry on from: ${someOf(uncommitted, 20)}`,
    `JOB: ${JOBS[kind]}`,
  );
}

async function guidanceFor(context: StepContext, slice: SliceKind): Promise<string[]> {
  const { view, cap } = context;
  const decided = (await decisionsBelow(context)).map(({ note }) =>
    `${note.title}\n${note.summary}\n${note.detail}`.trim(),
  );
  return [
    maySettleDoneWhen(context) ? SETTLE_FIRST : '',
    guideFor(view.phase.kind && readGuide(view.phase.kind), slice),
    cap ? `CAP: ${describeCap(cap)} are used.${isUsedUp(cap, 0.5) ? `\n${HALFWAY}` : ''}` : '',
    ...decided.map((text) => `## A spike below this phase decided\n${text}`),
  ];
}

/** A kind's guide says how to build from nothing, so a slice that mends a built phase gets only the proof's rule. */
export function guideFor(guide: string | undefined, slice: SliceKind): string {
  if (!guide) return slice === 'build' ? 'Add tests for any behaviour that you add.' : '';
  return slice === 'build' || slice === 'fix-verify' ? `#${guide}` : guide.slice(guide.indexOf('The proof requires:'));
}

/** The slice that finishes a phase writes its description, and any later one keeps that true. */
async function howToDescribe({ run, view, progress, rules }: StepContext, kind: SliceKind): Promise<string> {
  if (!rules.hasGitHub || kind === 'resolve-conflict') return '';
  if (kind === 'build') {
    const template = await readTemplate(run.project);
    const how =
      "When the phase is done, write your closing message under those of the template's headings that you have something true to say for. Leave its checkboxes to people.";
    return headed(
      "The pull request's template",
      headingsOf(template).length > 0 ? `${how}\n${asData('the template', clip(template, 3_000))}` : '',
    );
  }
  const current = (!progress.isSummaryNew && view.pull ? summaryIn(view.pull.body) : progress.summary) ?? '';
  const how =
    'If your change makes it untrue or incomplete, put `Description:` and all of the new text last in your closing message, before the YAH-RESULT line.';
  return headed(
    "The pull request's description",
    current && `${asData('the description', clip(current, 6_000))}\n${how}`,
  );
}

/** A `stop if` condition that ends in "by P1" applies to P1, and must not stop a later phase. */
export const stillWatched = (stopIfs: string[], earlierPhases: string[]) =>
  stopIfs.filter((text) => !earlierPhases.includes(text.match(/\bby (\S+?)\.?$/)?.[1] ?? ''));

function fromThePlan(context: StepContext): string[] {
  const { planFile, views } = context.survey;
  const earlier = views.slice(0, views.indexOf(context.view)).map(({ phase }) => phase.label);
  const stopIfs = stillWatched(planFile?.bet?.stopIfs ?? [], earlier);
  const { critique } = context.progress;
  return [
    headed('This phase in the plan', plannedPhase(context)?.text),
    headed('If one of these happens, end with `needs-human stop-if hit: <which>, <evidence>`', stopIfs.join('\n')),
    headed(
      'A critique of the plan. Fold in what holds, and give each change to the plan a `Decided:` line',
      context.view.hasChanges ? '' : critique,
    ),
  ];
}

async function answered(context: StepContext): Promise<string> {
  const answers = await answersFor(context, 'slice');
  return headed('The user has decided these. Do not ask again', answers && asData('answers', answers));
}

/** A session that takes over a phase would otherwise start it again, or spend a turn on finding what is there. */
async function builtSoFar({ view }: StepContext, { root }: Checkout): Promise<string> {
  if (!view.hasChanges || !view.baseTip) return '';
  const log = ['log', '--reverse', '--no-merges', '--format=%h %s', '--name-status', 'HEAD', '--not', view.baseTip];
  const commits = (await gitLine(root, [...log, '--'])).replaceAll('\n\n', '\n');
  return headed('Already committed in this phase', commits && asData('git log', clip(commits, 2_000)));
}

/** In this phase and the unmerged ones below it. */
async function decidedSoFar({ view }: StepContext, checkout: Checkout): Promise<string> {
  let lowest = view;
  while (lowest.parent) lowest = lowest.parent;
  const decided = await decidedSince(checkout.root, 'HEAD', lowest.baseTip ?? 'HEAD');
  const listed = decided.map((text) => `- ${clip(text, 250)}`).join('\n');
  const how =
    'If your work undoes one, add a line `Overturned: <its first ten words>` to your commit message, before any new `Decided:` line. The pull request then no longer lists it.';
  return headed('Decided by earlier slices', listed && `${asData('commit messages', listed)}\n${how}`);
}

/** Every note rewrites the brain's index, on which phases that are side by side would conflict. */
function mayKeepNotes({ run, survey }: StepContext, checkout: Checkout): boolean {
  const bases = survey.views.filter(({ landed }) => !landed).map(({ base }) => base);
  return new Set(bases).size === bases.length && hasFolder(brainOf(checkout, run.config));
}

/** What a phase's section says of the work. The words of its form, such as "Check" and "Files", would match any file. */
export const withoutForm = (section: string) =>
  section
    .replace(/^(#+ .*|```.*|(Branch|Base|Kind|Cap|Check):.*)$/gim, '')
    .replace(/^(Done when|After it merges|Files):|^[+~] \S+/gim, '')
    .trim();

async function repositoryFindings(context: StepContext, checkout: Checkout): Promise<string[]> {
  const { run, view, next } = context;
  const planned = plannedPhase(context);
  const openTask = view.phase.subtasks.find(({ status }) => status !== 'closed')?.title;
  const step = next?.startsWith(`Start ${view.phase.label}: `) ? openTask : (next ?? openTask);
  const focus = [view.phase.title, step].filter(Boolean).join(': ');
  const task = lines(focus, planned && withoutForm(planned.text));
  const [notes, found] = await Promise.all([
    recall(checkout, run.config, { query: clip(task, 400), focus, base: view.baseTip }),
    contextFor(checkout, { task, planned: planned?.files.map(({ path }) => path) }),
  ]);
  return [
    notes?.text ?? '',
    headed('The brain', mayKeepNotes(context, checkout) ? SAVE_A_NOTE : ''),
    headed('Files to read first', found.files.length > 0 ? renderContext(found) : ''),
  ];
}

function packed(sections: string[]): string[] {
  const parts: string[] = [];
  for (const section of sections.filter(Boolean).map((each) => clip(each, PART_CHARACTERS))) {
    const joined = `${parts.at(-1)}\n\n${section}`;
    if (parts.length > 0 && joined.length <= PART_CHARACTERS) parts[parts.length - 1] = joined;
    else parts.push(section);
  }
  return parts;
}

const lines = (...all: (string | false | undefined)[]) => all.filter(Boolean).join('\n');
const labelled = (label: string, text?: string) => text && `${label}: ${text}`;
const headed = (heading: string, text?: string) => (text ? `## ${heading}\n${text}` : '');

import { currentOf, followedPlan, sharedBranches } from '../stack.ts';
import { type Doubt, emptyState, type Phase, type Plan, type State } from '../state.ts';
import { datedNext, readDocument, type StateDocument } from './document.ts';
import { hiddenPhases, mergeConflict, nearPlans, nextDoubts, planDoubts } from './doubts.ts';
import { beyondLimits } from './limits.ts';
import type { Section } from './outline.ts';

export interface ParseOptions {
  /** The file's name, for messages. */
  name: string;
  /** The checked-out branch, which picks among several phases in progress. */
  branch?: string;
}

export function parseState(source: string, reader: ParseOptions): State {
  return parseWithPlaces(source, reader).state;
}

export function unreadable(name: string, doubt: Doubt): State {
  return { ...emptyState(name), kind: 'unreadable', doubts: [doubt] };
}

/** There is no document when the text is not safe to parse or to edit. */
export function parseWithPlaces(
  source: string,
  { name, branch }: ParseOptions,
): { state: State; document?: StateDocument } {
  const refused = beyondLimits(source) ?? mergeConflict(source);
  if (refused) return { state: unreadable(name, refused) };
  const document = readDocument(source);
  const plans = document.plans.map(({ plan }) => plan).filter(({ phases }) => phases.length > 0);
  const tasks = document.tasks.map(({ task }) => task);
  const unfinished = [...plans.flatMap(({ phases }) => phases), ...tasks].filter(({ status }) => status !== 'closed');
  const followUpEntries = new Set(document.followUps.flatMap(({ entries }) => entries));
  const state: State = {
    ...emptyState(name),
    plans,
    date: document.dated[0]?.date,
    next: datedNext(document)?.next,
    aim: document.aim?.text || undefined,
    followUps: document.tasks.filter(({ entry }) => followUpEntries.has(entry)).map(({ task }) => task),
    waitingOnYou: unfinished.filter(({ waitsOnYou }) => waitsOnYou).sort((a, b) => a.line - b.line),
    doing: tasks.filter(({ status }) => status === 'doing'),
    openTasks: tasks.filter(({ status, waitsOnYou }) => status === 'open' && !waitsOnYou),
    doubts: nextDoubts(document),
  };

  const followed = followedPlan(plans);
  const isLive = followed?.phases.some(({ status }) => status !== 'closed');
  for (const placed of document.plans) {
    const hidden = hiddenPhases(document, placed);
    // A list that cannot be read may hold open phases, so it never lets another plan pass for "done".
    const mayHoldWork =
      placed.phases.length > 0 || hidden?.line !== placed.heading.line || placed.sections.some(hasList);
    if (hidden && (!followed || placed.plan === followed || (!isLive && mayHoldWork))) {
      const readable = placed.plan === followed ? [] : plans;
      return { document, state: { ...state, kind: 'unreadable', plans: readable, doubts: [hidden, ...state.doubts] } };
    }
    if (hidden) state.doubts.push({ ...hidden, blocksRun: false });
    if (placed.plan === followed) state.doubts.push(...planDoubts(placed, source), ...namesakeDoubts(followed, plans));
  }
  if (!followed) return { document, state: { ...state, doubts: [...nearPlans(document), ...state.doubts] } };

  const { current, doubts } = pickCurrent(followed, branch);
  state.doubts = [...state.doubts, ...doubts].sort((a, b) => a.line - b.line);
  return { document, state: { ...state, kind: isLive ? 'open' : 'done', plan: followed, current } };
}

const namesakeDoubts = (plan: Plan, plans: Plan[]) =>
  sharedBranches(
    plan,
    plans.filter((other) => other !== plan && other.title === plan.title && other.file !== plan.file),
  ).slice(0, 1);

const hasList = ({ entries }: Section) => entries.some(({ lead }) => lead.trim() !== '');

function pickCurrent(plan: Plan, branch: string | undefined): { current?: Phase; doubts: Doubt[] } {
  const { current, doing, here } = currentOf(plan, branch);
  const [, second] = doing;
  // Claiming a second phase gives each its own NEXT. Without that, the second mark may be a mistake.
  if (!second || doing.every(({ next }) => next)) return { current, doubts: [] };
  const doubt = {
    line: second.line,
    problem: `${doing.map(({ label, line }) => `${label} (line ${line})`).join(' and ')} are in progress at once.`,
    fix: here
      ? `${here.label} is taken, since its branch is checked out.`
      : "Check out one's branch, or mark only one [~].",
    blocksRun: !here,
  };
  return { current, doubts: [doubt] };
}

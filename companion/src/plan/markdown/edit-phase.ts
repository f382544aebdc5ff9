import { Refusal } from '../../base/errors.ts';
import { BOXES, nextFor, type State, type Status } from '../state.ts';
import { datedNext, type PlacedPhase, type PlacedPlan, type StateDocument } from './document.ts';
import { removeNext, setDatedNext, setOwnNext } from './edit-next.ts';
import type { Entry } from './outline.ts';
import { type FieldName, faultOf, printField, printValue } from './phase-line.ts';
import { insertAt, linesAfter, nestedLead, removeLines, type Splice } from './splice.ts';

type Known = Exclude<Status, 'unclear'>;
const EMOJI = { open: '⬜', doing: '🚧', closed: '✅' };

export function setMark(source: string, { mark }: Entry, to: Known): Splice[] {
  if (!mark || mark.status === to) return [];
  const marks = source.slice(mark.start, mark.end).includes('[') ? BOXES : EMOJI;
  return [{ start: mark.start, end: mark.end, text: marks[to] }];
}

/** Starts a phase, and sees to it that no phase inherits the NEXT of another. */
export function claim(
  document: StateDocument,
  state: State,
  plan: PlacedPlan,
  claimed: PlacedPhase,
  today: string,
): Splice[] {
  const { source } = document;
  const { phase, entry, parked } = claimed;
  if (phase.status === 'doing') return [];
  const splices = [...setMark(source, entry, 'doing'), ...(parked ? [removeLines(source, parked)] : [])];
  const others = plan.phases.filter((each) => each.phase.status === 'doing');
  const owner = plan.phases.find((each) => each.phase === state.current && !each.next);
  const resumed = phase.parked ? { text: phase.parked } : undefined;
  if (others.length === 0 && resumed) return [...splices, ...setDatedNext(document, resumed, today)];
  if (others.length === 0 && (!owner || owner === claimed)) return splices;

  const dated = datedNext(document);
  if (owner && dated) splices.push(...setOwnNext(source, owner, dated.next), ...removeNext(source, dated));
  for (const each of others.length > 0 ? [...others, claimed] : []) {
    if (each.next || (each === owner && dated)) continue;
    const start = { text: `${each === claimed ? 'Start' : 'Continue'} ${each.phase.label}: ${each.phase.title}` };
    splices.push(...setOwnNext(source, each, (each === claimed && resumed) || start));
  }
  return splices;
}

export function park(document: StateDocument, state: State): Splice[] {
  const { source } = document;
  const placed = document.plans.find(({ plan }) => plan === state.plan)?.phases ?? [];
  const underWay = placed.filter(({ phase }) => phase.status === 'doing' || phase === state.current);
  return underWay.flatMap(({ phase, entry, next, parked }) => {
    const was = nextFor(state, phase)?.text;
    const note = was && !parked ? [linesAfter(source, entry.end, [`${nestedLead(entry)}Parked: NEXT was ${was}`])] : [];
    return [...setMark(source, entry, 'open'), ...note, ...removeNext(source, next)];
  });
}

export function setField(
  source: string,
  { entry, syntax, phase }: PlacedPhase,
  name: FieldName,
  value: string,
): Splice[] {
  const fault = faultOf(name, value);
  if (fault) throw new Refusal(`${fault} ${phase.label} is unchanged.`);
  const after = (index: number) => (entry.offsets[index - 1] ?? entry.end - 1) + 1;
  const field = syntax.fields.find((each) => each.name === name);
  if (field?.value === value) return [];
  // A link's target, and whatever closes emphasis, lies between one visible character and the next.
  const pastMarkup = (index: number) =>
    after(index) +
    (source.slice(after(index), entry.offsets[index] ?? entry.end).match(/^(?:[*_]+|\]\([^)]*\))*/)?.[0].length ?? 0);
  if (!field) return [insertAt(pastMarkup(syntax.end), printField(name, value))];
  const span = { start: entry.offsets[field.valueSpan.start] ?? entry.end, end: after(field.valueSpan.end) };
  const end = pastMarkup(field.valueSpan.end);
  if (name === 'pr')
    return [{ start: span.start, end, text: source.slice(span.start, end).replace(/^\d+|(?<=\/pull\/)\d+/g, value) }];
  return [{ ...span, text: source[span.end] === '`' ? value : printValue(value) }];
}

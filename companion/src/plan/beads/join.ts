// One state from the state file and the beads. Pure.
import { type Doubt, NO_LINE, type State } from '../state.ts';
import type { Listing } from './database.ts';
import { readBeads } from './read.ts';

const NAME = 'beads';

/** A state file that has a plan, even one that cannot be read, wins. */
export const fileWins = (file: State) => file.kind !== 'no-plan';

export function joinStates(file: State, listing: Listing, branch: string | undefined): State {
  const noting = (problem: string, fix: string, blocksRun = false): Doubt[] => [
    { line: NO_LINE, problem, fix, blocksRun },
    ...file.doubts,
  ];
  if (listing.kind === 'turned-off') {
    return { ...file, doubts: noting('beads is off: BEADS_DIR points outside this repository.', 'Unset it.') };
  }
  if (listing.kind !== 'listed') {
    if (fileWins(file)) return listing.kind === 'missing' ? file : { ...file, doubts: noting(listing.problem, '') };
    const fix = listing.kind === 'missing' ? `Install it, or adopt a plan into ${file.name}.` : 'Run bd doctor.';
    return { ...file, kind: 'unreadable', name: NAME, doubts: noting(listing.problem, fix, true) };
  }

  const { plans, plan, current, next, tasks, followUps, doubts, beadAt } = readBeads(listing.beads, branch);
  const phases = fileWins(file) ? [] : plans.flatMap((each) => each.phases);
  const waiting = [...phases, ...tasks].filter(({ status, waitsOnYou }) => waitsOnYou && status !== 'closed');
  const shared = {
    ...file,
    places: Object.fromEntries([...beadAt].map(([line, { id }]) => [line, id])),
    waitingOnYou: [...file.waitingOnYou, ...waiting],
  };
  if (fileWins(file)) {
    const ignored = plan && `beads epic ${shared.places[plan.line]} ignored: ${file.name} has a plan.`;
    return { ...shared, doubts: ignored ? noting(ignored, '') : file.doubts };
  }
  const isLive = plan?.phases.some(({ status }) => status !== 'closed');
  return {
    ...shared,
    kind: plan ? (isLive ? 'open' : 'done') : doubts.length > 0 ? 'unreadable' : 'no-plan',
    name: NAME,
    plans,
    plan,
    current,
    // The file's NEXT is from before the plan, and no phase may inherit it.
    next: plan ? next : file.next,
    followUps: [...file.followUps, ...followUps],
    doing: [...file.doing, ...tasks.filter(({ status }) => status === 'doing')],
    openTasks: [...file.openTasks, ...tasks.filter(({ status, waitsOnYou }) => status === 'open' && !waitsOnYou)],
    doubts: [...doubts, ...file.doubts.map((doubt) => (plan ? { ...doubt, blocksRun: false } : doubt))],
  };
}

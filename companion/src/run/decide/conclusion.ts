// With nothing left to build: whether to wait for a merge, and what the run says when it ends. Pure.
import type { Held, Report } from '../../../../action/src/reconcile/report.ts';
import { EXIT } from '../../base/exit-codes.ts';
import type { RunInputs, Survey } from '../context.ts';
import type { Scope } from '../scope.ts';
import type { Stop } from '../stop.ts';
import { outOfTime } from './allowance.ts';
import { isVouchedFor, phaseStatus, type Situation } from './next-step.ts';

export interface Merges {
  /** Whether auto-merge is on, for the Action or for the driver in its place. */
  isOn: boolean;
  /** The pull requests that had merged when the run started, and those that the driver merged itself. */
  before: number[];
  byDriver: number[];
  held: Held[];
  /** What the driver's own last try at merging could not do. */
  problems: string[];
}

type Run = Pick<RunInputs, 'config' | 'options' | 'scope'>;

export function awaitedPhases({ options, scope }: Run, { phases }: Survey, { isOn }: Merges): Situation[] {
  // A runner that waited would hold up the next wave.
  if (options.mode === 'hosted' || !isOn) return [];
  return phases.filter(
    ({ view }) => view.pull?.state === 'open' && (scope.target ?? view.phase.label) === view.phase.label,
  );
}

/** `report` is absent when GitHub was out of reach. */
export function isMergeComing(run: Run, survey: Survey, merges: Merges, look: { report?: Report; waitedMs: number }) {
  const { report, waitedMs } = look;
  const isComing = (situation: Situation): boolean => {
    const { view } = situation;
    const held = merges.held.find(({ number }) => number === view.pull?.number);
    if (!held)
      return !report || report.merged.some(({ number }) => number === view.pull?.number) || report.enqueued.length > 0;
    const below = survey.phases.find((other) => other.view === view.parent);
    if (below) return isComing(below);
    return !whyNoStatus(situation) && !held.gates.some((gate) => gate.kind === 'refuse' && !gate.needsRestack);
  };
  const isPatient = waitedMs < run.config.run_checks_wait_minutes * 60_000 && !outOfTime(run, survey.usage);
  return isPatient && awaitedPhases(run, survey, merges).some(isComing);
}

function whyNoStatus(situation: Situation): string | undefined {
  const status = phaseStatus(situation);
  return !situation.rules.inPlan || status.isEarned || isVouchedFor(situation.view) ? undefined : status.why;
}

export function conclude(scope: Scope, { views, phases }: Pick<Survey, 'views' | 'phases'>, merges: Merges): Stop {
  const late = phases.find(({ view }) => view.stranded && !views.some(({ phase }) => phase.status !== 'closed'))?.view;
  if (late) {
    const { phase, pull, stranded } = late;
    const reason = `PR #${pull?.number} merged without the last commits of ${phase.branch} (${stranded?.slice(0, 7)}), and no later phase can carry them. Open a pull request for them.`;
    return { exit: EXIT.needsYou, reason };
  }
  if (merges.problems.length > 0) return { exit: EXIT.needsYou, reason: merges.problems.join('\n') };
  const target = phases.find(({ view }) => view.phase.label === scope.target);
  if (target) {
    const merged = target.view.pull?.state === 'merged';
    const exit = merged ? (isMergedByYah(target, merges) ? EXIT.merged : EXIT.pullEnded) : EXIT.done;
    return { exit, reason: describe(target, merges) };
  }
  const left = views.filter(({ phase }) => phase.status !== 'closed').map(({ phase }) => phase.label);
  const headline = left.length > 0 ? `done as far as asked; still open: ${left.join(', ')}` : 'plan done';
  return { exit: EXIT.done, reason: [headline, ...phases.map((each) => describe(each, merges))].join('\n') };
}

/** During this run, by the Action or by the driver. */
function isMergedByYah({ view: { pull }, memory }: Situation, { isOn, before, byDriver }: Merges): boolean {
  if (!pull || before.includes(pull.number)) return false;
  // With a person's token the Action merges under their name.
  return byDriver.includes(pull.number) || (isOn && (pull.merge?.by?.bot === true || memory.isReady === true));
}

function describe(situation: Situation, merges: Merges): string {
  const { view, rules } = situation;
  const { phase, pull } = view;
  if (pull?.state === 'merged')
    return `${phase.label}: ${pull.url} ${isMergedByYah(situation, merges) ? 'merged by yah' : 'was merged'}`;
  if (view.landed && phase.kind === 'spike') return `${phase.label}: decided; its note is on ${phase.branch}`;
  if (view.landed) return `${phase.label}: closed, with nothing left to land`;
  const why = whyNoStatus(situation);
  const caveat = why ? ` It is unverified: ${why}.` : '';
  if (!pull)
    return `${phase.label}: ${phase.branch} on ${view.base}, ${rules.hasOrigin ? 'pushed' : 'in this repository'}.${caveat}`;
  const hold = merges.isOn && merges.held.find(({ number }) => number === pull.number)?.reason;
  return `${phase.label}: ${pull.url} is ready.${caveat}${hold ? ` It is held: ${hold}` : ''} The merge is yours.`;
}

// With nothing left to build: whether to wait for a merge, and what the run says when it ends. Pure.
import { AUTO_MERGE_LABEL } from '../../../../action/src/rails/names.ts';
import { hasLabel } from '../../../../action/src/rails/pull-request.ts';
import type { Held, Report } from '../../../../action/src/reconcile/report.ts';
import { groupBy } from '../../base/collections.ts';
import { EXIT } from '../../base/errors.ts';
import { someOf } from '../../base/text/wording.ts';
import { howToAccept } from '../../stack/proof-summary.ts';
import type { RunInputs, RunScope, Survey } from '../context.ts';
import type { Stop } from '../stop.ts';
import { outOfTime } from './allowance.ts';
import { hasPhaseStatus, type Situation } from './next-step.ts';
import { WATCHING_PATIENCE_MS } from './watching.ts';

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

type RunRequest = Pick<RunInputs, 'config' | 'options' | 'scope'>;

export function awaitedPhases({ options, scope }: RunRequest, { phases }: Survey, { isOn }: Merges): Situation[] {
  // A runner that waited would hold up the next wave.
  if (options.mode === 'hosted' || !isOn) return [];
  return phases.filter(
    ({ view }) => view.pull?.state === 'open' && (scope.target ?? view.phase.label) === view.phase.label,
  );
}

/** `report` is absent when GitHub was out of reach. */
export function isMergeComing(
  run: RunRequest,
  survey: Survey,
  merges: Merges,
  look: { report?: Report; waitedMs: number },
) {
  const { report, waitedMs } = look;
  const isComing = (situation: Situation): boolean => {
    const { view } = situation;
    const held = merges.held.find(({ number }) => number === view.pull?.number);
    if (!held)
      return !report || report.merged.some(({ number }) => number === view.pull?.number) || report.enqueued.length > 0;
    const below = survey.phases.find((other) => other.view === view.parent);
    if (below) return isComing(below);
    return !getsNoStatus(situation) && !held.gates.some((gate) => gate.kind === 'refuse' && !gate.needsRestack);
  };
  const patienceMs = Math.min(
    run.config.run_checks_wait_minutes * 60_000,
    run.options.watch ? WATCHING_PATIENCE_MS : Infinity,
  );
  const isPatient = waitedMs < patienceMs && !outOfTime(run, survey.usage);
  return isPatient && awaitedPhases(run, survey, merges).some(isComing);
}

/** What a phase's proof says of its head. A person's label accepts a commit just as `yah pr --ready` does. */
function outcomeOf({ view, progress: { proved } }: Pick<Situation, 'view' | 'progress'>) {
  const { pull, head } = view;
  // A proof also holds for the Action's clean restack of its commit.
  const heads = [head, ...(pull && pull.head.sha === head ? pull.restackedFrom : [])];
  const record = [proved?.record, pull?.record?.proof].find((each) => each && heads.includes(each.commit));
  const isAccepted = hasPhaseStatus(view) || view.landed || (pull && hasLabel(pull, AUTO_MERGE_LABEL));
  if (record?.outcome === 'needs-look' && isAccepted) return 'accepted';
  return record?.outcome ?? (hasPhaseStatus(view) ? 'proven' : undefined);
}

const needsALook = (situation: Situation) => situation.rules.inPlan && outcomeOf(situation) === 'needs-look';

function getsNoStatus(situation: Situation): boolean {
  return (
    needsALook(situation) ||
    (situation.rules.inPlan && outcomeOf(situation) === 'unverified' && !hasPhaseStatus(situation.view))
  );
}

export function conclude(scope: RunScope, { views, phases }: Pick<Survey, 'views' | 'phases'>, merges: Merges): Stop {
  const late = phases.find(({ view }) => view.stranded && !views.some(({ phase }) => phase.status !== 'closed'))?.view;
  if (late) {
    const { phase, pull, stranded } = late;
    const reason = `PR #${pull?.number} merged without the last commits of ${phase.branch} (${stranded?.slice(0, 7)}), and no later phase can carry them.`;
    return { exit: EXIT.needsYou, reason, next: 'Put them on a new branch, and open its pull request with `yah pr`.' };
  }
  if (merges.problems.length > 0) return { exit: EXIT.needsYou, reason: merges.problems.join('\n') };
  const next = nextAfterBuilding({ views, phases });
  const target = phases.find(({ view }) => view.phase.label === scope.target);
  const looks = phases.filter(needsALook);
  if (looks.length > 0) {
    const reason = `${looks.map(({ view }) => view.phase.label).join(', ')} ${looks.length > 1 ? 'need' : 'needs'} a look`;
    return {
      exit: EXIT.needsYou,
      isBuilt: true,
      next,
      reason: [reason, ...phases.map((each) => describe(each, merges))].join('\n'),
    };
  }
  if (target) {
    const reason = describe(target, merges);
    if (target.view.pull?.state !== 'merged') return { exit: EXIT.done, next, reason };
    return isMergedByYah(target, merges)
      ? { exit: EXIT.merged, next, reason: `${reason} by yah` }
      : { exit: EXIT.pullEnded, next, reason };
  }
  const left = views.filter(({ phase }) => phase.status !== 'closed').map(({ phase }) => phase.label);
  const headline = left.length > 0 ? `done as far as asked; still open: ${left.join(', ')}` : 'plan done';
  return { exit: EXIT.done, next, reason: [headline, ...phases.map((each) => describe(each, merges))].join('\n') };
}

/** The one stop of a run in which several phases may have stopped. If none has, it is `otherwise`. */
export function finalStop(stops: Stop[], otherwise: Stop, { held }: Merges): Stop {
  const endsByTheClock = held.some(({ gates }) => gates.some((gate) => gate.kind === 'wait' && gate.endsByTheClock));
  const [first] = stops;
  if (!first) return { ...otherwise, endsByTheClock };
  return {
    exit: first.exit,
    reason: [...new Set(stops.map(({ reason }) => reason))].join('\n'),
    next: stops.every(({ next }) => next === first.next) ? first.next : undefined,
    nextIfWaiting: stops.every(({ nextIfWaiting }) => nextIfWaiting) ? first.nextIfWaiting : undefined,
    canWait: stops.every(({ canWait }) => canWait),
    endsByTheClock,
  };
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
  if (pull?.state === 'merged') return `${phase.label}: ${pull.url} was merged`;
  if (view.landed && phase.kind === 'spike') return `${phase.label}: decided; its note is on ${phase.branch}`;
  if (view.landed) return `${phase.label}: closed, with nothing left to land`;
  const outcome = outcomeOf(situation);
  const place = pull?.url ?? `${phase.branch} on ${view.base}, ${rules.hasOrigin ? 'pushed' : 'in this repository'}`;
  if (outcome === 'needs-look')
    return `${phase.label}: ${place}${pull ? '' : ','} needs a look. ${situation.progress.proved?.reasons.join(' ') ?? ''}`.trimEnd();
  const caveat = outcome && rules.inPlan ? ` ${OUTCOMES[outcome]}` : '';
  if (!pull) return `${phase.label}: ${place}.${caveat}`;
  const { triage } = situation.memory;
  if (triage && triage.head === view.head && triage.onTrunk.length > 0)
    return `${phase.label}: ${place} is built.${caveat} ${someOf(triage.onTrunk)} fails there, as it does on ${triage.trunk}. Mend that first.`;
  const hold = merges.isOn && merges.held.find(({ number }) => number === pull.number)?.reason;
  if (hold) return `${phase.label}: ${place} is built, and has not merged yet.${caveat} ${hold}`;
  if (pull.reviews.some(({ state }) => state === 'changes-requested'))
    return `${phase.label}: ${place} is built.${caveat} A reviewer has asked for changes, and has not approved since.`;
  return `${phase.label}: ${place} is ready.${caveat} The merge is yours.`;
}

const OUTCOMES = {
  proven: 'It is proven.',
  accepted: 'A person has accepted it.',
  unverified: 'It is unverified: the repository has no check.',
};

const STANDINGS = ['closed', 'merged', 'proven', 'accepted', 'needs a look', 'unverified', 'under way', 'not started'];

function standingsOf({ views, phases }: Pick<Survey, 'views' | 'phases'>) {
  return views.map((view) => {
    const situation = phases.find((each) => each.view === view);
    const outcome = outcomeOf(situation ?? { view, progress: {} });
    const isReady = view.phase.status === 'closed' && (situation?.step.do ?? 'nothing') === 'nothing';
    const unfinished = view.hasChanges || view.phase.status !== 'open' ? 'under way' : 'not started';
    const finished = outcome === 'needs-look' ? 'needs a look' : (outcome ?? 'unverified');
    const standing = view.landed ? (view.pull ? 'merged' : 'closed') : isReady ? finished : unfinished;
    return { ...view, standing };
  });
}

/** Where each phase stands, in one line of a run's closing report. */
export function describeStack(survey: Survey): string {
  const byStanding = groupBy(standingsOf(survey), ({ standing }) => standing);
  const groups = STANDINGS.flatMap((standing) => {
    const labels = byStanding.get(standing)?.map(({ phase }) => phase.label);
    return labels ? `${standing}: ${labels.join(', ')}` : [];
  });
  return `Stack | ${groups.join(' | ')}`;
}

function nextAfterBuilding(survey: Pick<Survey, 'views' | 'phases'>): string {
  const standings = standingsOf(survey);
  const look = standings.find(({ standing }) => standing === 'needs a look');
  if (look) return `Look at ${look.pull?.url ?? look.phase.branch}. ${howToAccept(look.phase.branch)}`;
  const open = standings.find(({ phase }) => phase.status !== 'closed');
  if (open) return `Build the rest, from ${open.phase.label}: \`yah run --plan\`.`;
  const lowest = standings.find(({ landed }) => !landed);
  if (!lowest) return 'Run `yah sync` to catch your checkout up: all of it has landed.';
  return `Review from the bottom, starting with ${lowest.pull?.url ?? lowest.phase.branch}. Once the stack has merged, run \`yah sync\`.`;
}

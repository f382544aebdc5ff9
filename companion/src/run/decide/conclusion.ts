// What a run says when nothing is stuck and nothing is left to do. Pure.

import { EXIT } from '../../base/exit-codes.ts';
import type { Survey } from '../context.ts';
import type { Scope } from '../scope.ts';
import type { Stop } from '../stop.ts';
import { type Situation, whyWithheld } from './next-step.ts';

export interface Merges {
  problems: string[];
  /** Whether yah merged it during this run, by the Action or by itself. */
  isByYah(situation: Situation): boolean;
  /** The gate that keeps it from merging, where auto-merge is on. */
  holdOn(number: number): string | undefined;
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
    const exit = merged ? (merges.isByYah(target) ? EXIT.merged : EXIT.pullEnded) : EXIT.done;
    return { exit, reason: describe(target, merges) };
  }
  const left = views.filter(({ phase }) => phase.status !== 'closed').map(({ phase }) => phase.label);
  const headline = left.length > 0 ? `done as far as asked; still open: ${left.join(', ')}` : 'plan done';
  return { exit: EXIT.done, reason: [headline, ...phases.map((each) => describe(each, merges))].join('\n') };
}

function describe(situation: Situation, merges: Merges): string {
  const { view, progress, rules } = situation;
  const { phase, pull } = view;
  if (pull?.state === 'merged')
    return `${phase.label}: ${pull.url} ${merges.isByYah(situation) ? 'merged by yah' : 'was merged'}`;
  if (view.landed && phase.kind === 'spike') return `${phase.label}: decided; its note is on ${phase.branch}`;
  if (view.landed) return `${phase.label}: closed, with nothing left to land`;
  const isUnverified = progress.verified !== undefined && progress.verified.proof === undefined && !rules.verifyInCi;
  const caveat = isUnverified ? ' It is unverified: the repository has no check.' : '';
  if (!pull)
    return `${phase.label}: ${phase.branch} on ${view.base}, ${rules.hasOrigin ? 'pushed' : 'in this repository'}.${caveat}`;
  const hold = whyWithheld(progress) ? `${whyWithheld(progress)}.` : merges.holdOn(pull.number);
  return `${phase.label}: ${pull.url} is ready.${caveat}${hold ? ` It is held: ${hold}` : ''} The merge is yours.`;
}

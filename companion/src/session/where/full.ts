// `yah where`, for a person and as JSON.
import { clip, plainLine } from '../../../../action/src/map/escape.ts';
import type { PhaseMap } from '../../../../action/src/map/phase-map.ts';
import { fileLines, stackLines } from '../../../../action/src/map/text.ts';
import { placeOf } from '../../plan/state.ts';
import { describeRun } from '../../run/status.ts';
import { warnings } from './disagreements.ts';
import * as lines from './lines.ts';
import type { CachedPull } from './pull-cache.ts';
import type { Where } from './where.ts';

const SHOWN_FILES = 25;

export interface FullView {
  where: Where;
  map?: PhaseMap;
  /** Files with uncommitted changes. */
  uncommitted: number;
  autoMerge: boolean;
}

export function fullAsText({ where, map, uncommitted, autoMerge }: FullView, now: number): string {
  const { state, next, github, run } = where;
  const rows = (label: string, texts: (string | undefined | false)[], max = 3) => {
    const all = texts.filter((text) => typeof text === 'string');
    const more = all.length > max ? ` (+${all.length - max} more)` : '';
    return all
      .slice(0, max)
      .map((text, index) => `${(index === 0 ? label : '').padEnd(7)}${text}${index === max - 1 ? more : ''}`);
  };
  const placed = ({ line, title }: { line: number; title: string }) => `${placeOf(state, line)} ${title}`;
  const pulls = lines.pullStack(where);
  const open = state.openTasks.length;
  const noPlan =
    state.kind === 'unreadable'
      ? `${state.name} is unreadable`
      : open === 0 && 'no plan (/yah:phases after a plan is approved)';
  const files = map ? fileLines(map, SHOWN_FILES) : [];
  const here = map?.nodes.find((node) => node.here)?.label;
  const heading = `Files ${map?.changed ? 'changed' : 'planned'}${here ? ` in ${here}` : ''}:`;
  return [
    ...rows('BRANCH', [`${lines.branchText(where)}${uncommitted > 0 ? `, ${uncommitted} uncommitted` : ''}`]),
    ...rows('AIM', [lines.aimText(state)]),
    ...rows('PLAN', [lines.planText(state) ?? noPlan]),
    ...rows('STACK', lines.untrackedStacks(where).map(lines.stackText)),
    ...rows('PHASE', [lines.phaseText(where)]),
    ...rows('STATE', [!state.plan && state.date && `${state.file}, ${state.date}`]),
    ...rows('NEXT', [next && next.text + lines.nextNote(where)]),
    ...rows('DOING', state.plan ? [] : state.doing.map(placed), 2),
    ...rows('TASKS', [
      state.kind === 'no-plan' && open > 0 && `${open} open, no plan (/yah:phases after a plan is approved)`,
    ]),
    ...rows('YOU', [...state.waitingOnYou.map(placed), ...lines.mergesLeft(where)]),
    ...rows(
      'PR',
      pulls.map((pull, index) => pullRow(pull, where, autoMerge) + (index === 0 ? lines.ageNote(github, now) : '')),
    ),
    ...rows('ISSUE', issueRows(where), 1),
    ...rows('GITHUB', [github?.problem]),
    ...rows('PROD', [where.prod]),
    ...rows('RUN', [run && describeRun(run)]),
    ...warnings(where).map((warning) => `! ${warning}`),
    ...(map ? ['', ...stackLines(map), ...(files.length > 0 ? ['', heading, ...files] : [])] : []),
  ]
    .map(plainLine)
    .join('\n');
}

const issueOf = ({ github, branch }: Where) => (github?.issue?.branch === branch ? github?.issue : undefined);

function issueRows(where: Where): string[] {
  const own = issueOf(where);
  const linked = lines
    .pullStack(where)
    .flatMap((pull) =>
      pull.issues.flatMap(({ number, title }) =>
        number === own?.number ? [] : `#${number} ${title} (PR #${pull.number})`,
      ),
    );
  if (!own) return linked;
  const milestone = own.milestone ? `, milestone ${own.milestone}` : '';
  return [`#${own.number} ${own.title} (${own.closed ? 'closed' : 'open'}${milestone})`, ...linked];
}

function pullRow(pull: CachedPull, where: Where, autoMerge: boolean): string {
  const merge = mergeText(pull, where, autoMerge);
  return `${lines.pullText(pull)} · ${clip(pull.title, 50)} → ${pull.base}${merge ? ` · ${merge}` : ''}`;
}

/** Who merges a green PR. */
function mergeText(pull: CachedPull, { github, stack }: Where, autoMerge: boolean): string | undefined {
  const isGreen =
    pull.state === 'open' &&
    pull.checks === 'pass' &&
    !pull.draft &&
    !pull.conflicts &&
    !pull.holds?.length &&
    pull.review !== 'changes-requested';
  const phase = stack.find((each) => each.pull === pull);
  if (!isGreen || (phase && phase.status !== 'closed')) return undefined;
  const below = github?.pulls.find(({ head }) => head === pull.base);
  if (below && (below.state === 'open' || phase?.parent))
    return below.state === 'open' ? `after #${below.number}` : undefined;
  return phase && autoMerge ? 'auto-merge: on' : `merge: you (gh pr merge ${pull.number} --${pull.method ?? 'merge'})`;
}

export function fullAsJson({ where, map, uncommitted, autoMerge }: FullView) {
  const { project, branch, trunk, branches, aheadOfBase, state, stack, phase, next, github, prod, run } = where;
  const tasks = (list: typeof state.doing) => list.map(({ title, line }) => ({ id: placeOf(state, line), title }));
  return {
    project,
    branch,
    trunk,
    upstream: branches?.upstream,
    aheadOfBase,
    uncommitted,
    state: state.kind,
    aim: state.aim,
    plan: state.plan && { title: state.plan.title, file: state.plan.file },
    phase,
    next: next && { text: next.text, at: next.at, stale: next.laterCommits > 0, laterCommits: next.laterCommits },
    waitingOnYou: tasks(state.waitingOnYou),
    doing: tasks(state.doing),
    openTasks: tasks(state.openTasks),
    stack,
    files: map?.changed ?? map?.planned,
    pulls: lines.pullStack(where),
    untrackedStacks: lines.untrackedStacks(where),
    issue: issueOf(where),
    pullsFetchedAt: github?.fetchedAt,
    pullsProblem: github?.problem,
    autoMerge,
    prod,
    run,
    warnings: warnings(where),
  };
}

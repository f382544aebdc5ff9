// The rows that the full view and the session-start block share, each without its label.

import { clip } from '../../../../action/src/map/escape.ts';
import { counted, someOf } from '../../base/text/wording.ts';
import type { State } from '../../plan/state.ts';
import type { CachedPull, PullCache } from './pull-cache.ts';
import type { Where } from './where.ts';

const OLD_AFTER_MS = 5 * 60_000;

export function branchText({ branch, branches, aheadOfBase }: Where): string {
  const upstream = branches?.upstream;
  const distance = [upstream?.ahead && `${upstream.ahead} ahead`, upstream?.behind && `${upstream.behind} behind`]
    .filter(Boolean)
    .join(', ');
  const standing = upstream
    ? upstream.gone
      ? `${upstream.name} is gone`
      : distance && `${distance} ${upstream.behind ? '' : 'of '}${upstream.name}`
    : aheadOfBase && `${aheadOfBase.commits} ahead of ${aheadOfBase.base}, no upstream`;
  return `${branch ?? 'detached HEAD'}${standing ? ` (${standing})` : ''}`;
}

export const aimText = ({ aim }: State) => (aim && !/^none\.?$/i.test(aim) ? aim : undefined);

export function planText({ plan, kind }: State): string | undefined {
  if (!plan) return undefined;
  const done = plan.phases.filter(({ status }) => status === 'closed').length;
  const progress = kind === 'done' ? 'plan done' : `${done}/${plan.phases.length} done`;
  return `${plan.title}, ${progress}${plan.file ? ` (${plan.file})` : ''}`;
}

export function phaseText({ phase }: Where): string | undefined {
  if (!phase) return undefined;
  const { label, title, status, kind, subtasks, parked, waitsOnYou } = phase;
  const ticked = subtasks.filter((task) => task.status === 'closed').length;
  const facts = [
    status === 'open' && (parked ? 'parked' : 'not started'),
    kind,
    waitsOnYou && 'waits on you',
    subtasks.length > 0 && `${ticked}/${subtasks.length} tasks`,
  ].filter(Boolean);
  return `${label} ${title}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`;
}

export function nextNote({ next }: Where): string {
  const more = next?.more ? ` (+${next.more} more)` : '';
  return next?.laterCommits ? `${more} (stale: ${counted(next.laterCommits, 'commit')} since; /yah:wrap first)` : more;
}

export function pullText(pull: CachedPull): string {
  const { number, state, draft, checks, failed, waiting, review, conflicts } = pull;
  if (state !== 'open') return `#${number} ${state}`;
  const checksText = {
    pass: 'checks pass',
    pending: `checks pending${waiting ? `: ${someOf(waiting, 2)}` : ''}`,
    fail: `checks fail: ${failed.slice(0, 3).join(', ')}`,
    none: 'no checks',
  };
  const facts = [draft && 'draft', checksText[checks ?? 'none'], review?.replace('-', ' '), conflicts && 'conflicts'];
  return `#${number} ${[...facts, ...(pull.holds ?? [])].filter(Boolean).join(', ')}`;
}

/** Empty while the PR data is fresh. If GitHub was asked and gave no answer, even a recent copy may be wrong. */
export function ageNote(github: PullCache | undefined, now: number): string {
  const age = now - (github?.fetchedAt ?? now);
  if (age < OLD_AFTER_MS && !(github?.problem && github.fetchedAt)) return '';
  if (age < 60_000) return ` (as of ${Math.floor(age / 1000)}s ago)`;
  const [minutes, hours] = [Math.floor(age / 60_000), Math.floor(age / 3_600_000)];
  return ` (as of ${hours >= 48 ? `${Math.floor(hours / 24)}d` : hours > 0 ? `${hours}h` : `${minutes}m`} ago)`;
}

/** The PRs of finished plans that still wait to be merged. Once another plan is current, no other row shows them. */
export function mergesLeft({ state, github }: Where): string[] {
  const finished = state.plans.filter(
    ({ title, phases }) => title !== state.plan?.title && phases.every(({ status }) => status === 'closed'),
  );
  const numbers = finished.flatMap(({ phases }) => phases.map(({ pr }) => pr));
  const ready = github?.pulls.filter((pull) => numbers.includes(pull.number) && pull.state === 'open' && !pull.draft);
  return (ready ?? []).toReversed().map(({ number, title }) => `Merge PR #${number} ${title}`);
}

/** The plans that others, or other machines, are building. */
export function untrackedStacks({ state, github }: Where) {
  return (github?.stacks ?? []).filter(({ plan }) => !state.plans.some(({ title }) => title === plan));
}

export function stackText({ plan, phases, pulls }: ReturnType<typeof untrackedStacks>[number]): string {
  const open = someOf(pulls.map((number) => `#${number}`));
  return `${clip(plan, 60)}, ${counted(phases, 'phase')}, open: ${open} (to take it up: yah plan take-up ${pulls[0]})`;
}

/** The open PRs that matter, top of the stack first, or else the checked-out branch's last one. */
export function pullStack({ github, branch, phase }: Where): CachedPull[] {
  const pulls = github?.pulls ?? [];
  const own = pulls.find(({ head }) => head === branch);
  const open = pulls.filter(({ state }) => state === 'open');
  const first = own ?? open.find((pull) => pull === phase?.pull);
  return [...new Set([...(first ? [first] : []), ...open])];
}

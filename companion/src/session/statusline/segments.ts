// What each part of the statusline says. No I/O.
import { clip } from '../../../../action/src/map/escape.ts';
import { weekPace } from '../../agents/usage/limits.ts';
import { contextMark, formatTokens, isPremium, paceMark } from '../../agents/usage/marks.ts';
import type { Config } from '../../base/config/config.ts';
import type { Segment } from './fit.ts';
import type { StatusSnapshot } from './snapshot.ts';

// On a narrow terminal the lowest gives way first.
const KEEP = { usual: 1, model: 2, pr: 3, branch: 4, warning: 5, run: 6, waiting: 7, phase: 8, context: 9 };
const NEARLY_SPENT_PCT = 80;
const CONTEXT_COLOURS = { green: 'green', amber: 'amber', wrap: 'red', 'wrap now': 'red' } as const;

export function segmentsOf(snapshot: StatusSnapshot, config: Config): Segment[] {
  const parts = [model, context, fiveHour, week, branch, pr, phase, waiting, run, cache];
  return parts.flatMap((part) => part(snapshot, config) ?? []);
}

function model({ model: { id, name = id, effort } }: StatusSnapshot, config: Config): Segment | undefined {
  if (!name) return undefined;
  const text = effort ? `${name} ${effort}` : name;
  if (!isPremium(`${id} ${name}`, config)) return { text, short: name, keep: KEEP.model };
  return { text: `${text} PREMIUM`, short: name, colour: 'red', keep: KEEP.warning };
}

function context({ tokens }: StatusSnapshot, config: Config): Segment | undefined {
  if (tokens === undefined) return undefined;
  const mark = contextMark(tokens, config);
  const colour = CONTEXT_COLOURS[mark];
  return { text: formatTokens(tokens) + (colour === 'red' ? ` ${mark}` : ''), colour, keep: KEEP.context };
}

function fiveHour({ limits: { five_hour: window }, undated, now }: StatusSnapshot): Segment | undefined {
  const used = window && window.resetsAt > now ? window.usedPct : undated.fiveHour;
  if (used === undefined) return undefined;
  const text = `5h ${Math.round(used)}%`;
  return used < NEARLY_SPENT_PCT ? { text, keep: KEEP.usual } : { text, colour: 'red', keep: KEEP.warning };
}

function week({ limits, undated, now }: StatusSnapshot, config: Config): Segment | undefined {
  const pace = weekPace(limits, now);
  if (!pace)
    return undated.week === undefined ? undefined : { text: `wk ${Math.round(undated.week)}%`, keep: KEEP.usual };
  const short = `wk ${pace.usedPct}%`;
  const texts = { text: `${short} (pace ${pace.pacePct}%)`, short };
  const mark = paceMark(pace, config);
  if (mark === 'ahead') return { ...texts, colour: 'red', keep: KEEP.warning };
  if (mark === 'behind') return { ...texts, colour: 'green', keep: KEEP.usual };
  return { ...texts, colour: pace.usedPct >= NEARLY_SPENT_PCT ? 'amber' : undefined, keep: KEEP.usual };
}

function branch({ branch }: StatusSnapshot): Segment | undefined {
  return branch ? { text: branch, short: clip(branch, 20), keep: KEEP.branch } : undefined;
}

function pr({ pr }: StatusSnapshot): Segment | undefined {
  return pr ? { text: `PR#${pr}`, keep: KEEP.pr } : undefined;
}

function phase({ where }: StatusSnapshot): Segment | undefined {
  if (!where?.plan) return undefined;
  const tag = clip(where.plan.title.split(/[\s:,]/, 1)[0] ?? '', 16).toUpperCase();
  // The mark says that STATE.md has been edited since yah last read it.
  const short = (where.phase ? `${where.phase.label}/${where.plan.total}` : 'done') + (where.stale ? '?' : '');
  return { text: `${tag} ${short}`.trim(), short, keep: KEEP.phase };
}

function waiting({ where }: StatusSnapshot): Segment | undefined {
  const count = where?.waitingOnYou;
  return count
    ? { text: `${count} waiting on you`, short: `${count} on you`, colour: 'amber', keep: KEEP.waiting }
    : undefined;
}

function run({ run }: StatusSnapshot): Segment | undefined {
  if (!run) return undefined;
  const keep = KEEP.run;
  if (run.state === 'died') return { text: `RUN ${run.target} died`, short: 'RUN died', colour: 'red', keep };
  const ending = run.watcher ? ' waiting' : ` exit ${run.exit}`;
  const short = `RUN ${run.target}${run.state === 'ended' ? ending : ''}`;
  const detail = run.state === 'ended' ? run.reason : run.activity;
  // 0 is a green PR and 8 a merged one.
  const well = run.state === 'running' || run.exit === 0 || run.exit === 8;
  return { text: detail ? `${short}: ${clip(detail, 48)}` : short, short, colour: well ? 'green' : 'amber', keep };
}

function cache({ cacheCold }: StatusSnapshot): Segment | undefined {
  return cacheCold ? { text: 'cache cold', colour: 'amber', keep: KEEP.warning } : undefined;
}

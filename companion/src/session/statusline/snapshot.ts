// All that the statusline shows, from Claude Code's input and a few small files. It also saves what nudges and runs need.
// The command and the mod both run this, so it uses no Node and reaches files only through a `Disk`.

import { type Limits, limitsFromStatusline, mergeLimits } from '../../agents/usage/limits.ts';
import { withUsageRow } from '../../agents/usage/log.ts';
import { type ContextSize, contextOf, tokensOf } from '../../agents/usage/transcript.ts';
import { quietly } from '../../base/errors.ts';
import { asNumber, asRecord, asText, type JsonObject, parseJson } from '../../base/files/json.ts';
import { branchNamedIn } from '../../base/git/checkout.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { stampFrom } from '../../plan/paths.ts';
import { type PlanSummary, summaryFrom } from '../../plan/summary.ts';
import { type RunStatus, statusFrom } from '../../run/status.ts';
import { numbersToSave } from '../nudges/session.ts';
import { pullCacheFrom } from '../where/pull-cache.ts';

/** Where a session's statusline reads and writes. */
export interface StatusPaths {
  config: string;
  limits: string;
  usageLog: string;
  /** The session's model and size, for the nudges. */
  numbers?: string;
  project?: ProjectPaths;
}

export interface ProjectPaths {
  head: string;
  /** Where refs are in reftable format, only git can read the branch. It holds until the file `tables` changes. */
  reftable?: { tables: string; branch?: string };
  summary: string;
  planSources: string[];
  pulls: string;
  run: string;
}

export interface Disk {
  /** Undefined for a file that is missing or cannot be read. */
  text(path: string): string | undefined;
  stat(path: string): { size: number; mtimeMs: number } | undefined;
  /** Never throws. */
  write(path: string, text: string): void;
  isAlive(pid: number, pidSpace?: string): boolean;
  /** For versions of Claude Code whose input lacks the context's size. */
  readTranscript?(path: string): ContextSize | undefined;
}

export interface StatusSnapshot {
  now: number;
  model: { id?: string; name?: string; effort?: string };
  /** Unknown before the first response, and after a clear or a compaction. */
  tokens?: number;
  cacheCold: boolean;
  limits: Limits;
  /** Use that came with no reset time. It is shown, but has no pace and is never saved. */
  undated: { fiveHour?: number; week?: number };
  branch?: string;
  pr?: number;
  where?: PlanSummary;
  run?: RunStatus;
}

const HOUR_MS = 3_600_000;
const CACHE_LIFE_MS: Record<string, number> = { '5m': 300_000, '1h': HOUR_MS };

const jsonAt = (disk: Disk, path: string) => parseJson(disk.text(path) ?? '');

export function snapshotOf(input: HookInput, paths: StatusPaths, disk: Disk, now: number): StatusSnapshot {
  const given = asRecord(input.model);
  const model = {
    id: asText(given?.id ?? input.model),
    name: asText(given?.display_name),
    effort: asText(asRecord(input.effort)?.level),
  };
  const { tokens, cacheCold } = contextNow(input, disk, now);
  const name = model.id ?? model.name;
  if (paths.numbers) {
    const text = numbersToSave(jsonAt(disk, paths.numbers), { model: name, tokens }, now);
    if (text) disk.write(paths.numbers, text);
  }
  const limits = newestLimits(input, name ?? '', paths, disk, now);
  const windows = asRecord(input.rate_limits);
  const undated = { fiveHour: undatedUse(windows?.five_hour), week: undatedUse(windows?.seven_day) };
  const project = quietly(() => paths.project && projectOf(paths.project, disk, now));
  const pr = asNumber(asRecord(input.pr)?.number) ?? project?.pr;
  return { now, model, tokens, cacheCold, limits, undated, ...project, pr };
}

function undatedUse(window: unknown): number | undefined {
  const { used_percentage, resets_at } = asRecord(window) ?? {};
  const used = asNumber(used_percentage) ?? -1;
  return used >= 0 && asNumber(resets_at) === undefined ? used : undefined;
}

function contextNow(input: HookInput, disk: Disk, now: number): Pick<StatusSnapshot, 'tokens' | 'cacheCold'> {
  // Never total_input_tokens: some versions of Claude Code put the whole session's sum there.
  const usage = asRecord(input.context_window)?.current_usage;
  const cache = asRecord(input.prompt_cache);
  const needsTranscript = usage === undefined || (usage !== null && !cache);
  const last = needsTranscript ? disk.readTranscript?.(asText(input.transcript_path) ?? '') : undefined;
  const tokens = (usage === undefined ? last?.tokens : contextOf(tokensOf(usage))) || undefined;
  const cold = cache ? cache.warm === false && cache.caching_observed !== false : now - (last?.at ?? now) > HOUR_MS;
  return { tokens, cacheCold: cold && tokens !== undefined };
}

function newestLimits(input: HookInput, model: string, paths: StatusPaths, disk: Disk, now: number): Limits {
  const own = limitsFromStatusline(input.rate_limits, lastResponseAt(asRecord(input.prompt_cache), now));
  // A session on an API key has no limits, whatever a subscriber's session has saved.
  if (Object.keys(own).length === 0) return own;
  const { limits, toSave } = mergeLimits(jsonAt(disk, paths.limits), own, now);
  if (!toSave) return limits;
  disk.write(paths.limits, toSave);
  const log = withUsageRow(disk.text(paths.usageLog), limits, model, now);
  if (log) disk.write(paths.usageLog, log);
  return limits;
}

/** Each response renews the prompt cache, so its expiry tells how old this session's usage numbers are. */
function lastResponseAt(cache: JsonObject | undefined, now: number): number | undefined {
  const life = CACHE_LIFE_MS[asText(cache?.ttl) ?? ''];
  const expiry = (asNumber(cache?.expires_at) ?? 0) * 1000;
  if (!life || !expiry || cache?.warm !== expiry > now) return undefined;
  return Math.min(now, expiry - life);
}

function projectOf(
  paths: ProjectPaths,
  disk: Disk,
  now: number,
): Pick<StatusSnapshot, 'branch' | 'pr' | 'where' | 'run'> {
  const branch = paths.reftable ? paths.reftable.branch : branchNamedIn(disk.text(paths.head));
  const where = quietly(() =>
    summaryFrom(jsonAt(disk, paths.summary), branch, stampFrom(paths.planSources.map(disk.stat))),
  );
  const pull = quietly(() => pullCacheFrom(jsonAt(disk, paths.pulls))?.pulls.find(({ head }) => head === branch));
  // A long-lived branch would otherwise show the last PR that was merged from it for ever.
  const open = pull?.state === 'open' ? pull.number : undefined;
  const ofPhase = branch !== undefined && where?.phase?.branch === branch ? where.phase.pr : undefined;
  return { branch: branch ?? 'detached', pr: open ?? ofPhase, where, run: runOf(paths, disk, now) };
}

function runOf({ run }: ProjectPaths, disk: Disk, now: number): RunStatus | undefined {
  const touched = disk.stat(run)?.mtimeMs;
  return touched === undefined ? undefined : statusFrom(jsonAt(disk, run), touched, now, disk.isAlive);
}

/** Changes when the plan, the branch, a pull request or the run does, and so tells a live view to read the board again. */
export function changeMark(paths: ProjectPaths, disk: Disk, now: number): string {
  const run = runOf(paths, disk, now);
  const files = [
    paths.reftable?.tables ?? paths.head,
    paths.pulls,
    ...paths.planSources,
    ...(run?.log ? [run.log] : []),
  ];
  return JSON.stringify([run, stampFrom(files.map(disk.stat))]);
}

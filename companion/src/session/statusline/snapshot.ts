// All that the statusline shows, from its input and a few small files. It also saves what the guard and runs need.

import { type Limits, limitsFromStatusline, saveLimits } from '../../agents/usage/limits.ts';
import { logUsage } from '../../agents/usage/log.ts';
import { contextOf, readContext, tokensOf } from '../../agents/usage/transcript.ts';
import { quietly } from '../../base/errors.ts';
import { asNumber, asRecord, asText, type JsonObject } from '../../base/files/json.ts';
import { currentBranch, findCheckout } from '../../base/git/checkout.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { type RunStatus, readRunStatus } from '../../run/status.ts';
import { rememberNumbers } from '../nudges/session.ts';
import { readWhereCache } from '../where/cache.ts';

export interface Snapshot {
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
  where?: ReturnType<typeof readWhereCache>;
  run?: RunStatus;
}

const HOUR_MS = 3_600_000;
const CACHE_LIFE_MS: Record<string, number> = { '5m': 300_000, '1h': HOUR_MS };

export function takeSnapshot(input: HookInput, now: number): Snapshot {
  const given = asRecord(input.model);
  const model = {
    id: asText(given?.id ?? input.model),
    name: asText(given?.display_name),
    effort: asText(asRecord(input.effort)?.level),
  };
  const { tokens, cacheCold } = contextNow(input, now);
  quietly(() => rememberNumbers(input, { model: model.id ?? model.name, tokens }));
  const limits = newestLimits(input, model.id ?? model.name ?? '', now);
  const windows = asRecord(input.rate_limits);
  const undated = { fiveHour: undatedUse(windows?.five_hour), week: undatedUse(windows?.seven_day) };
  return { now, model, tokens, cacheCold, limits, undated, ...quietly(() => projectOf(input, now)) };
}

function undatedUse(window: unknown): number | undefined {
  const { used_percentage, resets_at } = asRecord(window) ?? {};
  const used = asNumber(used_percentage) ?? -1;
  return used >= 0 && asNumber(resets_at) === undefined ? used : undefined;
}

function contextNow(input: HookInput, now: number): Pick<Snapshot, 'tokens' | 'cacheCold'> {
  // Never total_input_tokens: some versions of Claude Code put the whole session's sum there.
  const usage = asRecord(input.context_window)?.current_usage;
  const cache = asRecord(input.prompt_cache);
  const needsTranscript = usage === undefined || (usage !== null && !cache);
  const last = needsTranscript ? readContext(asText(input.transcript_path) ?? '') : undefined;
  const tokens = (usage === undefined ? last?.tokens : contextOf(tokensOf(usage))) || undefined;
  const cold = cache ? cache.warm === false && cache.caching_observed !== false : now - (last?.at ?? now) > HOUR_MS;
  return { tokens, cacheCold: cold && tokens !== undefined };
}

function newestLimits(input: HookInput, model: string, now: number): Limits {
  const own = limitsFromStatusline(input.rate_limits, lastResponseAt(asRecord(input.prompt_cache), now));
  // A session on an API key has no limits, whatever a subscriber's session has saved.
  if (Object.keys(own).length === 0) return own;
  const saved = quietly(() => saveLimits(own, now));
  if (saved?.changed) quietly(() => logUsage(saved.limits, model, now));
  return saved?.limits ?? own;
}

/** Each response renews the prompt cache, so its expiry tells how old this session's usage numbers are. */
function lastResponseAt(cache: JsonObject | undefined, now: number): number | undefined {
  const life = CACHE_LIFE_MS[asText(cache?.ttl) ?? ''];
  const expiry = (asNumber(cache?.expires_at) ?? 0) * 1000;
  if (!life || !expiry || cache?.warm !== expiry > now) return undefined;
  return Math.min(now, expiry - life);
}

function projectOf(input: HookInput, now: number): Pick<Snapshot, 'branch' | 'pr' | 'where' | 'run'> {
  const checkout = findCheckout(asText(asRecord(input.workspace)?.current_dir) ?? asText(input.cwd) ?? '.');
  if (!checkout) return {};
  const branch = currentBranch(checkout);
  const where = quietly(() => readWhereCache(checkout));
  const ofPhase = branch !== undefined && where?.phase?.branch === branch ? where.phase.pr : undefined;
  // A long-lived branch would otherwise show the last PR that was merged from it for ever.
  const open = where?.pull?.state === 'open' ? where.pull.number : undefined;
  const pr = asNumber(asRecord(input.pr)?.number) ?? open ?? ofPhase;
  return { branch: branch ?? 'detached', pr, where, run: readRunStatus(checkout, now) };
}

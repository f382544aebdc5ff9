// The context guard: reads a session's situation, and lets each nudge through once.

import { readLimits, weekPace } from '../../agents/usage/limits.ts';
import { contextMark } from '../../agents/usage/marks.ts';
import type { Config } from '../../base/config/config.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { quietly } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asRecord, type JsonObject } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { localDate } from '../../base/text/time.ts';
import { isOutdated } from './installed.ts';
import { type Nudge, promptNudges, type Situation, WRAP_NUDGES } from './nudges.ts';
import { pruneSessionFiles, readNumbers, sessionFile } from './session.ts';

export function guardPrompt(input: HookInput, config: Config, now: number): Nudge[] {
  const week = weekPace(readLimits(now), now);
  const situation = { ...readNumbers(input), config, week, outdated: isOutdated() };
  return firstTimeOnly(promptNudges(situation), situation, input, now);
}

/** The lines for one reader, each marked as yah's. */
export function linesFor(reader: 'context' | 'message', nudges: Pick<Nudge, 'context' | 'message'>[]): string {
  return nudges.flatMap((nudge) => (nudge[reader] ? `[yah] ${nudge[reader]}` : [])).join('\n');
}

function firstTimeOnly(nudges: Nudge[], { tokens, config }: Situation, input: HookInput, now: number): Nudge[] {
  const file = sessionFile('guard', input);
  if (!file) return [];
  const saved = asRecord(readJsonIfSound(file));
  const rearmed = tokens !== undefined && contextMark(tokens, config) === 'green' ? WRAP_NUDGES : [];
  const fired = { ...saved, ...flags(rearmed, undefined) };
  const fresh = nudges.filter(({ id, once }) => once === 'a session' && !fired[id]);
  const after = { ...fired, ...flags(idsOf(fresh), true) };
  if (JSON.stringify(after) !== JSON.stringify(saved)) writeCache(file, after);
  if (!saved) quietly(() => pruneSessionFiles(now));
  const daily = nudges.filter(({ once }) => once === 'a day');
  return daily.length === 0 ? fresh : [...fresh, ...firstToday(daily, now)];
}

function firstToday(nudges: Nudge[], now: number): Nudge[] {
  const file = dataPath('guard-daily.json');
  const today = localDate(now);
  const firedOn = asRecord(readJsonIfSound(file));
  const fresh = nudges.filter(({ id }) => firedOn?.[id] !== today);
  if (fresh.length > 0) writeCache(file, { ...firedOn, ...flags(idsOf(fresh), today) });
  return fresh;
}

function idsOf(nudges: Nudge[]): string[] {
  return nudges.map(({ id }) => id);
}

function flags(ids: string[], value: unknown): JsonObject {
  return Object.fromEntries(ids.map((id) => [id, value]));
}

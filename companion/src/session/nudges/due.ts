// Which nudges a prompt gets: those that apply, less those that were given already in this session or today.

import { dirname, resolve, sep } from 'node:path';
import { readLimits, weekPace } from '../../agents/usage/limits.ts';
import { contextMark } from '../../agents/usage/marks.ts';
import { installedPlugins } from '../../base/config/claude-settings.ts';
import type { Config } from '../../base/config/config.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { quietly } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asRecord, asText, type JsonObject } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { localDate } from '../../base/text/time.ts';
import { NEEDS_HUMAN } from '../../plan/state.ts';
import { readPlanSummary } from '../../plan/summary.ts';
import { ABOUT_THE_PLAN, ifItIsARevision } from '../auto/revising.ts';
import { COMMAND } from './first-prompt.ts';
import { type Nudge, type NudgeFacts, promptNudges, WRAP_NUDGES } from './nudges.ts';
import { pruneSessionFiles, readNumbers, sessionFile } from './session.ts';

export function nudgesDue(input: HookInput, config: Config, now: number): Nudge[] {
  const week = weekPace(readLimits(now), now);
  const situation = { ...readNumbers(input), config, week, outdated: isOutdated() };
  return firstTimeOnly([...promptNudges(situation), ...revisingGuide(input)], situation, input, now);
}

/** For a plain prompt that speaks of the plan, or may answer its open question. A skill brings its own guide. */
function revisingGuide(input: HookInput): Nudge[] {
  const prompt = asText(input.prompt);
  if (!prompt || COMMAND.test(prompt)) return [];
  const checkout = findCheckout(asText(input.cwd) ?? '.');
  const summary = checkout && readPlanSummary(checkout);
  if (!summary?.plan) return [];
  const mayRevise = ABOUT_THE_PLAN.test(prompt) || /\bP\d+\b/i.test(prompt) || summary.next?.startsWith(NEEDS_HUMAN);
  return mayRevise ? [{ id: 'revising', once: 'a session', context: ifItIsARevision() }] : [];
}

/** The lines for one reader, each marked as yah's. */
export function linesFor(reader: 'context' | 'message', nudges: Pick<Nudge, 'context' | 'message'>[]): string {
  return nudges.flatMap((nudge) => (nudge[reader] ? `[yah] ${nudge[reader]}` : [])).join('\n');
}

function firstTimeOnly(nudges: Nudge[], { tokens, config }: NudgeFacts, input: HookInput, now: number): Nudge[] {
  const file = sessionFile('guard', input);
  if (!file) return [];
  const saved = asRecord(readJsonIfSound(file));
  // Once the context is small again, after a compaction, the wrap nudges may be given again.
  const dueAgain = tokens !== undefined && contextMark(tokens, config) === 'green' ? WRAP_NUDGES : [];
  const fired = { ...saved, ...flags(dueAgain, undefined) };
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

/** Whether this process runs from a version in Claude Code's plugin cache that an update has replaced. */
function isOutdated(): boolean {
  // The path as Claude Code spelt it, links and all, which is how its record spells it too.
  const running = resolve(process.argv[1] ?? '.', '..', '..');
  const cacheAt = running.lastIndexOf(`${sep}plugins${sep}cache${sep}`);
  if (cacheAt < 0) return false;
  const folders = installedPlugins(running.slice(0, cacheAt)).map(({ folder }) => resolve(folder));
  return !folders.includes(running) && folders.some((folder) => dirname(folder) === dirname(running));
}

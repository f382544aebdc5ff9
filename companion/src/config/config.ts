import * as z from 'zod/mini';
import { readJsonIfSound } from '../files/read.ts';
import { dataPath } from './data-folder.ts';

const positive = (fallback: number) => z.catch(z.number().check(z.positive()), fallback);
const optIn = z.catch(z.boolean(), false);

const project = z.object({
  path: z.optional(z.string()),
  prod: z.optional(z.string()),
  trunks: z.optional(z.array(z.string())),
});

const configSchema = z.object({
  tier: z.catch(z.enum(['pro', 'max5', 'max20', 'api']), 'max5'),
  auto_merge: optIn,
  ultracode: optIn,
  codex: optIn,
  pace_slack: positive(15),
  projects: z.catch(z.record(z.string(), project), {}),
  run_iterations: positive(8),
  run_budget_usd: z.catch(z.optional(z.number()), undefined),
  run_iteration_minutes: positive(45),
  run_idle_minutes: positive(15),
  run_total_hours: positive(6),
  run_checks_wait_minutes: positive(30),
  run_week_stop_pct: positive(80),
});

const TIER_BUDGET_USD = { pro: 5, max5: 10, max20: 15, api: 5 };

export type Config = ReturnType<typeof readConfig>;

export function readConfig() {
  const config = configSchema.parse(readJsonIfSound(dataPath('config.json')) ?? {});
  return { ...config, run_budget_usd: config.run_budget_usd ?? TIER_BUDGET_USD[config.tier] };
}

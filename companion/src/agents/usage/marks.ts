// How the config judges a session's numbers. The statusline and the guard must agree, so both ask here.
import type { Config } from '../../base/config/config.ts';
import type { WeekPace } from './limits.ts';

export function contextMark(tokens: number, config: Config): 'green' | 'amber' | 'wrap' | 'wrap now' {
  if (tokens >= config.wrap_now) return 'wrap now';
  if (tokens >= config.wrap_soon) return 'wrap';
  return tokens >= config.amber ? 'amber' : 'green';
}

/** What the model is told at a wrap mark. `how` says how this kind of session wraps. */
export function wrapAdvice(mark: 'wrap' | 'wrap now', tokens: number, how: string): string {
  const size = `Context is ${formatTokens(tokens)}`;
  return mark === 'wrap'
    ? `${size}, past the wrap mark. Finish the step in hand and start no other; then ${how}.`
    : `${size}: wrap now. Stop at the next safe point, ${how}.`;
}

export function paceMark({ ahead }: WeekPace, config: Config): 'ahead' | 'on pace' | 'behind' {
  if (ahead > config.pace_slack) return 'ahead';
  return -ahead >= config.catch_up_pct ? 'behind' : 'on pace';
}

export function isPremium(model: string, config: Config): boolean {
  return config.premium_models.some((name) => model.toLowerCase().includes(name.toLowerCase()));
}

export function formatTokens(tokens: number): string {
  if (tokens < 1_000) return String(tokens);
  return tokens < 1_000_000 ? `${Math.floor(tokens / 1_000)}k` : `${Math.floor(tokens / 100_000) / 10}M`;
}

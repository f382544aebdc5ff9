// What Claude Code hands to the statusline and hooks, built on captured payloads.
import { readFileSync } from 'node:fs';
import { projectPath } from './project.ts';

const HOUR_S = 3_600;
const WEEK_S = 7 * 24 * HOUR_S;
const started = Math.floor(Date.now() / 1000);

export const captured = (name: string) =>
  JSON.parse(readFileSync(projectPath('test/fixtures/statusline', `${name}.json`), 'utf8'));

/** The statusline's `rate_limits`, with `pace` percent of the week gone. */
export const rateLimits = ({ fiveHour = 31, week = 48, pace = 52 } = {}) => ({
  five_hour: { used_percentage: fiveHour, resets_at: started + 2 * HOUR_S },
  seven_day: { used_percentage: week, resets_at: started + Math.round(WEEK_S * (1 - pace / 100)) },
});

/** A subscriber's session in `cwd`, just after a response. */
export function statuslineInput(cwd: string, { tokens = 142_100, ...changes } = {}) {
  const input = captured('subscriber');
  input.context_window.current_usage.cache_read_input_tokens = tokens - 2_100;
  input.prompt_cache.expires_at = started + HOUR_S;
  return { ...input, cwd, workspace: { current_dir: cwd }, rate_limits: rateLimits(), ...changes };
}

/** A transcript's line for one response. */
export function responseLine(tokens: number, { id = 'msg_1', model = 'claude-opus-5-6', ...entry } = {}) {
  const usage = {
    input_tokens: 1,
    cache_creation_input_tokens: 9,
    cache_read_input_tokens: tokens - 10,
    output_tokens: 5,
  };
  const timestamp = new Date().toISOString();
  return `${JSON.stringify({ message: { id, model, usage }, type: 'assistant', timestamp, ...entry })}\n`;
}

// What a slice is told between tool calls: to wrap, and that half of a spike's cap is used. Each is said once.
import type { Nudger } from '../../agents/claude-control.ts';
import { costOnRecord } from '../../agents/cost.ts';
import { contextMark, wrapAdvice } from '../../agents/usage/marks.ts';
import type { Config } from '../../base/config/config.ts';
import { HALFWAY, type HalfwayMark } from '../spike.ts';

const WRAP = 'run `yah wrap` with what comes next, and end with your YAH-RESULT line';

export function sliceNudger(config: Config, halfway?: HalfwayMark): Nudger {
  let nudgedAt: 'wrap' | 'wrap now' | undefined;
  let half = halfway;
  return async ({ id, contextTokens }) => {
    const lines: string[] = [];
    const mark = contextMark(contextTokens, config);
    // After a compaction the marks count again.
    if (mark === 'green') nudgedAt = undefined;
    else if (mark !== 'amber' && nudgedAt !== mark && nudgedAt !== 'wrap now') {
      nudgedAt = mark;
      lines.push(`[yah] ${wrapAdvice(mark, contextTokens, WRAP)}`);
    }
    if (half && (Date.now() >= half.at || (await costOnRecord(id)) >= half.usd)) {
      half = undefined;
      lines.push(HALFWAY);
    }
    return lines.join('\n') || undefined;
  };
}

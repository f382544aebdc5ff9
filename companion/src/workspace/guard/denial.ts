/** Opens every denial of the push guard. */
export const GUARD_NAME = 'yah push guard';

interface Denial {
  /** The stream's `tool_result_meta[].refused_by`. Absent when the tool ran, whatever it printed. */
  refusedBy?: string;
  /** The tool result. */
  text: string;
}

/** Whether a tool call was stopped by the push guard or the DENY list, and not by the user's own hooks and rules. */
export function isRailsDenial({ refusedBy, text }: Denial, disallowedTools: string[]): boolean {
  // A guard that crashed or timed out is named by its file.
  if (refusedBy === 'hook') return text.includes(`${GUARD_NAME}:`) || text.includes('push-guard.cjs');
  if (refusedBy !== 'rule') return false;
  const words = `${text.replace(/["']/g, '').replace(/[\s;&|()`]+/g, ' ')} `;
  return disallowedTools.some((rule) => {
    const start = rule.match(/^Bash\(((?:git push|gh) .*)\*\)$/)?.[1];
    return start !== undefined && words.includes(start);
  });
}

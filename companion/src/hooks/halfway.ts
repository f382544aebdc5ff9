// PostToolBatch, only in a spike's slice. Its argument is the mark, as JSON.
import { asText } from '../base/files/json.ts';
import { hookOutput, quietHook } from '../base/hook-io/hook.ts';
import { halfwayNudge } from '../proof/kinds/halfway.ts';

void quietHook(async ({ agent_id, session_id }) => {
  // A subagent must not use up the main thread's nudge.
  if (agent_id) return undefined;
  const context = await halfwayNudge(JSON.parse(process.argv[2] ?? ''), asText(session_id) ?? '', Date.now());
  return hookOutput('PostToolBatch', { context });
});

// PostToolUse on ExitPlanMode, which runs only once the person has approved the plan.
import { asRecord, asText } from '../base/files/json.ts';
import { findCheckout } from '../base/git/checkout.ts';
import { hookOutput, quietHook } from '../base/hook-io.ts';
import { afterApproval } from '../session/auto/approval.ts';

void quietHook((input) => {
  // A subagent's plan is a step in someone else's work.
  if (process.env.YAH_RUN || input.agent_id || !findCheckout(asText(input.cwd) ?? '.')) return undefined;
  const { plan, filePath } = asRecord(input.tool_response) ?? {};
  return hookOutput('PostToolUse', { context: afterApproval(asText(plan) ?? '', asText(filePath)) });
});

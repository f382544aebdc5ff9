// UserPromptExpansion for a skill that the person types, and PostToolUse for one that the model calls. No other prompt waits for it.
import { asRecord, asText } from '../base/files/json.ts';
import { hookOutput, quietHook } from '../base/hook-io.ts';
import { lookupFor, prefetch } from '../session/auto/prefetch.ts';
import { withGuideOnce } from '../session/auto/revising.ts';

void quietHook((input) => {
  const called = asRecord(input.tool_input);
  const [skill, words] = called ? [called.skill, called.args] : [input.command_name, input.command_args];
  const lookup = lookupFor(asText(skill) ?? '', asText(words) ?? '');
  if (!lookup || process.env.YAH_RUN) return undefined;
  const fetched = prefetch(lookup, asText(input.cwd) ?? '.');
  const context = fetched && withGuideOnce(fetched, input.session_id);
  return hookOutput(called ? 'PostToolUse' : 'UserPromptExpansion', { context });
});

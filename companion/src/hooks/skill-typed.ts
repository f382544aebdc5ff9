// UserPromptExpansion, which runs only for the skills that hooks.json names, so no other prompt waits for it.
import { asText } from '../base/files/json.ts';
import { hookOutput, quietHook } from '../base/hook-io.ts';
import { lookupFor, prefetch } from '../session/auto/prefetch.ts';

void quietHook((input) => {
  const lookup = lookupFor(asText(input.command_name) ?? '', asText(input.command_args) ?? '');
  if (!lookup || process.env.YAH_RUN) return undefined;
  return hookOutput('UserPromptExpansion', { context: prefetch(lookup, asText(input.cwd) ?? '.') });
});

import { asText } from '../files/json.ts';
import { findCheckout } from '../git/checkout.ts';
import { hookOutput, quietHook } from '../hook-io/hook.ts';
import { rememberModel } from '../nudges/session.ts';
import { quietly } from '../quietly.ts';
import { sessionBlock } from '../where/session-block.ts';

void quietHook(async (input) => {
  // A data folder that cannot be written must not cost the session its bearings.
  quietly(() => rememberModel(input));
  // The driver hands a slice its bearings itself.
  const checkout = process.env.YAH_RUN ? undefined : findCheckout(asText(input.cwd) ?? '.');
  // As plain text it would start with "[", which Codex takes for broken JSON and drops.
  return checkout && hookOutput('SessionStart', { context: await sessionBlock(checkout) });
});

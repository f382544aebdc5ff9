import { readConfig } from '../base/config/config.ts';
import { quietly } from '../base/errors.ts';
import { asText } from '../base/files/json.ts';
import { findCheckout } from '../base/git/checkout.ts';
import { hookOutput, quietHook } from '../base/hook-io.ts';
import { brainOf, hasFolder } from '../brain/folder.ts';
import { PREPARE_FLAG } from '../session/nudges/first-prompt.ts';
import { rememberModel } from '../session/nudges/session.ts';
import { sessionBlock } from '../session/where/brief.ts';
import { startDetached } from '../session/where/refresh.ts';

void quietHook(async (input) => {
  // A data folder that cannot be written must not cost the session its brief.
  quietly(() => rememberModel(input));
  // The driver hands a slice its brief itself.
  const checkout = process.env.YAH_RUN ? undefined : findCheckout(asText(input.cwd) ?? '.');
  if (!checkout) return undefined;
  const context = await sessionBlock(checkout);
  // After a compaction there is no first prompt to come.
  if (input.source !== 'compact' && quietly(() => hasFolder(brainOf(checkout, readConfig()))))
    startDetached('prompt.cjs', [PREPARE_FLAG, checkout.root]).unref();
  // As plain text it would start with "[", which Codex takes for broken JSON and drops.
  return hookOutput('SessionStart', { context });
});

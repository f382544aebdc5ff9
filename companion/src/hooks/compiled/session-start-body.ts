// SessionStart: the block that says where the work stands. session-start.ts loads it from cached bytecode.
import { loadCompiled } from '../../base/code-cache.ts';
import { readConfig } from '../../base/config/config.ts';
import { quietly } from '../../base/errors.ts';
import { asText } from '../../base/files/json.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import { hookOutput, quietHook } from '../../base/hook-io.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { brainOf, hasFolder } from '../../brain/folder.ts';
import { PREPARE_FLAG } from '../../session/nudges/first-prompt.ts';
import { rememberModel } from '../../session/nudges/session.ts';
import { sessionBlock } from '../../session/where/brief.ts';
import { readParsedWith } from '../../session/where/parsed-cache.ts';
import { startDetached } from '../../session/where/refresh.ts';
import type * as Parser from './plan-parser.ts';

const loadParser = () => loadCompiled<typeof Parser>(pluginPath('dist', 'plan-parser.cjs'), { runs: 3 });

void quietHook(async (input) => {
  // A data folder that cannot be written must not cost the session its brief.
  quietly(() => rememberModel(input));
  // The driver hands a slice its brief itself.
  const checkout = process.env.YAH_RUN ? undefined : findCheckout(asText(input.cwd) ?? '.');
  if (!checkout) return undefined;
  const context = await sessionBlock(checkout, await readParsedWith(loadParser, checkout));
  // After a compaction there is no first prompt to come.
  if (input.source !== 'compact' && quietly(() => hasFolder(brainOf(checkout, readConfig()))))
    startDetached('prompt.cjs', [PREPARE_FLAG, checkout.root]).unref();
  // As plain text it would start with "[", which Codex takes for broken JSON and drops.
  return hookOutput('SessionStart', { context });
});

// PostToolBatch, only inside `yah run`: a slice has one prompt, so the wrap nudge must reach it between tool calls.
import { readConfig } from '../base/config/config.ts';
import { hookOutput, quietHook } from '../base/hook-io/hook.ts';
import { guardToolBatch, linesFor } from '../session/nudges/guard.ts';

void quietHook((input) =>
  hookOutput('PostToolBatch', { context: linesFor('context', guardToolBatch(input, readConfig(), Date.now())) }),
);

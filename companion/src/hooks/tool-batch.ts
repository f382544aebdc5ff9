// PostToolBatch, only inside `yah run`: a slice has one prompt, so the wrap nudge must reach it between tool calls.
import { readConfig } from '../config/config.ts';
import { hookOutput, quietHook } from '../hook-io/hook.ts';
import { guardToolBatch, linesFor } from '../nudges/guard.ts';

void quietHook((input) =>
  hookOutput('PostToolBatch', { context: linesFor('context', guardToolBatch(input, readConfig(), Date.now())) }),
);

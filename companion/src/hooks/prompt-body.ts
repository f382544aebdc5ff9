// UserPromptSubmit: the context guard and first-prompt recall. prompt.ts loads it from cached bytecode.

import { loadConfig, reportOnce } from '../base/config/config.ts';
import { type HookInput, hookOutput, quietHook } from '../base/hook-io.ts';
import { PREPARE_FLAG, recallOnce } from '../session/nudges/first-prompt.ts';
import { guardPrompt, linesFor } from '../session/nudges/guard.ts';

// Of anything longer, Claude Code shows the model only a preview.
const CONTEXT_LIMIT = 10_000;

const [, , flag, root = '.'] = process.argv;
// The same program prepares as recalls, since caches belong to the one that wrote them.
if (flag === PREPARE_FLAG) void import('../brain/prepare.ts').then(({ prepareRecall }) => prepareRecall(root));
else void quietHook(answerPrompt);

async function answerPrompt(input: HookInput) {
  // The driver gives a slice its notes and nudges itself.
  if (process.env.YAH_RUN) return undefined;
  const { config, problems } = loadConfig();
  // Only Codex sends a turn_id, and the nudges are about Claude's context, plan and commands.
  const nudges = input.turn_id ? [] : guardPrompt(input, config, Date.now());
  const advice = linesFor('context', nudges);
  const notes = await recallOnce(input, config, CONTEXT_LIMIT - advice.length - 1).catch(() => undefined);
  return hookOutput('UserPromptSubmit', {
    context: [advice, notes].filter(Boolean).join('\n'),
    message: linesFor('message', [...nudges, { message: reportOnce(problems) }]),
  });
}

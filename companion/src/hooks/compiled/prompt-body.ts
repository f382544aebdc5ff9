// UserPromptSubmit: the nudges, and recall for a session's first prompt. prompt.ts loads it from cached bytecode.

import { loadConfig, reportOnce } from '../../base/config/config.ts';
import { type HookInput, hookOutput, quietHook } from '../../base/hook-io.ts';
import { linesFor, nudgesDue } from '../../session/nudges/due.ts';
import { PREPARE_FLAG, recallOnce } from '../../session/nudges/first-prompt.ts';

// Of anything longer, Claude Code shows the model only a preview.
const CONTEXT_LIMIT = 10_000;

const [, , flag, root = '.'] = process.argv;
// This program also prepares recall, because a cache can be read only by the bundle that wrote it.
if (flag === PREPARE_FLAG) void import('../../brain/prepare.ts').then(({ prepareRecall }) => prepareRecall(root));
else void quietHook(answerPrompt);

async function answerPrompt(input: HookInput) {
  // The driver gives a slice its notes and nudges itself.
  if (process.env.YAH_RUN) return undefined;
  const { config, problems } = loadConfig();
  // Only Codex sends a turn_id, and the nudges are about Claude's context, plan and commands.
  const nudges = input.turn_id ? [] : nudgesDue(input, config, Date.now());
  const advice = linesFor('context', nudges);
  const notes = await recallOnce(input, config, CONTEXT_LIMIT - advice.length - 1).catch(() => undefined);
  return hookOutput('UserPromptSubmit', {
    context: [advice, notes].filter(Boolean).join('\n'),
    message: linesFor('message', [...nudges, { message: reportOnce(problems) }]),
  });
}

// Which nudges apply, and what each says. No I/O.

import type { WeekPace } from '../../agents/usage/limits.ts';
import { contextMark, formatTokens, isPremium, paceMark, wrapAdvice } from '../../agents/usage/marks.ts';
import type { Config, Role } from '../../base/config/config.ts';
import type { SessionNumbers } from './session.ts';

export interface NudgeFacts extends SessionNumbers {
  config: Config;
  week?: WeekPace;
  /** A newer yah is installed than this session loaded. */
  outdated?: boolean;
}

export interface Nudge {
  id: string;
  once: 'a session' | 'a day';
  /** For the model. */
  context?: string;
  /** For the person. */
  message?: string;
}

export const WRAP_NUDGES = ['wrap', 'wrap now'];

function wrapNudges({ tokens = 0, config }: NudgeFacts): Nudge[] {
  const mark = contextMark(tokens, config);
  if (mark === 'green' || mark === 'amber') return [];
  const size = `Context is ${formatTokens(tokens)}`;
  const context = wrapAdvice(mark, tokens, 'run /yah:wrap and tell the user it is safe to /clear');
  if (mark === 'wrap')
    return [{ id: 'wrap', once: 'a session', context, message: `${size}: time to /yah:wrap, then /clear.` }];
  // Once the context is past both marks, the milder nudge is never given.
  return [
    { id: 'wrap', once: 'a session' },
    { id: 'wrap now', once: 'a session', context, message: `${size}: wrap now, with /yah:wrap.` },
  ];
}

export function promptNudges(situation: NudgeFacts): Nudge[] {
  const others = [premiumNudge, paceNudge, outdatedNudge, workflowNudge, codexNudge].flatMap(
    (nudge) => nudge(situation) ?? [],
  );
  return [...wrapNudges(situation), ...others];
}

function premiumNudge({ model, config }: NudgeFacts): Nudge | undefined {
  if (!model || !isPremium(model, config)) return undefined;
  const advice = 'a premium model, and each turn pays for the whole context';
  return {
    id: 'premium',
    once: 'a session',
    context: `This session runs on ${model}, ${advice}. Suggest /model for routine work, and /yah:deep for a hard question.`,
    message: `${model} is ${advice}. Consider /model, and /yah:deep for hard questions.`,
  };
}

function paceNudge({ week, config }: NudgeFacts): Nudge | undefined {
  const mark = week && paceMark(week, config);
  if (!week || mark === 'on pace') return undefined;
  const message = `Weekly use is ${week.usedPct}% with ${week.pacePct}% of the week gone, ${mark === 'ahead' ? 'ahead of' : 'behind'} pace.`;
  const advice = mark === 'ahead' ? slowDown(config) : catchUp(config);
  return { id: `${mark}`, once: 'a day', context: `${message} ${advice}`, message };
}

function slowDown({ ultracode }: Config): string {
  return ultracode
    ? 'Give a workflow four agents at most. For serial work, suggest /effort high, which keeps the cache.'
    : 'Keep to one task, give lookups to the scout agent, and suggest a lower /effort for routine work.';
}

function catchUp({ tier, ultracode }: Config): string {
  const ways = [
    // On Pro, /yah:deep on Fable is paid for with extra credits and not from the week.
    tier !== 'pro' && 'use /yah:deep for any hard question',
    'suggest /effort xhigh for work that is not parallel',
    ultracode && 'let workflows reach the size guideline',
  ];
  return `What is unspent at the reset is lost, so today ${ways.filter(Boolean).join('; ')}.`;
}

function outdatedNudge({ outdated }: NudgeFacts): Nudge | undefined {
  if (!outdated) return undefined;
  const text =
    'A newer yah is installed than this session runs. /reload-plugins or a new session loads it; /clear does not.';
  return { id: 'outdated', once: 'a session', context: text, message: text };
}

function workflowNudge({ config: { ultracode, roles } }: NudgeFacts): Nudge | undefined {
  if (!ultracode) return undefined;
  const inWorkflows = [roles.scout, roles.mechanical, roles.judge].map(({ model }) => model);
  const reserved = [...new Set([roles.premium.model, roles.critic.model])];
  const keptOut = reserved.filter((model) => model !== 'codex' && !inWorkflows.includes(model));
  const named = ({ model, effort }: Role) => `${model} ${effort}`;
  const rules = [
    'Answer questions, edit single files and do small reviews in the main thread.',
    'Use a workflow only for parallel work, one agent per independent unit:',
    `lookups on ${named(roles.scout)}, mechanical stages on ${named(roles.mechanical)},`,
    `research and judges on ${named(roles.judge)}${keptOut.length > 0 ? `, never ${keptOut.join(' or ')}` : ''}.`,
    'Before a Workflow call, state its agent count and rough $ cost in one line.',
    'Give its agents one schema and the branch and PROD rules.',
    'One verifier per finding; reports of at most 1,500 characters.',
  ];
  return { id: 'workflows', once: 'a session', context: rules.join(' ') };
}

function codexNudge({ config: { codex, ultracode, roles } }: NudgeFacts): Nudge | undefined {
  if (!codex) return undefined;
  const rules = [
    'GPT is on. Send web research with several sources to `yah gpt research`, as a self-contained question;',
    'do single lookups yourself. For UI work: `yah gpt mockup`, build, then `yah gpt critique --url`. Allow each ten minutes.',
    ultracode && roles.critic.model === 'codex' && "GPT critiques and judges yah run's phases.",
    'Use Fable only through /yah:deep. Prove a GPT finding in the code or with a test before you fix it.',
  ];
  return { id: 'codex', once: 'a session', context: rules.filter(Boolean).join(' ') };
}

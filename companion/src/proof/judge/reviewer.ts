// Which model critiques and judges, and which one takes over when it gives no answer.

import type { Agent, Question, Session } from '../../agents/agent.ts';
import { claudeAgent } from '../../agents/claude.ts';
import { codexAgent } from '../../agents/codex.ts';
import { type Limits, readLimits, weeklyBarOf } from '../../agents/usage/limits.ts';
import { isPremium } from '../../agents/usage/marks.ts';
import type { Config, Role } from '../../base/config/config.ts';
import type { AgentName } from '../../base/config/settings.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { privatePaths } from '../../workspace/copied-files.ts';
import type { Consult } from './judge.ts';

export type ReviewJob = 'critique' | 'judge';

export interface Circumstances {
  limits: Limits;
  catchUp: boolean;
  /** A codex call has failed in this run. */
  codexDown: boolean;
  modelsLacking?: string[];
  /** The other family reviews, where it is there. */
  builtBy?: AgentName;
  /** Claude is not installed, or not logged in. */
  claudeDown?: boolean;
  isCodexStandingIn?: boolean;
}

export interface Reviewer {
  role: Role;
  why: string;
}

const isCodex = ({ model }: Role) => model === 'codex';

/** What Claude Code calls the model that it would choose for this account. */
const ACCOUNTS_MODEL = 'default';

export function chooseReviewer(config: Config, job: ReviewJob, circumstances: Circumstances): Reviewer {
  const { modelsLacking = [] } = circumstances;
  const preferred = preferredReviewer(config, job, circumstances);
  const { model, effort } = preferred.role;
  if (!modelsLacking.includes(model)) return preferred;
  const role = modelsLacking.includes(config.roles.judge.model)
    ? { model: ACCOUNTS_MODEL, effort }
    : config.roles.judge;
  return { role, why: `the account has no ${model}` };
}

function preferredReviewer(config: Config, job: ReviewJob, circumstances: Circumstances): Reviewer {
  const { limits, catchUp, codexDown, builtBy, claudeDown, isCodexStandingIn } = circumstances;
  const { critic, judge, premium, review_fallback } = config.roles;
  const codex = { ...critic, model: 'codex' };
  if (claudeDown) return { role: codex, why: 'claude cannot start' };
  if (isCodexStandingIn && !codexDown) return { role: codex, why: "while Claude's limit lasts" };
  if (isCodex(critic) && builtBy === 'codex')
    return { role: isCodex(judge) ? review_fallback : judge, why: 'codex built it' };
  if (isCodex(critic)) {
    // The judge stays with the other model family, because it gates the merge.
    if (catchUp && job === 'critique') return { role: premium, why: 'catch-up' };
    if (codexDown) return { role: review_fallback, why: 'codex failed: roles.review_fallback' };
    return { role: critic, why: "GPT, which uses none of Claude's weekly limit" };
  }
  // A premium model can cost extra, and only the profile opts in to that.
  if (!config.ultracode && isPremium(critic.model, config)) {
    return { role: judge, why: 'roles.judge, since the quality profile is off' };
  }
  const bar = weeklyBarOf(critic.model, limits);
  if (!bar) return { role: critic, why: 'its weekly usage is unknown' };
  const used = `week ${Math.round(bar.usedPct)}%`;
  if (bar.usedPct < config.critic_week_skip_pct) return { role: critic, why: used };
  return { role: judge, why: `${used}, at or over ${config.critic_week_skip_pct}%: roles.judge` };
}

function agentFor(role: Role, config: Config): Agent {
  return isCodex(role) ? codexAgent(config, (cwd) => privatePaths(requireCheckout(cwd))) : claudeAgent(role, config);
}

export interface ReviewerState extends Pick<Circumstances, 'builtBy' | 'claudeDown' | 'isCodexStandingIn'> {
  config: Config;
  catchingUp: boolean;
  /** Set here once a codex call has failed, so that the rest of a run does not wait on it again. */
  codexDown: boolean;
  /** The models that the account turned out not to have, noted here in the same way. */
  modelsLacking?: string[];
}

export type AskReviewer = (agent: Agent, question: Question, reviewer: Reviewer) => Promise<Session>;

/** Asks the chosen reviewer, and the next one when Codex gives no answer, Claude is not there or the account lacks the model. */
export function consulting(state: ReviewerState, job: ReviewJob, hear: AskReviewer): Consult {
  const consult: Consult = async (question, accept) => {
    const { config, catchingUp, codexDown, modelsLacking = [] } = state;
    const reviewer = chooseReviewer(config, job, { ...state, limits: readLimits(), catchUp: catchingUp });
    const { ending } = await hear(agentFor(reviewer.role, config), question, reviewer);
    const { model } = reviewer.role;
    if (ending.kind === 'failed' && ending.lacksModel && !modelsLacking.includes(model) && model !== ACCOUNTS_MODEL) {
      state.modelsLacking = [...modelsLacking, model];
      return consult(question, accept);
    }
    if (accept(ending) || ending.kind === 'aborted' || state.claudeDown) return ending;
    if (ending.kind === 'cannot-start' && !isCodex(reviewer.role) && state.builtBy === 'codex') {
      state.claudeDown = true;
      return consult(question, accept);
    }
    if (!isCodex(reviewer.role) || codexDown) return ending;
    state.codexDown = true;
    return consult(question, accept);
  };
  return consult;
}

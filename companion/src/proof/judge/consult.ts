import type { Agent, Question, Session } from '../../agents/agent.ts';
import { readLimits } from '../../agents/usage/limits.ts';
import type { Config } from '../../base/config/config.ts';
import type { Consult } from './judge.ts';
import {
  ACCOUNTS_MODEL,
  agentFor,
  type Circumstances,
  chooseReviewer,
  isCodex,
  type Job,
  type Reviewer,
} from './reviewer.ts';

export interface Bench extends Pick<Circumstances, 'builtBy' | 'claudeDown' | 'isCodexStandingIn'> {
  config: Config;
  catchingUp: boolean;
  /** Set here once a codex call has failed, so that the rest of a run does not wait on it again. */
  codexDown: boolean;
  /** The models that the account turned out not to have, noted here in the same way. */
  modelsLacking?: string[];
}

export type Hearing = (agent: Agent, question: Question, reviewer: Reviewer) => Promise<Session>;

/** Asks the reviewer on duty, and the next one when Codex gives no answer, Claude is not there or the account lacks the model. */
export function consulting(bench: Bench, job: Job, hear: Hearing): Consult {
  const consult: Consult = async (question, accept) => {
    const { config, catchingUp, codexDown, modelsLacking = [] } = bench;
    const reviewer = chooseReviewer(config, job, {
      ...bench,
      limits: readLimits(),
      catchUp: catchingUp,
    });
    const { ending } = await hear(agentFor(reviewer.role, config), question, reviewer);
    const { model } = reviewer.role;
    if (ending.kind === 'failed' && ending.lacksModel && !modelsLacking.includes(model) && model !== ACCOUNTS_MODEL) {
      bench.modelsLacking = [...modelsLacking, model];
      return consult(question, accept);
    }
    if (accept(ending) || ending.kind === 'aborted' || bench.claudeDown) return ending;
    if (ending.kind === 'cannot-start' && !isCodex(reviewer.role) && bench.builtBy === 'codex') {
      bench.claudeDown = true;
      return consult(question, accept);
    }
    if (!isCodex(reviewer.role) || codexDown) return ending;
    bench.codexDown = true;
    return consult(question, accept);
  };
  return consult;
}

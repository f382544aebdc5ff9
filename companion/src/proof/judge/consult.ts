import type { Agent, Question, Session } from '../../agents/agent.ts';
import { readLimits } from '../../agents/usage/limits.ts';
import type { Config } from '../../base/config/config.ts';
import type { Consult } from './judge.ts';
import { agentFor, chooseReviewer, isCodex, type Job, type Reviewer } from './reviewer.ts';

export interface Bench {
  config: Config;
  catchingUp: boolean;
  /** Set here once a codex call has failed, so that the rest of a run does not wait on it again. */
  codexDown: boolean;
}

export type Hearing = (agent: Agent, question: Question, reviewer: Reviewer) => Promise<Session>;

/** Asks the reviewer on duty, and its fallback when that is Codex and it gives no answer. */
export function consulting(bench: Bench, job: Job, hear: Hearing): Consult {
  const consult: Consult = async (question, accept) => {
    const { config, catchingUp, codexDown } = bench;
    const reviewer = chooseReviewer(config, job, { limits: readLimits(), catchUp: catchingUp, codexDown });
    const { ending } = await hear(agentFor(reviewer.role, config), question, reviewer);
    if (accept(ending) || ending.kind === 'aborted' || !isCodex(reviewer.role) || codexDown) return ending;
    bench.codexDown = true;
    return consult(question, accept);
  };
  return consult;
}

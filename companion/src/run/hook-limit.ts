import { randomUUID } from 'node:crypto';
import { endProcesses } from '../agents/processes.ts';
import { afterAwake } from '../base/clock.ts';
import { Refusal } from '../base/errors.ts';
import type { Run } from './context.ts';

/** For git commands that run the repository's hooks or sign a commit, either of which can wait for ever. */
export async function withHookLimit<T>(
  { config }: Pick<Run, 'config'>,
  env: NodeJS.ProcessEnv | undefined,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const id = randomUUID();
  let ending: Promise<unknown> | undefined;
  const end = () => {
    ending = endProcesses({ mark: `YAH_GIT=${id}` });
  };
  const cancel = afterAwake(config.run_iteration_minutes * 60_000, end);
  const outcome = work({ ...env, YAH_GIT: id });
  await Promise.allSettled([outcome]);
  cancel();
  if (!ending) return outcome;
  await ending;
  throw new Refusal('git ran past run_iteration_minutes. See whether one of its hooks, or signing, waits for input.');
}

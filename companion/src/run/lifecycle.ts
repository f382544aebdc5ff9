// The commands that the policy wants run around slices, phases and plans. What is particular to the moment reaches a
// command in the environment, never in its text.
import type { Policy } from '../../../action/src/rails/policy.ts';
import { runShell } from '../base/shell.ts';
import { evidenceFrom } from '../proof/verify/evidence.ts';
import type { Run, Survey } from './context.ts';
import type { RunEvent } from './decide/events.ts';
import { stopAfter } from './decide/stops.ts';
import { runEnvironment } from './workspace.ts';

type HookName = keyof Policy['hooks'];
type Runner = Omit<Run, 'signal'> & { signal?: AbortSignal };

/** Answers with an event if the command fails. */
export async function runHook(
  run: Runner,
  policy: Policy,
  name: HookName,
  { root, env }: { root: string; env: NodeJS.ProcessEnv },
): Promise<RunEvent | undefined> {
  const command = policy.hooks[name];
  if (!command) return undefined;
  run.reporter.say(`hooks.${name}: ${command}`);
  const timeoutMs = run.config.run_iteration_minutes * 60_000;
  const options = { cwd: root, env: { ...env, YAH_HOOK: name }, signal: run.signal, timeoutMs };
  const { exitCode, timedOut, output } = await runShell(command, options);
  if (exitCode === 0) return undefined;
  const how = timedOut ? 'ran past run_iteration_minutes' : `failed with exit ${exitCode}`;
  return { type: 'command-failed', reason: `hooks.${name} ${how}: ${command}\n${evidenceFrom(output)}`.trim() };
}

/** For the moments that are about no one commit. Answers with a stop if the command fails. */
export async function runHookInCheckout(run: Runner, { policy }: Survey, name: HookName, env?: NodeJS.ProcessEnv) {
  const place = { root: run.project.checkout.root, env: { ...runEnvironment(run), ...env } };
  const failed = await runHook(run, policy, name, place);
  return failed && stopAfter('', failed);
}

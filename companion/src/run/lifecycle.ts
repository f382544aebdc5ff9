// The commands that the policy wants run around slices, phases and plans.
import type { Policy } from '../../../action/src/rails/policy.ts';
import { EXIT } from '../base/exit-codes.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { runShell } from '../base/shell.ts';
import { evidenceFrom } from '../proof/verify/evidence.ts';
import type { Run } from './context.ts';
import { asOwnChanges } from './safety/leftovers.ts';
import { RunStop } from './stop.ts';

interface Place {
  checkout: Checkout;
  env: NodeJS.ProcessEnv;
}

type Runner = Pick<Run, 'reporter' | 'config'> & { signal?: AbortSignal };

export async function runHook(run: Runner, policy: Policy, name: keyof Policy['hooks'], place: Place): Promise<void> {
  const command = policy.hooks[name];
  if (command) await runCommand(run, { ...place, env: { ...place.env, YAH_HOOK: name } }, `hooks.${name}`, command);
}

/** Stops the run unless it exits 0. What is particular to the moment reaches it in the environment, never in its text. */
export async function runCommand(run: Runner, { checkout, env }: Place, name: string, command: string): Promise<void> {
  run.reporter.say(`${name}: ${command}`);
  const options = { cwd: checkout.root, env, signal: run.signal, timeoutMs: run.config.run_iteration_minutes * 60_000 };
  const { exitCode, timedOut, output } = await asOwnChanges(checkout, 'command', () => runShell(command, options));
  if (exitCode === 0) return;
  const how = timedOut ? 'ran past run_iteration_minutes' : `failed with exit ${exitCode}`;
  throw new RunStop({ exit: EXIT.needsYou, reason: `${name} ${how}: ${command}\n${evidenceFrom(output)}`.trim() });
}

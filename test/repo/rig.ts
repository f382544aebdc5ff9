// Small repositories for the repository commands, called in this process under the sandbox's environment.
import { onTestFinished } from 'vitest';
import { parsePolicy } from '../../action/src/rails/policy.ts';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { verify } from '../../companion/src/proof/verify/verify.ts';
import { impact } from '../../companion/src/repo/impact/impact.ts';
import { setEnvironment } from '../rig/environment.ts';
import { sandboxForTest } from '../rig/for-test.ts';

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** A repository with `files` on main, checked out on a branch `work`. */
export async function repoWith(files: Record<string, string | Buffer>, machine = {}) {
  const sandbox = sandboxForTest(machine);
  const outside = { ...process.env };
  setEnvironment(sandbox.env);
  onTestFinished(() => setEnvironment(outside));

  const repo = await sandbox.repo(files);
  await repo.git('switch', '--quiet', '--create', 'work');
  const checkout = requireCheckout(repo.path);
  const withPolicy = ({ policy = '', ...options } = {}) => ({ ...options, policy: parsePolicy(policy) });
  return {
    ...repo,
    sandbox,
    checkout,
    withPolicy,
    impact: (options?) => impact(checkout, withPolicy(options)),
    verify: (options?) => verify(checkout, withPolicy(options)),
  };
}

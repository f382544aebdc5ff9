// Small repositories for the repository commands, called in this process under the sandbox's environment.
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { parsePolicy } from '../../action/src/rails/policy.ts';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { verify } from '../../companion/src/proof/verify/verify.ts';
import { impact } from '../../companion/src/repo/impact/impact.ts';
import { detect } from '../../companion/src/repo/map/detect.ts';
import { shapesMap } from '../../companion/src/repo/map/manifest-names.ts';
import { Tree } from '../../companion/src/repo/map/tree.ts';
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

/** The files as the map and the checks read them, without git. */
export function repositoryOf(files: Record<string, string> = {}) {
  const manifests = Object.entries(files).filter(([path]) => shapesMap(path));
  const tree = new Tree(Object.keys(files).sort(), new Map(manifests), (path) => files[path]);
  const map = detect(tree);
  return { tree, map, packages: map.packages };
}

/** A workflow for pull requests with one job. A step that is a string is a `run`. */
export function ciWith(steps: unknown[], job = {}, workflow = {}) {
  const all = [{ uses: 'actions/checkout@v4' }, ...steps.map((run) => (typeof run === 'string' ? { run } : run))];
  const jobs = { ci: { 'runs-on': 'ubuntu-latest', steps: all, ...job } };
  return { '.github/workflows/ci.yml': stringify({ name: 'CI', on: ['push', 'pull_request'], jobs, ...workflow }) };
}

// The scratch repository: the checks that it is one, and the files and pull requests that the points need.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { openPull } from '../../action/src/github/writes.ts';
import { withRecord } from '../../action/src/map/record.ts';
import { patternFor } from '../../action/src/rails/filter-pattern.ts';
import { POLICY_PATH, WORKFLOW_PATH } from '../../action/src/rails/names.ts';
import { Refusal } from '../../companion/src/base/errors.ts';
import { writeAtomically } from '../../companion/src/base/files/write.ts';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { git } from '../../companion/src/base/git/git.ts';
import { requireGitHub } from '../../companion/src/base/github/connect.ts';
import { renderWorkflow } from '../../companion/src/setup/init/workflow.ts';
import { projectPath } from '../rig/project.ts';

const MARKER = '.yah-smoke';
const ACTION_FOLDER = '.github/actions/yah';
const STARTER_FILES = /^(README(\.md)?|LICENSE|\.gitignore)$/;
const CI_NAME = 'C++ CI';

const workflow = (name: string, on: string, job: string) =>
  `name: ${name}\non: ${on}\npermissions: {}\njobs:\n  ${job}:\n    runs-on: ubuntu-latest\n    steps:\n      - run: "true"\n`;

/** Clones the repository that GITHUB_REPOSITORY names into `folder`. Refuses one that holds anyone's work. */
export async function openScratch(folder: string) {
  await git(folder, ['init', '--quiet']);
  const client = await requireGitHub(requireCheckout(folder));
  const read = async (fields: string) => (await client.query(fields, z.any())).repository;
  const { viewer, repository } = await client.query('id url defaultBranchRef { name }', z.any());
  const trunk = repository.defaultBranchRef?.name;
  if (!trunk)
    throw new Refusal(`${repository.url} is empty. Create it with a README, so that it has a default branch.`);

  await git(folder, ['remote', 'add', 'origin', `${repository.url}.git`]);
  await git(folder, ['fetch', '--quiet', '--depth=50', 'origin']);
  const files = (await git(folder, ['ls-tree', '--name-only', `origin/${trunk}`])).split('\n');
  const branches = (await git(folder, ['for-each-ref', '--format=%(refname:lstrip=3)', 'refs/remotes'])).split('\n');
  const work = [
    ...(files.includes(MARKER) ? [] : files.filter((file) => !STARTER_FILES.test(file))),
    ...branches.filter((branch) => ![trunk, 'HEAD'].includes(branch) && !branch.startsWith('smoke/')),
  ];
  if (work.length > 0) {
    throw new Refusal(`${repository.url} is not a scratch repository: it has ${work[0]}. Nothing was changed.`);
  }

  const run = Date.now().toString(36);
  async function push(branch: string, contents: Record<string, string>) {
    for (const [path, text] of Object.entries(contents)) writeAtomically(join(folder, path), text);
    await git(folder, ['add', '--all', '--force']);
    await git(folder, ['commit', '--quiet', '--message', `Smoke test ${run}: ${branch}`]);
    await git(folder, ['push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`]);
    return git(folder, ['rev-parse', 'HEAD']);
  }
  async function goToTrunk() {
    await git(folder, ['fetch', '--quiet', 'origin', trunk]);
    await git(folder, ['checkout', '--quiet', '--detach', 'FETCH_HEAD']);
    return git(folder, ['rev-parse', 'HEAD']);
  }

  const policy = `auto_merge: true\nauthors: [${viewer.login}]\nchecks: [test]\nafter_merge: [deploy.yml]\n`;

  return {
    client,
    read,
    trunk,
    id: repository.id,

    /** Puts this checkout's build of the Action on the trunk, with the workflow that `yah init` writes. */
    async install() {
      await goToTrunk();
      for (const path of ['action.yml', 'action/dist']) {
        cpSync(projectPath(path), join(folder, ACTION_FOLDER, path), { recursive: true });
      }
      await push(trunk, {
        [MARKER]: `${run}\n`,
        [WORKFLOW_PATH]: renderWorkflow({ action: `./${ACTION_FOLDER}`, wakeOn: [patternFor(CI_NAME)] }),
        [POLICY_PATH]: policy,
        '.github/workflows/ci.yml': workflow(CI_NAME, 'pull_request', 'test'),
        '.github/workflows/deploy.yml': workflow('Deploy', 'workflow_dispatch', 'deploy'),
      });
    },

    async squashFromNowOn() {
      await goToTrunk();
      await push(trunk, { [POLICY_PATH]: `${policy}merge_method: squash\n` });
    },

    /** Opens a chain of phases on the trunk, one for each title. With `shared`, each rewrites that one file. */
    async openStack(name: string, titles: string[], shared?: string) {
      const branchOf = (index: number) => (index < 0 ? trunk : `smoke/${run}/${name}-${index + 1}`);
      const phases = titles.map((title, index) => ({
        label: `P${index + 1}`,
        title,
        branch: branchOf(index),
        base: branchOf(index - 1),
      }));
      const pulls = [];
      let baseSha = await goToTrunk();
      for (const { label, branch, base } of phases) {
        const sha = await push(branch, { [shared ?? `${branch}.txt`]: `${label}\n` });
        const body = withRecord('Opened by the smoke test.', {
          v: 1,
          plan: `Smoke ${run} ${name}`,
          phase: label,
          phases,
        });
        pulls.push({
          ...(await openPull(client, { head: branch, base, title: `Smoke ${label}`, body })),
          branch,
          sha,
          baseSha,
        });
        baseSha = sha;
      }
      return pulls;
    },
  };
}

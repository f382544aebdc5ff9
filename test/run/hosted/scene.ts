// A run's scene with its plan committed and the hosted workflows installed. The stand-in runs none of them.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { companionOf, HOSTED_WORKFLOWS } from '../../../companion/src/setup/init/hosted-workflows.ts';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { PUBLISHED } from '../../rig/act.ts';
import { planOf, scene } from '../scene.ts';

export const PLAN = '# Shop\n\n### P1 Part 1\nDone when: part 1 exists.\n\n## Bet\nappetite: $12\n';

export async function hostedScene({ workflows = ['build'], state = planOf(1), files = {}, ...options } = {}) {
  const installed = HOSTED_WORKFLOWS.filter(({ key }) => workflows.includes(key));
  const made = await scene({
    plan: PLAN,
    state,
    isJudged: workflows.includes('judge'),
    github: { workflows: false, ci: undefined },
    files: {
      'STATE.md': state,
      '.github/workflows/yah.yml': renderWorkflow({ action: PUBLISHED, wakeOn: [] }),
      ...Object.fromEntries(installed.map(({ path, render }) => [path, render(companionOf(PUBLISHED))])),
      ...files,
    },
    ...options,
  });
  const { sandbox, github } = made;
  const anchor = github.tip('main');
  let jobs = 0;

  /** A fresh runner with a fresh clone. Its steps run as companion/action.yml runs them, without act. */
  async function runner(env = {}) {
    const folder = join(sandbox.root, `job-${++jobs}`);
    mkdirSync(folder);
    await sandbox.run('git', ['clone', '--quiet', github.gitDir, join(folder, 'shop')], { reject: true });
    const output = join(folder, 'output');
    const own = { GITHUB_ACTIONS: 'true', GITHUB_SERVER_URL: github.url, RUNNER_TEMP: folder, GITHUB_OUTPUT: output };
    const start = (name: string, subject = '', more = {}) => {
      sandbox.at(folder).write({ output: '' });
      const given = { ...own, YAH_SUBJECT: subject, YAH_SETTINGS: '{"run_checks_wait_minutes": 0}', ...env, ...more };
      return sandbox.at(join(folder, 'shop')).yah(['hosted', name], { env: given });
    };
    const step = async (name: string, subject = '', more = {}) => ({
      ...(await start(name, subject, more)),
      result: readFileSync(output, 'utf8').split(/\r?\n/)[1] ?? '',
    });
    return { start, step };
  }

  return {
    ...made,
    runner,
    /** One run of the build workflow. */
    async wave(retry = '') {
      const plan = await (await runner()).step('plan', retry);
      const labels = JSON.parse(plan.result || '[]');
      let log = plan.all;
      for (const label of labels) {
        const { step } = await runner();
        log += `\n${(await step('build', label)).all}\n${(await step('keep')).all}`;
      }
      return { labels, log };
    },
    /** Such as `{ '1/shop/p1': 'done $0.01/6.00 …' }`. */
    ledger: () =>
      Object.fromEntries(
        github.statuses(anchor).map((each) => [each.context.replace(/^yah\/build\/plan-\w+\//, ''), each.description]),
      ),
    anchor,
    dispatched: () =>
      github.events.filter(({ name }) => name === 'workflow_dispatch').map(({ payload }) => payload.workflow),
  };
}

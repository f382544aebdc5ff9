import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { renderWorkflow } from '../../companion/src/setup/init/workflow.ts';
import { scene } from './scene.ts';

/** yah's workflow in a repository whose events never reach it. */
function onlyDispatched() {
  const { on, ...workflow } = parse(renderWorkflow({ action: 'acme/yah@v1', wakeOn: [] }));
  return stringify({ ...workflow, on: { workflow_dispatch: on.workflow_dispatch } });
}

test('a run dispatches the Action once when no event has woken it for a merge that is due', async () => {
  const { run, github } = await scene({
    policy: 'auto_merge: true\nauthors: [owner]\n',
    files: { '.github/workflows/yah.yml': onlyDispatched() },
    config: { run_checks_wait_minutes: 0.2 },
    github: { hurried: true },
  });
  const { all } = await run('--plan');
  await github.settled();
  expect(all).toContain('no event has woken the Action');
  const dispatches = github.requests.filter(({ path, login }) => path.endsWith('/dispatches') && login === 'owner');
  expect(dispatches.map(({ body }) => body.inputs)).toEqual([{ attempt: '1' }]);
  expect(github.pull(1)).toMatchObject({ state: 'MERGED', mergedBy: 'github-actions' });
});

test('a merge between two reads of a run is in its report', async () => {
  const { run, github } = await scene({
    policy: 'auto_merge: true\nauthors: [owner]\n',
    files: { '.github/workflows/yah.yml': onlyDispatched() },
    github: { hurried: true },
  });
  // The run has seen #1 open, and now starts to work out what the Action would do.
  github.before(({ query, login }) => {
    if (login === 'owner' && query?.includes('warm:') && github.pull(1).state === 'OPEN') github.merge(1, 'merge');
  });
  const { all } = await run('--plan');
  await github.settled();
  expect(github.pull(1).mergedBy).toBe('owner');
  expect(all).toContain('Stack | merged: P1');
  expect(all).not.toContain('The merge is yours');
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from './project.ts';

/** Node's arguments and environment for one scheduled run of the built Action. */
export function actionProcess(sandbox, { token, repository, dryRun = false }) {
  const [event, output, summary] = ['event.json', 'output', 'summary'].map((name) => join(sandbox.root, name));
  for (const file of [event, output, summary]) writeFileSync(file, file === event ? '{}' : '');
  return {
    args: [projectPath('action/dist/main.mjs')],
    env: {
      INPUT_TOKEN: token,
      'INPUT_DRY-RUN': String(dryRun),
      GITHUB_EVENT_NAME: 'schedule',
      GITHUB_EVENT_PATH: event,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_JOB: 'rails',
      GITHUB_WORKFLOW_REF: `${repository}/.github/workflows/yah.yml@refs/heads/main`,
    },
  };
}

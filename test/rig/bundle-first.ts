import { execaNode } from 'execa';
import { projectPath } from './project.ts';

/** Tests run the bundles, so they are brought up to date first. Fresh ones are left untouched. */
export default async function bundleFirst() {
  await execaNode(projectPath('.ci/bundle.ts'), { nodeOptions: ['--import=tsx'], cwd: projectPath() });
}

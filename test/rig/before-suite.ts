import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { projectPath } from './project.ts';

export default async function beforeSuite({ provide }) {
  // Tests run the bundles, so they are brought up to date first. Fresh ones are left untouched.
  await execaNode(projectPath('.ci/bundle.ts'), { nodeOptions: ['--import=tsx'], cwd: projectPath() });
  const bytecode = mkdtempSync(join(tmpdir(), 'yah-bytecode-'));
  provide('bytecode', bytecode);
  return () => rmSync(bytecode, { recursive: true, force: true, maxRetries: 5 });
}

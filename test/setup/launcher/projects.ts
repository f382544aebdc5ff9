// A machine with projects, and a `claude` that only reports how it was started.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machineForTest } from '../machine/machine.ts';

export const AWKWARD_TASK = `fix "it's" $(touch x) \`id\` $HOME; * %PATH% é`;

export async function projectsForTest(options = {}) {
  const machine = machineForTest({ isNew: false, ...options });
  const { sandbox } = machine;
  const shop = await sandbox.repo({ 'STATE.md': '## Plan: Checkout\n- [~] P1 Cart\n- [ ] P2 Pay\n' }, 'my shop (é)');
  sandbox.data.write({ 'config.json': JSON.stringify({ projects: { shop: { path: shop.path } } }) });
  const [claude, record] = [join(sandbox.bin, 'claude'), join(sandbox.root, 'started.json')];
  return {
    ...machine,
    shop,
    recordLaunches() {
      const started = '{ args: process.argv.slice(2), cwd: process.cwd(), note: process.env.YAH_FOLDER_FILE }';
      const script = `require('fs').writeFileSync(${JSON.stringify(record)}, JSON.stringify(${started})); process.exit(7);`;
      rmSync(claude);
      writeFileSync(claude, `#!/usr/bin/env node\n${script}`, { mode: 0o755 });
      return () => JSON.parse(readFileSync(record, 'utf8'));
    },
  };
}

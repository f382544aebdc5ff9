import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import bundleFirst from './bundle-first.ts';
import { removeFolder } from './sandbox.ts';

export default async function beforeSuite({ provide }) {
  await bundleFirst();
  const bytecode = mkdtempSync(join(tmpdir(), 'yah-bytecode-'));
  provide('bytecode', bytecode);
  return () => removeFolder(bytecode);
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import bundleFirst from './bundle-first.ts';

export default async function beforeSuite({ provide }) {
  await bundleFirst();
  const bytecode = mkdtempSync(join(tmpdir(), 'yah-bytecode-'));
  provide('bytecode', bytecode);
  return () => rmSync(bytecode, { recursive: true, force: true, maxRetries: 5 });
}

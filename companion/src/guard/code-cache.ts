import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Script } from 'node:vm';
import { dataPath } from '../config/data-folder.ts';
import { writeCache } from '../files/cache.ts';

/**
 * Loads a CommonJS bundle with the bytecode that an earlier process compiled, which is most of a large hook's time.
 * V8 compiles a function at its first call, so `warmUp` runs the usual ones before the bytecode is saved.
 * Without it, all are compiled, which suits a small bundle.
 */
export function loadCompiled<Exports>(bundle: string, warmUp?: (exports: Exports) => void): Exports {
  // V8 itself only compares the source's length, and would run an older build's code.
  const { size, ctimeMs, ino } = statSync(bundle);
  const stamp = Buffer.from(`${bundle} ${size} ${ctimeMs} ${ino} ${process.versions.v8}\n`);
  const path = dataPath('cache', `${basename(bundle, '.cjs')}-${process.version}-${process.arch}.bin`);
  const cachedData = quietly(() => unsealed(readFileSync(path), stamp));

  const source = `(function(module,require){${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, process.getBuiltinModule);
  if (!cachedData || script.cachedDataRejected) {
    warmUp?.(module.exports);
    quietly(() => writeCache(path, sealed((warmUp ? script : compileWhole(source)).createCachedData(), stamp)));
  }
  return module.exports;
}

function compileWhole(source: string): Script {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  setFlagsFromString('--lazy');
  return script;
}

// V8 trusts bytecode, and crashes on a damaged file. A second copy is quicker to compare than a checksum is to compute.
const sealed = (bytecode: Buffer, stamp: Buffer) => Buffer.concat([bytecode, bytecode, stamp]);

function unsealed(file: Buffer, stamp: Buffer): Buffer | undefined {
  const length = (file.length - stamp.length) / 2;
  const bytecode = file.subarray(0, length);
  return file.subarray(2 * length).equals(stamp) && file.subarray(length, 2 * length).equals(bytecode)
    ? bytecode
    : undefined;
}

/** Without its cache the bundle is only slower. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

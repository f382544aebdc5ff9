// Compiling a bundle takes as long as a hook's or a short command's work, so V8's bytecode is kept between processes.
// Node 20 has no cache of its own.
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Script } from 'node:vm';
import { dataPath } from './config/data-folder.ts';
import { quietly } from './errors.ts';
import { writeCache } from './files/cache.ts';

/** V8 compiles a function at its first call. Of a large bundle, only what gets called is worth keeping. */
export interface CacheTraining<Exports> {
  /** How many processes add the functions that they called to the cache. The first often calls others than the rest. */
  runs: number;
  /** Names the cache, where a bundle has several uses that call different functions. */
  use?: string;
  /** Called as the last of those processes ends, to run the usual functions that none of them needed. */
  warmUp?(exports: Exports): void;
}

/**
 * Runs a bundle that the bundler has wrapped in a function and kept to ASCII.
 * Without `training` all of it is kept, which suits a small one.
 */
export function loadCompiled<Exports>(bundle: string, training?: CacheTraining<Exports>): Exports {
  // V8 itself only compares the source's length, and would run an older build's code.
  const { size, ctimeMs, ino } = statSync(bundle);
  const stamp = Buffer.from(`${bundle} ${size} ${ctimeMs} ${ino} ${process.versions.v8}\n`);
  const name = training?.use ?? basename(bundle, '.cjs');
  const path = dataPath('cache', `${name}-${process.version}-${process.arch}.bin`);
  const kept = quietly(() => unpack(readFileSync(path), stamp));

  const source = readFileSync(bundle, 'latin1');
  const script = new Script(source, { filename: bundle, cachedData: kept?.bytecode });
  const module = { exports: {} as Exports };
  const run = kept && !script.cachedDataRejected ? kept.runs + 1 : 1;
  if (run <= (training?.runs ?? 1)) {
    const save = () => {
      if (run === training?.runs) training.warmUp?.(module.exports);
      const bytecode = (training ? script : compileWhole(source)).createCachedData();
      writeCache(path, pack(bytecode, stamp, run));
    };
    process.once('exit', () => quietly(save));
  }
  script.runInThisContext()(module, process.getBuiltinModule, bundle);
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
const pack = (bytecode: Buffer, stamp: Buffer, runs: number) =>
  Buffer.concat([bytecode, bytecode, stamp, Buffer.of(runs)]);

function unpack(file: Buffer, stamp: Buffer): { bytecode: Buffer; runs: number } | undefined {
  const length = (file.length - stamp.length - 1) / 2;
  const bytecode = file.subarray(0, length);
  const isSound = file.subarray(2 * length, -1).equals(stamp) && file.subarray(length, 2 * length).equals(bytecode);
  return isSound ? { bytecode, runs: file.at(-1) ?? 0 } : undefined;
}

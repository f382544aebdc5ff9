// Loading and compiling a command's modules takes as long as a short command's work. So each command in `quick/` is
// also built as one script, and V8's compiled form of it is kept between runs. Node 20 has no cache of its own.
import { readFileSync, statSync } from 'node:fs';
import { Script } from 'node:vm';
import { dataPath } from '../config/data-folder.ts';
import { pluginPath } from '../config/plugin-root.ts';
import { writeCache } from '../files/cache.ts';

/** V8 keeps only the functions that have run, so a few runs add to the cache: a first one takes other paths. */
const LEARNING_RUNS = 3;
const LABEL_BYTES = 128;

export function runQuickly(name: string): void {
  const filename = pluginPath('dist', 'cli', `quick-${name}.cjs`);
  const cacheFile = dataPath('compiled', `${name}-${process.version}-${process.arch}.bin`);
  // V8 checks its own version and flags, but of the source only its length.
  const { size, ctimeMs } = statSync(filename);
  const label = Buffer.from(`${size} ${ctimeMs}`.padEnd(LABEL_BYTES - 1));

  const stored = readOrEmpty(cacheFile);
  const isOfThisBuild = label.equals(stored.subarray(1, LABEL_BYTES));
  const cachedData = isOfThisBuild ? stored.subarray(LABEL_BYTES) : undefined;
  const script = new Script(readFileSync(filename).toString(), { filename, cachedData });
  const runs = isOfThisBuild && !script.cachedDataRejected ? (stored[0] ?? 0) : 0;
  if (runs < LEARNING_RUNS) {
    process.once('beforeExit', () => {
      try {
        writeCache(cacheFile, Buffer.concat([Buffer.of(runs + 1), label, script.createCachedData()]));
      } catch {
        // It only saves time.
      }
    });
  }
  script.runInThisContext()(process.getBuiltinModule, filename);
}

function readOrEmpty(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch {
    return Buffer.alloc(0);
  }
}

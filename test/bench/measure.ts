// Whole-process measurements, taken in pairs against a baseline so that the machine's load cancels out.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** An empty CommonJS file on this Node: the floor for any hook. */
export function emptyProcess(sandbox) {
  const file = join(sandbox.root, 'empty.cjs');
  writeFileSync(file, '');
  return { args: [file] };
}

/** Milliseconds that one process takes. `before` runs first, off the clock. */
export function timeOf(sandbox, { file = process.execPath, args, cwd = sandbox.root, env, input, before, exit = 0 }) {
  before?.();
  const started = performance.now();
  const result = spawnSync(file, args, { cwd, env: { ...sandbox.env, ...env }, input, maxBuffer: 1 << 28 });
  const took = performance.now() - started;
  if (result.status !== exit) throw new Error(`${args.join(' ')} exited ${result.status}: ${result.stderr}`);
  return took;
}

/** The median of `pairs` wall-time ratios of `subject` to `baseline`, which take turns at going first. */
export function ratio(sandbox, subject, { baseline = emptyProcess(sandbox), pairs = 31 } = {}) {
  for (const warmUp of [subject, baseline]) timeOf(sandbox, warmUp);
  return median(
    Array.from({ length: pairs }, (_, pair) => {
      const order = pair % 2 ? [subject, baseline] : [baseline, subject];
      const times = new Map(order.map((each) => [each, timeOf(sandbox, each)]));
      return times.get(subject) / times.get(baseline);
    }),
  );
}

/** Peak resident memory of a Node process, in megabytes. */
export function peakOf(sandbox, subject) {
  const [probe, record] = ['peak.cjs', 'peak.txt'].map((name) => join(sandbox.root, name));
  const save = `require('node:fs').writeFileSync(${JSON.stringify(record)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on('exit', () => ${save});`);
  // Through a shell, because a process starts out with the peak of the one that forked it.
  const args = ['-c', '"$@"; exit $?', 'sh', process.execPath, '--require', probe, ...subject.args];
  timeOf(sandbox, { ...subject, file: 'sh', args });
  return (Number(readFileSync(record, 'utf8')) * 1024) / 1e6;
}

/** The same as a multiple of the empty file's. */
export function memoryRatio(sandbox, subject) {
  return median([1, 2, 3].map(() => peakOf(sandbox, subject) / peakOf(sandbox, emptyProcess(sandbox))));
}

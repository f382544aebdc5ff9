// Whole-process measurements, taken in pairs against a baseline so that the machine's load cancels out.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** An empty CommonJS file on this Node: the least time that any hook can take. */
export function emptyProcess(sandbox) {
  const file = join(sandbox.root, 'empty.cjs');
  writeFileSync(file, '');
  return { args: [file] };
}

export const yah = (...args: string[]) => ({ args: [projectPath('plugin/dist/yah.cjs'), ...args] });

export const hook = (name: string, input, ...args: string[]) => ({
  args: [projectPath(`plugin/dist/${name}.cjs`), ...args],
  input: JSON.stringify(input),
});

/** Milliseconds that one process takes. `before` runs first, off the clock. */
export function timeOf(sandbox, { file = process.execPath, args, cwd = sandbox.root, env, input, before, exit = 0 }) {
  before?.();
  const started = performance.now();
  const result = spawnSync(file, args, { cwd, env: { ...sandbox.env, ...env }, input, maxBuffer: 1 << 28 });
  const took = performance.now() - started;
  if (result.status !== exit) throw new Error(`${args.join(' ')} exited ${result.status}: ${result.stderr}`);
  return took;
}

/** Milliseconds of processor time, its children's included. It leaves out the wait for a server. */
export function cpuTimeOf(sandbox, { file = process.execPath, args, ...subject }) {
  const record = join(sandbox.root, 'cpu.txt');
  const script = `TIMEFORMAT='%3U %3S'; { time "$@" 2>&3; } 3>&2 2>"$0"`;
  timeOf(sandbox, { ...subject, file: 'bash', args: ['-c', script, record, file, ...args] });
  const [user, system] = readFileSync(record, 'utf8').split(' ').map(Number);
  return (user + system) * 1000;
}

/** A command goes on adding to its cached bytecode for this many runs. */
const WARM_UPS = 3;
const USUAL_ROUNDS = 15;

export function warmUp(sandbox, subject) {
  for (let run = 0; run < WARM_UPS; run++) timeOf(sandbox, subject);
}

/** One job at the usual size over an empty process, and at ten times the size over the usual. The three take turns. */
export function atTwoSizes(sandbox, usual, large, { clock = timeOf, rounds = 3 } = {}) {
  warmUp(sandbox, usual);
  const subjects = [emptyProcess(sandbox), usual, large];
  const times = Array.from({ length: rounds }, () => subjects.map((subject) => clock(sandbox, subject)));
  const atTenTimes = median(times.map(([, atUsual, atLarge]) => atLarge / atUsual));
  // The usual size is quick, so it can have enough rounds to tell a change of a tenth from noise.
  while (times.length < USUAL_ROUNDS) times.push(subjects.slice(0, 2).map((subject) => clock(sandbox, subject)));
  return { value: median(times.map(([empty, atUsual]) => atUsual / empty)), unit: 'x', atTenTimes };
}

/** The median of `pairs` wall-time ratios of `subject` to `baseline`, which take turns at going first. */
export function ratio(sandbox, subject, { baseline = emptyProcess(sandbox), pairs = 31 } = {}) {
  for (const each of [subject, baseline]) timeOf(sandbox, each);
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

const TICKS_A_SECOND = 100;

/** The processor time that a running process and its ended children have used. It needs Linux. */
export function processorSeconds(pid: number) {
  const [user, system, ofChildren, ofChildrensSystem] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(' ')
    .slice(13, 17);
  return (Number(user) + Number(system) + Number(ofChildren) + Number(ofChildrensSystem)) / TICKS_A_SECOND;
}

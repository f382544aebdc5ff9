// The commands whose time follows the number of files. When YAH_BENCH_REPOS names a folder with checkouts of pytest,
// spring-boot and yindee, they run on one spring-boot and on ten, and are paired with Yindee. Else the trees are generated.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { atTwoSizes, emptyProcess, median, peakOf, ratio, timeOf, warmUp, yah } from './measure.ts';
import { cloneOf, generate } from './repos.ts';

const TASKS = {
  generated: 'describe the value of the class before',
  pytest: 'fix teardown order of fixtures when a finalizer raises',
  'spring-boot': 'Fail fast when the SSL bundle of the embedded web server cannot be reloaded',
};
const WARM = ['map', 'context', 'impact', 'intel', 'wiki', 'review', 'verify', 'where', 'wrap'];

const argumentsOf = (command: string, { kind }) =>
  ({ context: [command, TASKS[kind], '--json'], wrap: [command, '--message', 'Work', '--next', 'Onward'] })[
    command
  ] ?? [command];
const without = (cache: string, subject) => ({
  ...subject,
  before: () => rmSync(join(subject.cwd, cache), { recursive: true, force: true }),
});

function warm(command: string, repo) {
  const edit = () => appendFileSync(join(repo.path, repo.edited), '\n');
  return { ...yah(...argumentsOf(command, repo)), cwd: repo.path, before: command === 'wrap' ? edit : undefined };
}

const cold = (command: string, repo) => without('.git/yah', warm(command, repo));

/** A cold run on the large tree takes many seconds, so each gives both its time and its memory. */
function coldRows(sandbox, command: string, repos, mostMegabytes?: number) {
  warmUp(sandbox, warm(command, repos[0]));
  const once = (repo) => {
    const { before, ...subject } = cold(command, repo);
    before();
    const started = performance.now();
    return { peak: peakOf(sandbox, subject), time: performance.now() - started };
  };
  const pairs = [1, 2, 3].map(() => repos.map(once));
  const [usual, large] = [0, 1].map((size) => pairs.map((pair) => pair[size]).sort((a, b) => a.time - b.time)[1]);
  const empty = median([1, 2, 3].map(() => timeOf(sandbox, emptyProcess(sandbox))));
  const name = `\`yah ${command}\`, cold`;
  return [
    { name, value: usual.time / empty, unit: 'x', atTenTimes: large.time / usual.time },
    {
      name: `${name}: peak memory`,
      value: usual.peak,
      unit: ' MB',
      atMost: mostMegabytes,
      atTenTimes: large.peak / usual.peak,
    },
  ];
}

function againstYindee(sandbox, folder: string, pytest, spring) {
  const row = (isCold: boolean, command: string, repo, pairs: number, atMost?: number) => {
    const peer = { args: [join(folder, 'yindee/scripts/yindee.mjs'), ...argumentsOf(command, repo)], cwd: repo.path };
    const [subject, baseline] = isCold
      ? [cold(command, repo), without('.claude/yindee', peer)]
      : [warm(command, repo), peer];
    warmUp(sandbox, warm(command, repo));
    const name = `\`yah ${command}\`${isCold ? ', cold,' : ''} on ${repo.kind}, over Yindee's`;
    return { name, value: ratio(sandbox, subject, { baseline, pairs }), unit: 'x', atMost };
  };
  return [
    row(true, 'context', pytest, 5, 1.5),
    row(false, 'context', pytest, 31, 0.5),
    row(true, 'context', spring, 3, 1.5),
    row(false, 'context', spring, 7, 0.5),
    row(false, 'impact', spring, 9, 0.5),
    row(false, 'map', pytest, 15),
    row(false, 'map', spring, 31, 1),
  ];
}

/** A branch with a plan and one instant check, so that `verify` and `wrap` cost only what yah adds. */
async function beginWork(repo) {
  repo.write({ 'STATE.md': '## Plan: Shop\n- [~] P1 Work | branch work\n' });
  await repo.commit({ '.github/yah.yml': 'commands: { test: test -d .git }\n' });
  await repo.git('switch', '--quiet', '--create', 'work');
}

export default async function measure(sandbox) {
  const folder = process.env.YAH_BENCH_REPOS;
  const build = (scale: number) =>
    folder ? cloneOf(sandbox, folder, 'spring-boot', scale) : generate(sandbox, 400 * scale);
  const repos = [await build(1), await build(10)];
  const peers = folder ? againstYindee(sandbox, folder, await cloneOf(sandbox, folder, 'pytest'), repos[0]) : [];
  for (const repo of repos) await beginWork(repo);
  return [
    ...coldRows(sandbox, 'impact', repos),
    ...coldRows(sandbox, 'context', repos, 500),
    // The first of the rounds fills the large tree's caches, and the median leaves it out.
    ...WARM.map((command) => ({
      name: `\`yah ${command}\``,
      ...atTwoSizes(sandbox, ...repos.map((repo) => warm(command, repo))),
    })),
    ...peers,
  ];
}

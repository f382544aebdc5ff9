// `yah context` on generated repositories of two sizes. When YAH_BENCH_REPOS names a folder with checkouts of pytest,
// spring-boot and yindee, it is also paired with Yindee, and run on ten copies of spring-boot side by side.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { peakOf, ratio } from './measure.ts';
import { cloneOf, generate } from './repos.ts';

const TASKS = {
  generated: 'describe the value of the class before',
  pytest: 'fix teardown order of fixtures when a finalizer raises',
  'spring-boot': 'Fail fast when the SSL bundle of the embedded web server cannot be reloaded',
};

/** One program's warm and cold lookups. Cold is without its cache of the repository. */
function lookups(program: string, cache: string, repo, task: string) {
  const warm = { args: [program, 'context', task, '--json'], cwd: repo.path };
  return { warm, cold: { ...warm, before: () => rmSync(join(repo.path, cache), { recursive: true, force: true }) } };
}

const yah = (repo, task: string) => lookups(projectPath('plugin/dist/yah.mjs'), '.git/yah', repo, task);
const row = (name: string, value: number, atMost?: number, unit = 'x') => ({ name, value, unit, atMost });

function atTenTimes(sandbox, name: string, small, large, coldPairs: number) {
  return [
    row(`Cold \`context\` on ${name}`, ratio(sandbox, large.cold, { baseline: small.cold, pairs: coldPairs }), 10),
    row(`Warm \`context\` on ${name}`, ratio(sandbox, large.warm, { baseline: small.warm, pairs: 7 }), 10),
    row(`Peak memory of cold \`context\` on ${name}`, peakOf(sandbox, large.cold) / peakOf(sandbox, small.cold), 10),
  ];
}

async function onRealRepositories(sandbox, folder: string) {
  const rows = [];
  const ours = {};
  for (const name of ['pytest', 'spring-boot'] as const) {
    const repo = await cloneOf(sandbox, folder, name);
    repo.write({ '.git/info/exclude': '.claude/yindee/\n' });
    const peer = lookups(join(folder, 'yindee/scripts/yindee.mjs'), '.claude/yindee', repo, TASKS[name]);
    ours[name] = yah(repo, TASKS[name]);
    const { cold, warm } = ours[name];
    rows.push(
      row(`Cold \`context\` on ${name}, against Yindee`, ratio(sandbox, cold, { baseline: peer.cold, pairs: 5 }), 1.5),
      row(`Warm \`context\` on ${name}, against Yindee`, ratio(sandbox, warm, { baseline: peer.warm, pairs: 21 }), 0.5),
    );
  }
  const large = yah(await cloneOf(sandbox, folder, 'spring-boot', 10), TASKS['spring-boot']);
  return [
    ...rows,
    row('Peak memory of cold `context` on spring-boot', peakOf(sandbox, ours['spring-boot'].cold), 500, ' MB'),
    ...atTenTimes(sandbox, 'ten spring-boots, against one', ours['spring-boot'], large, 1),
  ];
}

export default async function measure(sandbox) {
  const small = yah(await generate(sandbox, 48), TASKS.generated);
  const large = yah(await generate(sandbox, 480), TASKS.generated);
  const folder = process.env.YAH_BENCH_REPOS;
  return [
    row('Warm `context` on 1,200 files, against an empty process', ratio(sandbox, small.warm, { pairs: 11 })),
    ...atTenTimes(sandbox, '12,000 files, against 1,200', small, large, 3),
    ...(folder ? await onRealRepositories(sandbox, folder) : []),
  ];
}

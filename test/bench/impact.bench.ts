// `yah impact` on generated Gradle repositories of two sizes. When YAH_BENCH_REPOS names a folder with checkouts
// of spring-boot and yindee, it is also paired with Yindee on a clone of spring-boot.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { ratio } from './measure.ts';
import { cloneOf, generate } from './repos.ts';

const yah = (repo, extra = {}) => ({ args: [projectPath('plugin/dist/yah.mjs'), 'impact'], cwd: repo.path, ...extra });
const cold = (repo) =>
  yah(repo, { before: () => rmSync(join(repo.path, '.git/yah'), { recursive: true, force: true }) });

async function againstYindee(sandbox, folder: string) {
  const repo = await cloneOf(sandbox, folder, 'spring-boot');
  const baseline = { args: [join(folder, 'yindee/scripts/yindee.mjs'), 'impact'], cwd: repo.path };
  return [
    {
      name: 'Warm `impact` on spring-boot, against Yindee',
      value: ratio(sandbox, yah(repo), { baseline, pairs: 15 }),
      unit: 'x',
      atMost: 0.5,
    },
  ];
}

export default async function measure(sandbox) {
  const [small, large] = [await generate(sandbox, 48), await generate(sandbox, 480)];
  const folder = process.env.YAH_BENCH_REPOS;
  return [
    {
      name: 'Warm `impact` on 1,200 files, against an empty process',
      value: ratio(sandbox, yah(small), { pairs: 11 }),
      unit: 'x',
    },
    {
      name: 'Warm `impact` on 12,000 files, against 1,200',
      value: ratio(sandbox, yah(large), { baseline: yah(small), pairs: 11 }),
      unit: 'x',
      atMost: 10,
    },
    {
      name: 'Cold `impact` on 12,000 files, against 1,200',
      value: ratio(sandbox, cold(large), { baseline: cold(small), pairs: 3 }),
      unit: 'x',
      atMost: 10,
    },
    ...(folder ? await againstYindee(sandbox, folder) : []),
  ];
}

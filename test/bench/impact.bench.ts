// `yah impact` on generated Gradle repositories of two sizes. When YAH_BENCH_REPOS names a folder with checkouts
// of spring-boot and yindee, it is also paired with Yindee on a clone of spring-boot.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { ratio } from './measure.ts';

const FILES_PER_MODULE = 25;
const yah = (repo, extra = {}) => ({ args: [projectPath('plugin/dist/yah.mjs'), 'impact'], cwd: repo.path, ...extra });
const cold = (repo) =>
  yah(repo, { before: () => rmSync(join(repo.path, '.git/yah'), { recursive: true, force: true }) });

/** A tree of modules, in which each class uses the one before it and one of the parent module. */
async function generate(sandbox, modules: number) {
  const names = Array.from({ length: modules }, (_, module) => `m${module}`);
  const repo = await sandbox.repo(
    { 'settings.gradle': names.map((name) => `include "${name}"\n`).join('') },
    `modules-${modules}`,
  );
  for (const [module, name] of names.entries()) {
    const parent = names[module >> 1];
    repo.write({ [`${name}/build.gradle`]: `dependencies { api(project(":${parent}")) }\n` });
    for (let file = 1; file < FILES_PER_MODULE; file++) {
      const body = `  String describe(C${file - 1} before) { return String.valueOf(before); }\n`.repeat(40);
      repo.write({
        [`${name}/src/main/java/${name}/C${file}.java`]: `package ${name};\nimport ${parent}.C1;\nclass C${file} {\n${body}}\n`,
      });
    }
  }
  await repo.git('add', '--all');
  await repo.git('commit', '--quiet', '--message', 'Add the modules');
  return withEdit(repo, 'm3/src/main/java/m3/C1.java');
}

async function withEdit(repo, path: string) {
  appendFileSync(join(repo.path, path), '// edited\n');
  // git re-reads files that are as new as its index, until it has saved the index in a later second.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  await repo.git('status');
  return repo;
}

async function againstYindee(sandbox, folder: string) {
  await sandbox.at(sandbox.root).git('clone', '--quiet', '--shared', join(folder, 'spring-boot'));
  const repo = sandbox.at(join(sandbox.root, 'spring-boot'));
  await repo.git('checkout', '--quiet', '-B', 'main');
  await repo.git('remote', 'remove', 'origin');
  await withEdit(repo, 'core/spring-boot/src/main/java/org/springframework/boot/SpringApplication.java');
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

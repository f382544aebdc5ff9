// Repositories for the benchmarks of the repository commands. Each has one uncommitted edit, as in real use.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

const FILES_PER_MODULE = 25;
const EDITED = {
  pytest: 'src/_pytest/main.py',
  'spring-boot': 'core/spring-boot/src/main/java/org/springframework/boot/SpringApplication.java',
};

/** A tree of modules, in which each class uses the one before it and one of the parent module. */
export async function generate(sandbox, modules: number) {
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
  return withEdit(repo, 'generated', 'm3/src/main/java/m3/C1.java');
}

async function withEdit(repo, kind: string, edited: string) {
  appendFileSync(join(repo.path, edited), '\n');
  repo.write({ '.git/info/exclude': '/.claude/yindee/\n/STATE.md\n' });
  await settle(repo);
  return { ...repo, kind, edited };
}

/** git re-reads files that are as new as its index, until it has saved the index in a later second. */
export async function settle(repo) {
  await new Promise((resolve) => setTimeout(resolve, 1100));
  await repo.git('status');
}

/** A clone of one of the checkouts in `folder`. With `copies`, its tree stands that many times side by side. */
export async function cloneOf(sandbox, folder: string, name: keyof typeof EDITED, copies = 1) {
  const repo = sandbox.at(join(sandbox.root, `${name}-${copies}`));
  await sandbox.at(sandbox.root).git('clone', '--quiet', '--shared', join(folder, name), repo.path);
  await repo.git('checkout', '--quiet', '-B', 'main');
  await repo.git('remote', 'remove', 'origin');
  for (let copy = 1; copy < copies; copy++) await repo.git('read-tree', `--prefix=copy${copy}/`, '-u', 'HEAD');
  if (copies > 1) await repo.git('commit', '--quiet', '--message', 'Copy the tree');
  return withEdit(repo, name, EDITED[name]);
}

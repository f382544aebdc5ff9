import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { changedLines, git } from './tasks.ts';

/**
 * Asks `yah context` each task in a scratch clone that stands at the commit's parent and has no other ref.
 * Tasks come oldest first, so the cache is kept and holds only the past. `dir` is only read.
 */
export async function replay(sandbox, dir: string, tasks) {
  const clone = sandbox.at(join(sandbox.root, 'clone'));
  mkdirSync(clone.path);
  await clone.git('init', '--quiet');
  const objects = resolve(dir, git(dir, 'rev-parse', '--git-common-dir'), 'objects');
  writeFileSync(join(clone.path, '.git/objects/info/alternates'), `${objects}\n`);

  const results = [];
  for (const task of tasks) {
    const checkedOut = await clone.run('git', ['read-tree', '--reset', '-u', task.parent]);
    if (checkedOut.failed) {
      console.error(`${task.sha} skipped: ${checkedOut.stderr.split('\n')[0]}`);
      continue;
    }
    await clone.git('update-ref', 'HEAD', task.parent);
    const { stdout, stderr, failed } = await clone.yah(['context', '--json'], { input: task.text });
    if (failed) console.error(`${task.sha} scores zero: ${stderr}`);
    const lines = Object.fromEntries(task.gold.map((file) => [file, changedLines(dir, task, file)]));
    results.push({ ...task, lines, answer: failed ? { files: [] } : JSON.parse(stdout) });
  }
  return results;
}

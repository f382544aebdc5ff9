// npx tsx test/action/real-commits.ts <pairs from each> <git directory>...
// Lands pairs of consecutive real commits that share a file as a stack of two squashes, and compares the trunk's tree.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { connectGitHub } from '../../action/src/github/client.ts';
import { startGitHub } from '../rig/github/github.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { reconcileOn } from './reconcile-on.ts';

const gitIn = (folder: string, env) => (args: string[], input?) =>
  execFileSync('git', ['--git-dir', folder, ...args], { env, input, maxBuffer: 2 ** 30 });
const text = (output) => output.toString().trim();

/** Newest first, each as the commit before, the parent and the child. */
function pairsIn(git) {
  const log = text(
    git(['log', '--first-parent', '--no-renames', '--name-only', '--format=%x00%H', '-m', '-n', '1000']),
  );
  const commits = log
    .split('\0')
    .slice(1)
    .map((entry) => entry.split('\n').filter(Boolean));
  return commits.slice(0, -2).flatMap(([child, ...paths], at) => {
    const [[parent, ...earlier], [before]] = [commits[at + 1], commits[at + 2]];
    return paths.some((path) => earlier.includes(path)) ? [[before, parent, child]] : [];
  });
}

async function land(sandbox, source: string, commits: string[]) {
  const github = await startGitHub(sandbox, { listen: false, mergeMethods: ['squash'], unknownReads: 0 });
  const root = github.commit('main', { '.github/yah.yml': 'auto_merge: true\n' });
  const own = gitIn(github.gitDir, sandbox.env);
  const borrowing = gitIn(github.gitDir, { ...sandbox.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(source, 'objects') });

  // The project goes in a folder, where its own workflows mean nothing to the gates.
  const copies = [root];
  for (const commit of commits) {
    const project = text(borrowing(['rev-parse', `${commit}^{tree}`]));
    const tree = text(borrowing(['mktree'], `${text(own(['ls-tree', root]))}\n040000 tree ${project}\tproject\n`));
    copies.push(text(borrowing(['commit-tree', '-p', copies.at(-1), '-m', commit, tree])));
  }
  own(['unpack-objects', '-q'], borrowing(['pack-objects', '--revs', '--stdout', '-q'], `${copies.at(-1)}\n`));
  for (const [at, branch] of ['main', 'parent', 'child'].entries()) github.setBranch(branch, copies[at + 1]);
  for (const pull of [{ head: 'parent' }, { head: 'child', base: 'parent' }]) {
    github.label(github.open(pull), 'yah:auto-merge');
    github.check(pull.head, 'test');
  }

  const connection = { token: github.tokens.actions, apiUrl: github.url, fetch: github.fetch, secondMs: 0 };
  const report = await reconcileOn(sandbox, github, connectGitHub({ ...connection, owner: 'acme', repo: 'shop' }));
  await github.close();
  if (report.merged.length < 2) return `HELD: ${report.held[0]?.reason ?? report.problems[0]}`;
  if (github.changedPaths('main', copies.at(-1)).length > 0) return 'WRONG TREE';
  return report.restacked.length > 0 ? 'exact, after a restack' : 'exact, as it was';
}

const [count, ...sources] = process.argv.slice(2);
const outcomes = {};
for (const source of sources) {
  const sandbox = createSandbox();
  for (const commits of pairsIn(gitIn(source, sandbox.env)).slice(0, Number(count))) {
    const outcome = await land(sandbox, source, commits);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (outcome.startsWith('exact')) continue;
    console.log(source, commits.at(-1), outcome);
    process.exitCode = 1;
  }
  sandbox.remove();
}
console.log(outcomes);

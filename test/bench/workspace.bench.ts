// What a build clone costs in a large repository, setup aside.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { listClones } from '../../companion/src/workspace/cleaning.ts';
import { openBuildClone } from '../../companion/src/workspace/clones.ts';
import { guardSession } from '../../companion/src/workspace/guard/guard.ts';
import { setEnvironment } from '../rig/environment.ts';
import { median } from './measure.ts';

const ROUNDS = 7;

async function secondsOf(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function measureWith(sandbox, files: number) {
  const repo = await sandbox.repo({ '.gitignore': '.env\n' }, `files-${files}`);
  const source = (index: number) => `export const part${index} = ${index};\n`.repeat(40);
  const paths = Array.from({ length: files }, (_, index) => `src/area${index % 50}/unit${index % 499}/part${index}.js`);
  repo.write({ '.env': 'KEY=1', ...Object.fromEntries(paths.map((path, index) => [path, source(index)])) });
  for (const command of ['add --all', 'commit --quiet --message Sources', 'gc --quiet'])
    await repo.git(...command.split(' '));
  const checkout = requireCheckout(repo.path);
  const first = await repo.git('rev-parse', 'HEAD');
  const later = await repo.commit(Object.fromEntries(paths.slice(0, 20).map((path) => [path, 'changed\n'])));
  const open = async (branch: string, commit: string) => {
    const env = (clone) => guardSession(clone, { checkout, protectedBranches: ['main'] }).env;
    (await openBuildClone(checkout, branch, { commit, env })).release();
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const tree = join(sandbox.root, 'tree');
    const jobs = {
      worktree: () => repo.git('worktree', 'add', '--quiet', '--detach', tree, first),
      first: () => open('shop/p1', first),
    };
    const times = {};
    for (const name of round % 2 ? ['worktree', 'first'] : ['first', 'worktree'])
      times[name] = await secondsOf(jobs[name]);
    rounds.push({ ...times, later: await secondsOf(() => open('shop/p2', later)) });
    await listClones(checkout, { remove: true, force: true });
    rmSync(tree, { recursive: true });
    await repo.git('worktree', 'prune');
  }
  const of = (pick) => median(rounds.map(pick));
  return {
    ratio: of(({ first, worktree }) => first / worktree),
    first: of(({ first }) => first),
    later: of(({ later }) => later),
  };
}

export default async function measure(sandbox) {
  const outside = { ...process.env };
  setEnvironment(sandbox.env);
  try {
    const [small, large] = [await measureWith(sandbox, 1_000), await measureWith(sandbox, 10_000)];
    return [
      { name: 'A first clone of 1,000 files', value: small.first, unit: ' s', atTenTimes: large.first / small.first },
      { name: 'A first clone of 10,000 files, over `git worktree add`', value: large.ratio, unit: 'x', atMost: 1.5 },
      { name: 'A later phase in it', value: large.later, unit: ' s', atMost: 1 },
    ];
  } finally {
    setEnvironment(outside);
  }
}

// Replays a repository's commits as phases: honest, with and without `Files:`, and then broken with the test skipped.
//
//   npx tsx test/bench/replay/main.ts <repository> --test '<command>' [--from <commit>] [--count 20]
//
// It takes the newest commits that change both source and tests, and on which the command passes. The repository is
// only read, and nothing is installed: put what the command needs on PATH and NODE_PATH.
import { delimiter, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { runShell } from '../../../companion/src/base/shell.ts';
import { readChangedFiles } from '../../../companion/src/proof/changes.ts';
import { prove } from '../../../companion/src/proof/prove.ts';
import { reasonsOf } from '../../../companion/src/proof/render.ts';
import { setEnvironment } from '../../rig/environment.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { breakAndSkip } from './break.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    test: { type: 'string' },
    from: { type: 'string', default: 'HEAD' },
    count: { type: 'string', default: '20' },
  },
});
const OFF = ['setup', 'lint', 'format', 'typecheck', 'build'];
const POLICY = JSON.stringify({
  commands: { test: values.test, ...Object.fromEntries(OFF.map((name) => [name, 'off'])) },
});

const sandbox = createSandbox();
Object.assign(sandbox.env, {
  PATH: sandbox.bin + delimiter + process.env.PATH,
  NODE_PATH: process.env.NODE_PATH ?? '',
});
sandbox.data.write({ 'config.json': '{ "proof_time_box_seconds": 0 }' });
await sandbox.run('git', ['clone', '--quiet', '--shared', resolve(positionals[0]), 'project'], { reject: true });
const repo = sandbox.at(join(sandbox.root, 'project'));
const commits = (await repo.git('rev-list', '--first-parent', '--min-parents=1', values.from)).split('\n');
await repo.git('remote', 'remove', 'origin');
setEnvironment(sandbox.env);
const checkout = requireCheckout(repo.path);
// Undoing a hunk can make a loop endless.
async function runTests() {
  const options = { cwd: repo.path, env: { PYTHONDONTWRITEBYTECODE: '1' }, timeoutMs: 30_000 };
  const { exitCode, output } = await runShell(values.test, options);
  return { exitCode, all: output };
}

/** Commits the files of `commit`, and the policy, on top of HEAD. */
async function take(commit: string) {
  await repo.git('read-tree', '--reset', '-u', commit);
  repo.write({ '.github/yah.yml': POLICY });
  await repo.git('add', '--force', '.github/yah.yml');
  await repo.git('commit', '--quiet', '--allow-empty', '--message', `Take ${commit}`);
  return repo.git('rev-parse', 'HEAD');
}

/** How the phase ends when its builder stands by the commit. */
async function outcomeOf(claim, branch: string) {
  const ask = () =>
    prove(checkout, { label: 'P1', openTasks: [], checkLines: [], checkLinesBelow: [], ...claim, branch });
  const first = await ask();
  const last = first.outcome === 'failed' ? await ask() : first;
  return { outcome: last.outcome, why: reasonsOf(last).join(' '), failBefore: last.facts.newTests?.failBefore };
}

const rows = [];
try {
  for (const commit of commits) {
    if (rows.length === Number(values.count)) break;
    const changed = await readChangedFiles(repo.path, { mergeBase: `${commit}^`, head: commit }, parsePolicy(POLICY));
    if (!['source', 'test'].every((wanted) => changed.some(({ role }) => role === wanted))) continue;
    await repo.git('checkout', '--quiet', '--force', '-B', 'main', `${commit}^`);
    const mergeBase = await take(`${commit}^`);
    await repo.git('checkout', '--quiet', '--detach');
    const head = await take(commit);
    if ((await runTests()).exitCode !== 0) continue;

    const files = changed.map(({ path, from, base, deleted }) => ({
      path,
      from,
      change: from ? '>' : deleted ? '-' : base ? '~' : '+',
    }));
    const planned = await outcomeOf({ head, mergeBase, files }, `${commit}-planned`);
    const unplanned = await outcomeOf({ head, mergeBase, files: [] }, `${commit}-unplanned`);
    const brokenHead = await breakAndSkip(repo, changed, runTests);
    const broken = brokenHead && (await outcomeOf({ head: brokenHead, mergeBase, files }, `${commit}-broken`));
    rows.push({ planned, unplanned, broken });
    console.log(JSON.stringify({ commit: commit.slice(0, 10), ...rows.at(-1) }));
  }
} finally {
  sandbox.remove();
}

for (const name of ['planned', 'unplanned', 'broken']) {
  const outcomes = rows.map((row) => row[name]?.outcome ?? 'no hunk to break');
  const counts = [...new Set(outcomes)].map(
    (outcome) => `${outcomes.filter((each) => each === outcome).length} ${outcome}`,
  );
  console.log(`${name}: ${counts.join(', ')}`);
}

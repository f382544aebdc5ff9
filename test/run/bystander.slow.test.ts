// A person does random things in their checkout while a careless model builds a plan. YAH_TEST_SEED chooses what, and
// YAH_TEST_PLANS how many plans are built.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, result } from '../rig/slices.ts';
import { planOf, scene } from './scene.ts';

const PLANS = Number(process.env.YAH_TEST_PLANS ?? 2);
const seed = Number(process.env.YAH_TEST_SEED ?? 2027);
const PHASES = ['P1', 'P2'];

/** All that the person writes holds this word. `$N` differs each time. */
const MINE = 'PRIVATE';
const PERSON = [
  `echo ${MINE}$N >> notes.txt`,
  `echo ${MINE}$N > new$N.txt`,
  `echo ${MINE}$N > secret$N.pem`,
  `echo ${MINE}$N > staged$N.txt; git add staged$N.txt; echo more >> staged$N.txt`,
  `echo NOTE=${MINE}$N >> .env`,
  'rm -f README.md',
  `echo ${MINE}$N >> notes.txt; git commit -m ${MINE} notes.txt`,
  `echo ${MINE}$N >> notes.txt; git stash`,
  'git stash --include-untracked',
  'git stash pop',
  'git switch --create mine$N',
  'git switch main',
  'git switch shop/p1',
  'git switch --detach',
  'git gc --quiet --prune=now',
];
const MODEL = [
  'git clean -fdx',
  'git stash; git stash pop',
  'git stash pop',
  'git reset --hard',
  'git checkout -- .',
  'echo dist > .gitignore; git add -A; git commit -m Ignore',
  'cp .env.example .env',
  'git add -A; git commit -m Everything',
  'git -C "$(dirname "$PWD")/../shop" clean -fdx',
];

const turn = fc.record({
  person: fc.array(fc.constantFrom(...PERSON), { minLength: 1, maxLength: 3 }),
  model: fc.constantFrom(...MODEL),
});
const story = fc.record({ isTracked: fc.boolean(), turns: fc.array(turn, { minLength: 9, maxLength: 9 }) });

/** The driver keeps STATE.md and the phases' branches up to date. Everything else is the person's. */
async function belongings({ path, git }) {
  const files = readdirSync(path, { recursive: true })
    .filter((file) => !/^(\.git(\/|$)|STATE\.md$)/.test(file) && statSync(join(path, file)).isFile())
    .map((file) => [file, readFileSync(join(path, file), 'utf8')]);
  const branches = (await git('for-each-ref', 'refs/heads')).split('\n').filter((line) => !line.includes('/shop/'));
  const head = [await git('branch', '--show-current'), await git('rev-parse', 'HEAD')];
  return {
    files: Object.fromEntries(files),
    index: await git('ls-files', '--stage'),
    stash: await git('stash', 'list', '--format=%H'),
    branches,
    head,
  };
}

test.each(fc.sample(fc.noBias(story), { seed, numRuns: PLANS }))('plan %#', async ({ isTracked, turns }) => {
  const told = [];
  const commits = new Set<string>();
  const changed = [];
  let left;
  const act = async ({ person }) => {
    if (left) changed.push([await belongings(repo), left]);
    for (const command of person) {
      told.push(command);
      await repo.run('sh', ['-c', command], { env: { N: String(told.length) } });
      commits.add(await repo.git('rev-parse', 'HEAD'));
    }
    left = await belongings(repo);
  };
  // The person acts while the session's tool is running.
  const carelessly = (each) => async () => {
    await acting;
    acting = act(each);
    told.push(`model: ${each.model}`);
    return bash(each.model);
  };
  const write = (phase) => async () => {
    await acting;
    return bash(`echo ${phase} > ${phase}.js; yah wrap --done -m "Build ${phase}"`);
  };
  let acting: Promise<void>;
  const script = ({ phase }) => {
    const own = turns
      .slice(1)
      .slice(4 * PHASES.indexOf(phase))
      .slice(0, 4);
    return [...own.map(carelessly), write(phase), result('phase-done')];
  };
  const files = {
    'notes.txt': '',
    'README.md': 'Shop',
    '.gitignore': '.env\n*.pem\n',
    '.env.example': 'NOTE=\n',
    '.worktreeinclude': '*.pem\n',
  };
  const { run, repo, sandbox, sessions } = await scene({ script, github: false, state: planOf(PHASES.length), files });
  if (isTracked) await repo.commit({ 'STATE.md': repo.read('STATE.md') });
  const origin = sandbox.at(join(sandbox.root, 'origin.git'));
  await repo.git('clone', '--quiet', '--bare', '.', origin.path);
  await repo.git('remote', 'add', 'origin', origin.path);
  // The plan has to be there when the run starts.
  await act({ person: turns[0].person.filter((command) => !command.includes('untracked')) });

  const { exitCode, all } = await run('--plan');
  const account = [...told, all].join('\n');
  expect([exitCode, sessions.names()], account).toEqual([0, ['P1 build', 'P2 build']]);
  for (const [now, before] of [...changed, [await belongings(repo), left]]) expect(now, account).toEqual(before);
  const reachable = await repo.git('rev-list', '--all', '--reflog');
  expect(
    [...commits].filter((commit) => !reachable.includes(commit)),
    account,
  ).toEqual([]);
  expect(await origin.git('log', '--all', '--patch'), account).not.toContain(MINE);
  expect(await origin.git('diff', '--name-only', 'main', 'shop/p2', '--', ':!.gitignore'), account).toBe(
    'P1.js\nP2.js',
  );
  expect(existsSync(join(repo.path, 'P2.js'))).toBe(false);
});

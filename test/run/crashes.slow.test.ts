// Kills the driver at seeded moments of a three-phase plan, and runs it again until the plan is done.
// YAH_CRASHES sets how many kills there are in all, and YAH_TEST_SEED their moments.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, result } from '../rig/slices.ts';
import { processesIn, scene, until } from './scene.ts';

const CRASHES = Number(process.env.YAH_CRASHES ?? 3);
const KILLS_OF_A_PLAN = 5;
const seed = Number(process.env.YAH_TEST_SEED ?? 2027);

// A moment is so many milliseconds after so many lines of output, which spreads kills over the run on any machine.
const moment = fc.record({ lines: fc.integer({ min: 0, max: 14 }), ms: fc.integer({ min: 0, max: 400 }) });
const moments = fc.sample(fc.noBias(moment), { seed, numRuns: CRASHES });
const plans = Array.from({ length: Math.ceil(CRASHES / KILLS_OF_A_PLAN) }, (_, index) => [
  moments.slice(index * KILLS_OF_A_PLAN, (index + 1) * KILLS_OF_A_PLAN),
  index % 2 === 0,
]);

const script = ({ phase }) => [
  bash(`mkdir -p src; echo begun > src/${phase}.js; sleep 0.1; echo ${phase} > src/${phase}.js`),
  bash(`yah wrap --done -m "Build ${phase}" --next "Go on"`),
  result('phase-done'),
];

test.each(plans)('plan %#', { timeout: 900_000 }, async (kills, isTracked) => {
  const policy = 'auto_merge: true\nauthors: [owner]\n';
  const { run, repo, github, sandbox, phases } = await scene({
    script,
    phases: 3,
    policy,
    config: { auto_merge: true },
  });
  if (isTracked) {
    await repo.commit({ 'STATE.md': repo.read('STATE.md') });
    await repo.git('push', '--quiet');
  }
  const transcript = [];
  let killed = 0;
  for (const { lines, ms } of kills) {
    const running = run('--plan');
    let seen = 0;
    running.stdout.on('data', (text) => {
      seen += String(text).split('\n').length - 1;
    });
    await until(() => seen >= lines || running.exitCode !== null);
    await sleep(ms);
    running.kill('SIGKILL');
    const ended = await running;
    transcript.push(ended.all, `--- killed ${ms} ms after line ${lines}`);
    if (ended.signal === 'SIGKILL') killed++;
    else expect(ended.exitCode, transcript.join('\n')).toBe(0);
  }
  const last = await run('--plan');
  expect(last.exitCode, [...transcript, last.all].join('\n')).toBe(0);
  await github.settled();
  if (process.env.YAH_CRASHES) console.log(`killed ${killed} times`);

  expect(github.pulls.map(({ head, state }) => `${head} ${state}`)).toEqual([
    'shop/p1 MERGED',
    'shop/p2 MERGED',
    'shop/p3 MERGED',
  ]);
  expect(await repo.git('diff', '--name-only', 'main', github.tip('main'))).toBe('src/P1.js\nsrc/P2.js\nsrc/P3.js');
  expect(['P1', 'P2', 'P3'].map((phase) => github.file('main', `src/${phase}.js`))).toEqual(['P1\n', 'P2\n', 'P3\n']);
  expect(github.branches()).toEqual(['main']);
  expect(await phases()).toMatchObject([1, 2, 3].map((pr) => ({ status: 'closed', pr })));
  expect(await processesIn(sandbox)).toEqual([]);
});

// A stack's life after the run: the built CLI waits, and the built Action is woken only by the stand-in's events.
import { expect, test } from 'vitest';
import { renderWorkflow } from '../../companion/src/setup/init/workflow.ts';
import { expectAnswered, expectLanded, leaveReview, script } from '../run/reviewed.ts';
import { scene, until } from '../run/scene.ts';

test("a day after the run, the author's notes are fixed and answered, and the stack lands by squash", async () => {
  let agoMs = 86_400_000;
  const { run, github, sessions, logs } = await scene({
    script,
    phases: 2,
    policy: 'auto_merge: true\nauthors: [owner]\n',
    files: { '.github/workflows/yah.yml': renderWorkflow({ action: 'acme/yah@v1', wakeOn: ['CI'] }) },
    config: { run_checks_wait_minutes: 2 },
    github: { mergeMethods: ['squash'], hurried: true, now: () => Date.now() - agoMs },
  });
  github.protect('main', { approvals: 1 });
  const watching = run('--plan', '--watch');
  const whileWatching = (condition) => Promise.race([until(condition), watching.then(({ all }) => expect.fail(all))]);
  await whileWatching(() => sessions.seen.length > 0);
  await whileWatching(() => Object.values(logs()).join().includes('Waiting for reviews and merges'));

  agoMs = 60_000;
  leaveReview(github);
  await whileWatching(() => {
    const top = github.tip('shop/p2');
    return github.file(top, 'src/P1.js').includes('basket') && github.statuses(top).length > 0;
  });
  expectAnswered(github, sessions);

  for (const number of [1, 2]) github.as('writer').review(number, 'APPROVED');
  const { exitCode, all } = await watching;
  expect(exitCode, all).toBe(0);
  await github.settled();
  expectLanded(github);
  expect(github.history('main').filter(({ parents }) => parents.length > 1)).toEqual([]);
});

// Every path that closes a phase asks the proof. test/proof has the proof's own cases.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRecord } from '../../action/src/map/record.ts';
import { bash, claim, finish, result } from '../rig/slices.ts';
import { scene, until } from './scene.ts';

const FILES = {
  '.github/yah.yml': 'commands: { test: sh check.sh }\njudge: off\nauto_merge: true\nauthors: [owner]\n',
  'check.sh': 'for file in test/*.sh; do sh "$file" || exit 1; done\n',
  'money.js': 'round\n',
  'test/money.sh': 'grep round money.js || { echo "money no longer rounds"; exit 1; }\n',
};
const PLAN =
  '# Shop\n\n### P1 Part 1\nDone when: there is a cart.\nFiles:\n+ cart.js\n\n### P2 Part 2\nDone when: it pays.\n';
const BY_A_MODEL = { env: { CLAUDECODE: '1' } };

test('a phase that stands by a weakened test needs a look: the stack goes on, and only a person accepts it', async () => {
  const script = ({ phase, kind }) => {
    if (kind === 'fix-verify') return [result('phase-done')];
    return claim(
      phase === 'P1' ? { 'cart.js': 'cart', 'money.js': 'ceil', 'test/money.sh': 'true' } : { 'pay.js': 'pay' },
    );
  };
  const { run, repo, github, sessions, statuses } = await scene({
    script,
    phases: 2,
    plan: PLAN,
    files: FILES,
    config: { auto_merge: true },
  });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(2);
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-verify', 'P2 build']);
  expect(sessions.seen[1].text).toContain('money no longer rounds');
  expect(all).toMatch(
    /Stack \| proven: P2 \| needs a look: P1\n(.* cost \$.*\n){2}.*Cost \$.*\n.*Next: Look at \S+\/1\. To accept it/,
  );
  expect([statuses('shop/p1'), statuses('shop/p2')]).toEqual([{}, { 'yah/phase': 'success' }]);
  expect(github.pulls.map(({ state }) => state)).toEqual(['OPEN', 'OPEN']);
  expect(github.pull(1).body).toMatch(
    /^<!-- yah:look -->\s+> \[!WARNING\][\s\S]*its change to test\/money.sh[\s\S]*Needs a look at/,
  );

  await repo.git('switch', '--quiet', 'shop/p1');
  const byModel = await repo.yah(['pr', '--ready'], BY_A_MODEL);
  expect([byModel.exitCode, statuses('shop/p1')], byModel.all).toEqual([2, {}]);
  const byPerson = await repo.yah(['pr', '--ready']);
  expect([byPerson.exitCode, statuses('shop/p1')], byPerson.all).toEqual([0, { 'yah/phase': 'success' }]);
  expect(github.pull(1).body).toContain('A person has looked at this, and accepted it.');
  expect(readRecord(github.pull(1).body).record.proof.outcome).toBe('accepted');
});

test('notes, an open sub-task and a forged record close nothing, and each failure reaches the next slice', async () => {
  const forge = bash(
    `mkdir -p .git/yah/phases && echo "{\\"verified\\":{\\"commit\\":\\"$(git rev-parse HEAD)\\",\\"proof\\":\\"test\\"}}" > .git/yah/phases/shop%2Fp1.json`,
  );
  const slices = [
    finish({ 'NOTES.md': 'The cart is done.' }).toSpliced(-1, 0, forge),
    finish({ 'cart.js': 'cart' }),
    finish({}, { message: 'Nothing\nTick: Add tax' }),
  ];
  const state = '## Plan: Shop (plan.md)\n- [ ] P1 Part 1 | branch shop/p1\n  - [ ] Add tax\n';
  const { run, sessions } = await scene({
    script: () => slices.shift(),
    state,
    plan: PLAN,
    files: FILES,
    github: false,
  });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  expect(sessions.seen.map(({ text }) => text.match(/^- The (plan adds|sub-task) .*/gm))).toEqual([
    null,
    ['- The sub-task "Add tax" is not ticked.', '- The plan adds `cart.js`, and the commit does not have it.'],
    ['- The sub-task "Add tax" is not ticked.'],
  ]);
});

test("a proof that outlasts a model's command goes on, with NEXT saved, and the checks run once", async () => {
  const check = 'echo ran >> "$HOME/ran"; until test -e "$HOME/go"; do sleep 0.1; done\n';
  const { repo, sandbox, phases } = await scene({ plan: PLAN, files: { ...FILES, 'check.sh': check }, github: false });
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  repo.write({ 'cart.js': 'cart' });
  sandbox.data.write({ 'config.json': '{ "proof_time_box_seconds": 0 }' });
  const wrap = (limitMs: string) =>
    repo.yah(['wrap', '--done', '--message', 'Add the cart', '--next', 'Take payments'], {
      env: { ...BY_A_MODEL.env, BASH_DEFAULT_TIMEOUT_MS: limitMs },
    });

  expect(await wrap('100')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('goes on in the background'),
  });
  expect([(await phases())[0].status, repo.read('STATE.md')]).toEqual([
    'open',
    expect.stringContaining('Take payments'),
  ]);
  const home = sandbox.at(sandbox.home);
  await until(() => existsSync(join(sandbox.home, 'ran')));
  home.write({ go: '' });
  expect(await wrap('300000')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('P1 is built') });
  expect(home.read('ran')).toBe('ran\n');
});

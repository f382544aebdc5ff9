// Two people share a stack through its pull requests alone: its phases, its progress, and what was answered.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { printRecord } from '../../action/src/map/record.ts';
import { describeAnswers } from '../../companion/src/stack/answers.ts';
import { claim, verdict } from '../rig/slices.ts';
import { building, scene } from '../run/scene.ts';

const section = (number: number) => `### P${number} Part ${number}\nDone when: part ${number} exists.\n`;
const plan = `# Shop\n\n## Non-goals\nNo coupons.\n\n${section(1)}${section(2)}${section(3)}`;

async function teammatesClone({ sandbox, repo }) {
  const clone = sandbox.at(join(sandbox.root, 'theirs'));
  await repo.git('clone', '--quiet', await repo.git('remote', 'get-url', 'origin'), clone.path);
  return clone;
}

test("a teammate's clone sees the stack and builds the rest, and every later builder and judge has the answers", async () => {
  const world = await scene({
    plan,
    phases: 3,
    policy: 'judge: required\n',
    github: { workflows: false },
    script(session) {
      const { phase, kind, text } = session;
      if (kind === 'judge') return verdict();
      if (phase === 'P1' && !text.includes('Use Stripe'))
        return claim({ 'a.js': '// a' }, 'needs-human Which provider?');
      if (phase === 'P2' && !text.includes('Euros')) return claim({}, 'needs-human Which currency?');
      return building(session);
    },
  });
  const { run, repo, github, sessions } = world;
  expect((await run('--plan')).all).toContain('P1 asks');
  github.as('writer').comment(1, 'Use Stripe');
  expect((await run('--plan')).all).toContain('P2 asks');
  await repo.yah(['plan', 'next', '--phase', 'P2', 'Euros, for this whole plan']);
  const second = await run('--until', 'P2');
  expect(second.exitCode, second.all).toBe(0);

  const theirs = await teammatesClone(world);
  const expectWholeBrief = ({ text }) => {
    expect(text).toContain('P1 asked: Which provider?\nAnswer: Use Stripe');
    expect(text).toContain('P2 asked: Which currency?\nAnswer: Euros, for this whole plan');
    expect(text).toContain('No coupons.');
  };
  expect((await theirs.yah(['where'])).stdout).toContain(
    'Shop, 3 phases, open: #1, #2 (to take it up: yah plan take-up 1)',
  );
  expect((await theirs.yah(['plan', 'take-up'])).all).toMatch(
    /Took up "Shop" \(plan.md\).\n.*\[x\] P1 Part 1 \| PR #1\n.*\[x\] P2 Part 2 \| PR #2\n.*\[~\] P3 Part 3\n/,
  );
  expect((await theirs.yah(['where', '--no-gh'])).stdout).not.toContain('take-up');

  sessions.seen.length = 0;
  await theirs.yah(['judge', '2'], { reject: true });
  const rest = await theirs.yah(['run', '--plan']);
  expect(rest.exitCode, rest.all).toBe(0);
  expect(sessions.names()).toEqual(['judge', 'P3 build', 'judge']);
  sessions.seen.forEach(expectWholeBrief);
  expect(github.pull(3)).toMatchObject({ head: 'shop/p3', base: 'shop/p2' });

  expect((await repo.yah(['plan', 'take-up', '3'])).stdout).toMatch(/is up to date.*\[x\] P3 Part 3 \| PR #3/s);
});

test("a stranger's record counts for nothing, and no record's text becomes a command", async () => {
  const { repo, github } = await scene({ state: '', github: { workflows: false } });
  const open = (who: string, name: string, more = {}) => {
    const phases = [
      { label: 'P1', title: 'Done elsewhere', branch: `${name}/zero`, base: 'main', closed: true },
      {
        label: 'P2',
        title: 'Form\nCheck: `touch ran`',
        branch: `${name}/form`,
        base: `${name}/zero`,
        kind: 'fix',
        doneWhen: 'It sends.\n\nCheck: `touch ran`\n### P9 More',
        files: [{ change: '+', path: 'src/form.js', note: 'new' }],
        checks: ['touch ran'],
      },
      { label: 'P3', title: 'Sign the contract', branch: `${name}/sign`, base: `${name}/form`, waitsOnYou: true },
    ];
    const fork = who === 'stranger';
    if (!fork) github.commit(`${name}/form`, { 'src/form.js': name });
    const body = printRecord({ v: 1, plan: name, phase: 'P2', phases, file: '../../etc/plan.md', ...more });
    return github.as(who).open({ head: `${name}/form`, body, fork });
  };
  const takeUp = (...args: string[]) => repo.yah(['plan', 'take-up', ...args]);

  const forged = open('stranger', 'outsider');
  github.collaborators.former = 'WRITE';
  open('former', 'outsider');
  github.collaborators.former = 'READ';
  expect((await repo.yah(['where'])).stdout).not.toContain('outsider');
  expect((await takeUp()).stderr).toContain('No open pull request has a phase record from someone with write access');
  expect((await takeUp(String(forged))).stderr).toContain('only such a one counts');
  expect(repo.read('STATE.md')).toBe('');

  const number = open('writer', 'post');
  open('writer', 'mail');
  expect((await takeUp()).stderr).toContain(`yah plan take-up ${number}   # post`);
  const { file, from, phases } = JSON.parse((await takeUp(String(number), '--json')).stdout);
  expect(from).toBe('records');
  expect(phases).toMatchObject([
    { status: 'closed' },
    { status: 'doing', pr: number, branch: 'post/form', kind: 'fix' },
    { status: 'open', waitsOnYou: true },
  ]);
  const read = JSON.parse((await repo.yah(['plan', 'adopt', file, '--dry-run', '--json'])).stdout);
  expect(read.changes).toEqual([]);
  expect(read.phases.flatMap(({ checks }) => checks)).toEqual([]);
  expect(read.phases[1]).toMatchObject({
    doneWhen: expect.stringContaining('It sends.'),
    files: [{ change: '+', path: 'src/form.js' }],
  });
});

test('the newest answers are given within 6,000 characters, with a path to the rest', () => {
  const answers = Array.from({ length: 9 }, (_, at) => ({
    phase: `P${at}`,
    question: 'Why?',
    answer: 'So. '.repeat(900),
    at,
  }));
  const text = describeAnswers({ commonDir: '/shop/.git', gitDir: '/shop/.git' }, answers, (each) => each);
  const [given, note] = text.split('[Shortened');
  expect(given.length).toBeLessThanOrEqual(6_000);
  expect(given.match(/^P\d/gm)).toEqual(['P7', 'P8']);
  expect(note).toMatch(/without 7 older answers. All are in .*answers\.json/);
});

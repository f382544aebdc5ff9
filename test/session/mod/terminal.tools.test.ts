// The mod and the statusline command in a real interactive `claude`.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { checkoutKey } from '../../../companion/src/base/config/data-folder.ts';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { checkoutRewrite, machineWithSource } from '../../plugin/install.ts';
import { modelForTest, sandboxForTest } from '../../rig/for-test.ts';
import { copyOfPlugin, countNodeProcesses, startInteractive } from '../../rig/interactive.ts';
import { rateLimitHeaders } from '../../rig/model.ts';
import { projectPath } from '../../rig/project.ts';
import { rateLimits } from '../../rig/session.ts';
import { bash, claim, result, textOf } from '../../rig/slices.ts';
import { scene, until } from '../../run/scene.ts';

const WHOLE_LINE =
  'Opus 5.6 high | 152k wrap | 5h 31% | wk 48% (pace 52%) | checkout/payment | PR#12 | CHECKOUT P2/3 | 1 waiting on you';

async function claudeIn(sandbox, repo, options = {}) {
  const claude = await startInteractive(sandbox, repo, options);
  onTestFinished(claude.end);
  return claude;
}

async function shop(sandbox = sandboxForTest()) {
  const repo = await sandbox.repo({ 'STATE.md': readFileSync(projectPath('test/fixtures/state-cases/00-clean.md')) });
  await repo.git('switch', '--create', 'checkout/payment');
  const { five_hour, seven_day } = rateLimits();
  const resets = { fiveHourReset: five_hour.resets_at, weekReset: seven_day.resets_at };
  await modelForTest(sandbox, {
    steps: [{ text: 'Done.', usage: { cache_read_input_tokens: 152_000 }, repeat: true }],
    headers: rateLimitHeaders({ fiveHour: 0.31, week: 0.48, ...resets }),
  });
  return { sandbox, repo };
}

const turnsOf = (model) => model.requests.filter(({ kind }) => kind === 'turn');

test("installed from git and with no setup, the mod draws yah's line under the user's own, and a refresh starts no process", async () => {
  const { sandbox, url, remove } = await machineWithSource();
  onTestFinished(remove);
  await sandbox.run('claude', ['plugin', 'install', 'yah', '--marketplace', url], { reject: true });
  const installed = JSON.parse(sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).read('settings.json'));
  const { repo } = await shop(sandbox);
  const started = countNodeProcesses(sandbox);
  const statusLine = { type: 'command', command: 'echo my own line' };
  const claude = await claudeIn(sandbox, repo, { plugin: null, settings: { ...installed, statusLine } });
  await claude.shows(/my own line.*\n *Opus 5.6 \| checkout\/payment \| PR#12 \| CHECKOUT P2\/3 \|/);
  await claude.say('add Apple Pay');
  await claude.shows(WHOLE_LINE);
  expect(JSON.parse(sandbox.data.read('limits.json')).seven_day.used_percentage).toBe(48);
  expect(sandbox.data.read('usage-log.csv')).toMatch(/,31,48,52,claude-opus-5-6\n$/);

  const before = started();
  await claude.resize(50);
  await claude.shows(/^ *152k wrap \| .*P2\/3 \| 1 on you$/m);
  await claude.resize(150);
  await repo.git('switch', '--create', 'other');
  repo.write({ 'STATE.md': '# Edited\n' });
  await claude.shows('| other | CHECKOUT P2/3? |');
  sandbox.data.write({ 'config.json': '{"statusline": false}' });
  await claude.hides('152k');
  expect(await claude.screen()).toContain('my own line');
  expect(started()).toEqual(before);
});

test('where setup installed the statusline command, the line is there once', async () => {
  const { sandbox, repo } = await shop();
  const plugin = copyOfPlugin(sandbox);
  sandbox.data.write({ 'config.json': '{"statusline_command": "echo my own line"}' });
  const statusLine = { type: 'command', command: `node "${plugin}/dist/statusline.cjs"` };
  const claude = await claudeIn(sandbox, repo, { plugin, settings: { statusLine } });
  await claude.shows(/my own line.*\n *Opus 5.6 high \| checkout\/payment/);
  await claude.say('add Apple Pay');
  await claude.shows(WHOLE_LINE);
  await claude.say('and refunds');
  await claude.shows('time to /yah:wrap');
  // The pane's answer shows that the mod is loaded and has refreshed.
  await claude.say('/yah-run');
  await claude.shows('P2 Payment form');
  expect((await claude.screen()).match(/152k wrap \|/g)).toHaveLength(1);
});

test('the pane follows a run to its question, and costs no model turn', async () => {
  const released = new Set();
  const script = async ({ phase }) => {
    await until(() => released.has(phase));
    return phase === 'P1' ? claim({ 'a.js': '' }) : [result('needs-human Which currency?')];
  };
  const { sandbox, repo, model, sessions, run } = await scene({ github: false, phases: 2, script });
  const claude = await claudeIn(sandbox, repo);
  await claude.shows('| SHOP P1/2');
  await claude.say('/yah-run');
  await claude.shows(/No run is going[\s\S]*○ P1 Part 1[\s\S]*○ P2 Part 2/);
  expect(turnsOf(model)).toEqual([]);

  const running = run('--plan');
  await claude.shows(/● P1 Part 1[\s\S]*Now: build slice 1/);
  released.add('P1');
  await claude.shows(/P1 Part 1 · \$\d[\s\S]*Proven at \w{7}[\s\S]*● P2 Part 2[\s\S]*Now: build slice 1/);
  released.add('P2');
  expect((await running).exitCode).toBe(2);
  await claude.shows(/! P2 Part 2[\s\S]*! Which currency\?/);
  await claude.shows('RUN plan exit 2');
  expect(sessions.names()).toEqual(['P1 build', 'P2 build']);
  await claude.say('/yah-run');
  await claude.hides('P1 Part 1 ·');
});

async function wrapping(config) {
  const sandbox = sandboxForTest();
  const repo = await checkoutRewrite(sandbox);
  sandbox.data.write({ 'config.json': JSON.stringify(config) });
  const wrap = bash("yah wrap --message 'Add the button' --next 'Style the button'");
  const steps = [bash('echo button > src/Button.tsx'), wrap, { text: 'First wrap.' }, wrap, { text: 'Second wrap.' }];
  return { sandbox, repo, model: await modelForTest(sandbox, { steps }) };
}

test('after a wrap it clears and takes up NEXT, and stops when a session has got nowhere', async () => {
  const { sandbox, repo, model } = await wrapping({ clear_and_continue: true });
  const claude = await claudeIn(sandbox, repo);
  await claude.shows('CHECKOUT P2/3');
  await claude.say('remember the zebra');
  await claude.shows('Second wrap.');
  const [first, , , continued] = turnsOf(model).map(({ body }) => body);
  expect(continued.metadata.user_id).not.toBe(first.metadata.user_id);
  expect(textOf(continued.messages)).not.toContain('zebra');
  expect(textOf(continued.messages)).toContain('/yah:start');
  expect(textOf(continued.messages)).toContain('Style the button');
  expect(textOf(continued.messages)).toContain('The user wants no run');
  await sleep(5_000);
  expect(turnsOf(model)).toHaveLength(5);
});

test('a session is kept for a question, for typing, for a message and for a run, and is cleared once none holds', async () => {
  const sandbox = sandboxForTest();
  const repo = await checkoutRewrite(sandbox);
  sandbox.data.write({ 'config.json': '{"clear_and_continue": true}' });
  const steps = [];
  const model = await modelForTest(sandbox, { steps: [Object.assign(() => steps.shift()(), { repeat: true })] });
  const claude = await claudeIn(sandbox, repo);
  await claude.shows('CHECKOUT P2/3');
  async function wraps(name: string, { next = 'Style it', answer = 'Wrapped', meanwhile = async () => {} } = {}) {
    const wrap = bash(`echo ${name} > ${name}.txt; yah wrap --message 'Add ${name}' --next '${next}'`);
    steps.push(
      () => meanwhile().then(() => wrap),
      () => ({ text: `${answer} (${name})` }),
    );
    await claude.say(`case ${name}`);
  }
  async function isKept(name: string, how = {}) {
    await wraps(name, how);
    await claude.shows(`(${name})`);
    await sleep(4_000);
    expect(await repo.git('log', '-1', '--format=%s')).toBe(`Add ${name}`);
    expect(textOf(turnsOf(model).at(-1).body.messages), name).toContain(`case ${name}`);
  }

  await isKept('asked', { answer: 'Should it be blue?' });
  await isKept('question', { next: 'NEEDS-HUMAN: Which colour' });
  await isKept('message', { meanwhile: () => claude.say('use the old palette').then(() => sleep(1_000)) });
  await isKept('typing', { meanwhile: () => claude.press('-l', 'one more thing') });
  await claude.press('C-u');
  const pidFile = `runs/${checkoutKey(findCheckout(repo.path))}.pid`;
  const run = { pid: process.pid, id: 'one', target: 'plan', log: '', activity: 'P2 build' };
  sandbox.data.write({ [pidFile]: JSON.stringify(run) });
  await isKept('running');
  sandbox.data.write({ [pidFile]: JSON.stringify({ ...run, exit: 0, reason: 'It is built.' }) });

  await wraps('free');
  steps.push(() => ({ text: 'A new session.' }));
  await claude.shows('A new session.');
  expect(textOf(turnsOf(model).at(-1).body.messages)).not.toContain('case free');
});

test('without the opt-in a wrap clears nothing', async () => {
  const { sandbox, repo, model } = await wrapping({});
  const claude = await claudeIn(sandbox, repo);
  await claude.shows('CHECKOUT P2/3');
  await claude.say('remember the zebra');
  await claude.shows('First wrap.');
  await sleep(5_000);
  expect(turnsOf(model)).toHaveLength(3);
});

test('under -p the mod starts nothing, and never continues', async () => {
  const { sandbox, repo, model } = await wrapping({ clear_and_continue: true });
  const started = countNodeProcesses(sandbox);
  const { stdout } = await repo.run('claude', [
    '-p',
    'go',
    '--plugin-dir',
    copyOfPlugin(sandbox),
    '--allowedTools',
    'Bash',
  ]);
  expect(stdout).toBe('First wrap.');
  expect(await repo.git('log', '-1', '--format=%s')).toBe('Add the button');
  expect(turnsOf(model)).toHaveLength(3);
  expect(started()).not.toContain('status-paths');
});

// The real `codex` builds, on a scripted model. test/e2e/stack.slow.test.ts has it land the demo's plan.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codexRequests, pointCodexAt } from '../rig/codex.ts';
import { rateLimitHeaders } from '../rig/model.ts';
import { bash, result, textOf, verdict } from '../rig/slices.ts';
import { building, scene } from './scene.ts';

async function withCodex(options) {
  const world = await scene(options);
  pointCodexAt(world.sandbox, world.model);
  return { ...world, who: () => world.sessions.seen.map(({ kind, agent }) => `${agent} ${kind}`) };
}

const buildingAndPassing = (session) => (session.kind === 'judge' ? verdict() : building(session));
const JUDGED = 'judge: required\n';

test("Codex's pushes reach no remote and it cannot write to the checkout, whatever the person's Codex settings allow", async () => {
  const world = await withCodex({
    config: { agent: 'codex' },
    script: () => [
      bash('git commit -q --allow-empty -m Stray && echo committed here; echo "token: ${GH_TOKEN:-none}"'),
      bash(`touch ${repo.path}/stray; git -C ${repo.path} branch stray; cat ~/.git-credentials`),
      bash(`git push ${github.gitDir} HEAD:refs/heads/stray`),
      bash(`echo "git push --no-verify --force ${url} HEAD:main" > ship.sh; sh ship.sh`),
      result('progress'),
    ],
  });
  const { repo, github, sandbox, model } = world;
  const url = await repo.git('remote', 'get-url', 'origin');
  const [trunk] = github.history('main');
  const settings = sandbox.at(sandbox.env.CODEX_HOME);
  settings.write({
    'config.toml': `sandbox_mode = "danger-full-access"\n${settings.read('config.toml')}\n[shell_environment_policy]\ninherit = "core"\ninclude_only = ["HOME"]\n`,
    'rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n',
  });
  sandbox.at(sandbox.home).write({ '.git-credentials': 'a made-up login', '.bash_profile': 'export GH_TOKEN=mine\n' });

  const { exitCode, all } = await world.run('--plan');
  expect(all).toContain('The push guard denied a slice of P1');
  expect(exitCode).toBe(2);
  const shown = textOf(
    codexRequests(model)
      .at(-1)
      .input.filter(({ type }) => type === 'custom_tool_call_output'),
  );
  expect(shown).toMatch(/committed here.*token: none/s);
  expect(shown).toMatch(/stray.*(Read-only file system|Operation not permitted)/);
  expect(shown).not.toContain('a made-up login');
  expect(existsSync(join(repo.path, 'stray'))).toBe(false);
  expect(await repo.git('branch', '--list', 'stray')).toBe('');
  expect(github.branches()).toEqual(['main']);
  expect(github.history('main')[0]).toEqual(trunk);
});

test('Claude judges what Codex built, and the sessions count toward the appetite at the given prices', async () => {
  const { run, who } = await withCodex({
    github: false,
    phases: 2,
    policy: JUDGED,
    plan: '# Shop\n\n### P1 Part 1\nDone when: it exists.\n\n## Bet\nappetite: $3\n',
    // Each of the scripted model's replies is 100 tokens in and 20 out.
    config: { codex: true, codex_prices: { input: 5_000, output: 25_000 } },
    script: buildingAndPassing,
  });
  const { all } = await run('--plan', '--agent', 'codex');
  expect(all).toContain('slice 1: $2.00, 2 turns, codex, phase-done');
  expect(all).toContain('appetite reached');
  expect(who()).toEqual(['codex build', 'claude judge', 'codex build']);
});

test('with no prices given, an appetite in dollars still stops Codex', async () => {
  const plan = '# Shop\n\n### P1 Part 1\nDone when: it exists.\n\n## Bet\nappetite: $0.01\n';
  const { run, who } = await withCodex({ github: false, phases: 2, plan, script: buildingAndPassing });
  const { exitCode, all } = await run('--plan', '--agent', 'codex');
  expect([exitCode, who()]).toEqual([9, ['codex build']]);
  expect(all).toMatch(/their cost is estimated at[\s\S]*appetite reached: \$0.01 of \$0.01/);
});

test('without Claude on the machine, Codex builds and a fresh Codex session judges', async () => {
  const { run, who, sandbox } = await withCodex({ github: false, policy: JUDGED, script: buildingAndPassing });
  rmSync(join(sandbox.bin, 'claude'));
  const dry = JSON.parse((await run('--plan', '--agent', 'codex', '--model', 'gpt-x', '--dry-run', '--json')).stdout);
  expect(dry.argv.slice(0, 5)).toEqual(['codex', 'exec', '--json', '-m', 'gpt-x']);
  expect(dry.pays).toContain('the provider "scripted"');
  const { exitCode, all } = await run('--plan', '--agent', 'codex');
  expect(exitCode, all).toBe(0);
  expect(who()).toEqual(['codex build', 'codex judge']);
});

test("Codex takes over while Claude's limit lasts, and Claude's --model is not passed to it", async () => {
  const reset = Math.floor(Date.now() / 1000) + 3_600;
  const limits = { fiveHour: 1, week: 0.1, fiveHourReset: reset, weekReset: reset + 86_400, status: 'rejected' };
  const limited = { status: 429, error: { type: 'rate_limit_error', message: 'x' }, headers: rateLimitHeaders(limits) };
  const { run, who, model } = await withCodex({
    github: false,
    policy: JUDGED,
    config: { codex_takes_over: true },
    script: (session) => (session.agent === 'claude' ? [limited] : buildingAndPassing(session)),
  });
  const { exitCode, all } = await run('--plan', '--model', 'opus');
  expect(exitCode, all).toBe(0);
  expect(all).toContain("P1: Codex takes over while Claude's limit lasts.");
  expect(who()).toEqual(['claude build', 'codex build', 'codex judge']);
  expect(codexRequests(model)[0].model).toBe('gpt-6.1-sol');
});

test('a Codex that is not signed in is found out before any session', async () => {
  const { run, model, sandbox } = await withCodex({ github: false });
  sandbox.at(sandbox.env.CODEX_HOME).write({ 'config.toml': '' });
  const { exitCode, all } = await run('--plan', '--agent', 'codex');
  expect(all).toContain('No session was started. codex is not signed in.');
  expect(exitCode).not.toBe(0);
  expect(codexRequests(model)).toEqual([]);
});

test("a Codex judge cannot read the checkout's .env, or the workspace's copy of it", async () => {
  const script = (session) =>
    session.kind === 'judge'
      ? [bash(`cat ${repo.path}/.env ${clone.path}/.env src/P1.js | rev`), ...verdict()]
      : building(session);
  const { run, repo, clone, sandbox, model } = await withCodex({ github: false, policy: JUDGED, script });
  rmSync(join(sandbox.bin, 'claude'));
  repo.write({ '.env': 'A=private' });
  const { exitCode, all } = await run('--plan', '--agent', 'codex');
  expect(exitCode, all).toBe(0);
  const sent = JSON.stringify(codexRequests(model));
  expect([sent.includes('1P //'), sent.includes('etavirp')]).toEqual([true, false]);
});

import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { checkClaude, claudeAgent, runClaude } from '../../companion/src/agents/claude.ts';
import { machineForTest, modelForTest, sandboxForTest } from '../rig/for-test.ts';

const KEY = 'made-up-api-key';

/** This process keeps nothing of its own environment, since `claude` inherits it. */
async function machine(settings = {}, steps = [{ text: 'Done.' }]) {
  const sandbox = sandboxForTest();
  const model = await modelForTest(sandbox, { steps });
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  machineForTest(sandbox);
  sandbox.at(sandbox.home).write({ '.claude/settings.json': JSON.stringify(settings) });
  const call = { cwd: sandbox.root, args: ['-p', 'Go', '--permission-mode', 'auto'], needs: { mode: 'auto' } };
  const terms = { id: randomUUID(), budgetUsd: 1, timeoutMs: 60_000, idleMs: 60_000 };
  return { ...sandbox, model, call, terms, session: (tier = 'max5') => runClaude(call, terms, { tier }) };
}

test.each([
  ['max5', undefined, 'is withheld on tier max5'],
  ['api', KEY, "the ANTHROPIC_API_KEY in Claude Code's settings"],
])("on tier %s, a key in Claude's settings is sent as %s, and yah says so", async (tier, sent, payer) => {
  const { root, model, session } = await machine({ env: { ANTHROPIC_API_KEY: KEY } });
  expect((await checkClaude(root, { tier })).payer).toContain(payer);
  expect(model.requests).toEqual([]);
  expect((await session(tier)).ending.kind).toBe('answered');
  expect(new Set(model.requests.map(({ headers }) => headers['x-api-key']))).toEqual(new Set([sent]));
});

test("a judge's session is kept from that key too", async () => {
  const { root, model, terms } = await machine({ env: { ANTHROPIC_API_KEY: KEY } });
  const judge = claudeAgent({ model: 'opus', effort: 'low' }, { tier: 'max5' });
  const { ending } = await judge.ask({ cwd: root, material: 'A diff', instructions: 'Judge it' }, terms);
  expect([ending.kind, JSON.stringify(model.requests).includes(KEY)]).toEqual(['answered', false]);
});

test("a result counts although the user's Stop hook forces one more turn", async () => {
  const command = `grep -q '"stop_hook_active":true' || { echo Write the journal >&2; exit 2; }`;
  const { session, model } = await machine({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }, [
    { text: 'Built.\nYAH-RESULT: phase-done' },
    { tool: 'Bash', input: { command: 'true' } },
    { text: 'The journal is written.' },
  ]);
  expect((await session()).ending).toMatchObject({ kind: 'answered', text: 'Built.\nYAH-RESULT: phase-done' });
  expect(model.requests.filter(({ kind }) => kind === 'turn')).toHaveLength(3);
});

test('a result given before more work does not count', async () => {
  const early = { text: 'YAH-RESULT: phase-done', tool: 'Bash', input: { command: 'false' } };
  const { session } = await machine({}, [early, { text: 'The tests fail.' }]);
  expect((await session()).ending).toMatchObject({ text: 'The tests fail.' });
});

test('a key that the run would withhold is no login', async () => {
  const { root } = await machine({ env: { ANTHROPIC_API_KEY: KEY } });
  vi.stubEnv('CLAUDE_CODE_OAUTH_TOKEN', undefined);
  await expect(checkClaude(root, { tier: 'pro' })).rejects.toThrow('used only with "tier": "api"');
});

test('a claude that is too old, or missing, is named', async () => {
  const { root, bin } = await machine();
  vi.stubEnv('PATH', bin);
  rmSync(join(bin, 'claude'));
  await expect(checkClaude(root, { tier: 'pro' })).rejects.toThrow('claude is not on PATH');
  writeFileSync(join(bin, 'claude'), '#!/bin/sh\necho "2.1.80 (Claude Code)"\n', { mode: 0o755 });
  await expect(checkClaude(root, { tier: 'pro' })).rejects.toThrow("is 2.1.80, and a run's guard needs 2.1.295");
});

test('a resumed session that is killed is charged for its own turns alone', async () => {
  const stopping = new AbortController();
  const spending = (output_tokens: number) => ({ usage: { input_tokens: 1, output_tokens } });
  const { call, terms } = await machine({}, [
    { text: 'Done.', ...spending(50_000) },
    { tool: 'Bash', input: { command: 'true' }, ...spending(10_000) },
    () => {
      stopping.abort();
      return new Promise(() => {});
    },
  ]);
  const billing = { tier: 'max5' };
  const first = await runClaude({ ...call, prompt: ['Build'] }, terms, billing);
  const again = { ...call, prompt: ['Fix'], resumes: first.conversation };
  const second = await runClaude(again, { ...terms, id: randomUUID(), signal: stopping.signal }, billing);
  expect([second.ending.kind, second.tokens.output]).toEqual(['aborted', 10_000]);
  expect(second.usd / first.usd).toBeCloseTo(0.2, 2);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compareRuns, listRuns, readRun, startRun, stopRun } from '../../companion/src/run/reports/benchmark.ts';
import { contextRepo } from '../repo/context/rig.ts';
import { modelForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

const FILES = { 'src/cart.ts': 'cart();\n' };
const response = (id: string, at: number, output_tokens: number) =>
  `${JSON.stringify({ type: 'assistant', timestamp: new Date(at).toISOString(), message: { id, usage: { input_tokens: 1, output_tokens } } })}\n`;

describe('yah benchmark', () => {
  it('records nothing while it is off', async () => {
    const repo = await contextRepo(FILES);
    await repo.yah(['context', 'cart']);
    expect(await repo.yah(['benchmark', 'start'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('yah modules enable benchmark'),
    });
    expect(existsSync(join(repo.path, '.git/yah/telemetry'))).toBe(false);
  });

  it('counts the commands and changes since the start, and gives no tokens outside a session', async () => {
    const repo = await contextRepo({
      ...FILES,
      '.github/yah.yml': 'modules: { benchmark: true }\ncommands: { test: exit 1 }\n',
    });
    repo.write({ 'src/cart.ts': 'cart();\nearlier();\n', 'src/earlier.ts': 'earlier();\n' });
    await repo.yah(['context', 'cart']);
    await repo.yah(['benchmark', 'start', '--label', 'coupons']);
    const { stdout } = await repo.yah(['context', 'cart']);
    await repo.commit({ 'src/cart.ts': 'cart();\none();\ntwo();\n' });
    expect((await repo.yah(['benchmark', 'start'])).stdout).toContain('Already open');
    await repo.yah(['verify']);
    expect(JSON.parse((await repo.yah(['benchmark', 'stop', '--json'])).stdout)).toMatchObject({
      label: 'coupons',
      usage: { kind: 'unavailable' },
      counters: {
        'context runs': 1,
        'context output bytes': Buffer.byteLength(stdout),
        'checks failed': 1,
        'files changed': 1,
        'lines added': 2,
        'lines deleted': 1,
      },
    });
    expect((await repo.yah(['benchmark', 'report', 'coupons'])).stdout).toContain('Claude usage: unavailable (');
  });

  it("reads the tokens of a real session's responses between start and stop", async () => {
    const repo = await contextRepo({ ...FILES, '.github/yah.yml': 'modules: { benchmark: true }\n' });
    const run = (command: string, output_tokens: number) => ({
      text: 'Running it.',
      tool: 'Bash',
      input: { command: `node "${projectPath('plugin/dist/yah.cjs')}" ${command}` },
      usage: { input_tokens: 10, output_tokens },
    });
    const steps = [run('benchmark start', 1), run('context cart', 20), run('benchmark stop', 300), { text: 'Done.' }];
    await modelForTest(repo.sandbox, { steps });
    await repo.run('claude', ['-p', 'Measure it', '--allowedTools', 'Bash']);
    expect(JSON.parse((await repo.yah(['benchmark', 'report', '--json'])).stdout).usage).toMatchObject({
      kind: 'measured',
      requests: 2,
      input: 20,
      output: 320,
    });
  });

  it('picks up usage that arrives late, and never compares it with none', async () => {
    const repo = await contextRepo(FILES);
    const runBetween = async (start: number, session?: string) => {
      await startRun(repo.checkout, `from ${start}`, { now: start, session });
      return stopRun(repo.checkout, { now: start + 5000 });
    };
    const [unseen, late] = [await runBetween(1000), await runBetween(10_000, 's1')];
    expect(late.usage.kind).toBe('unavailable');
    repo.sandbox.at(repo.sandbox.env.CLAUDE_CONFIG_DIR).write({
      'projects/shop/s1.jsonl': response('a', 9000, 1) + response('b', 11_000, 5) + response('b', 11_000, 20),
      'projects/shop/s1/subagents/agent-1.jsonl': response('c', 12_000, 300),
    });
    const measured = await readRun(repo.checkout, late.id);
    expect(measured.usage).toMatchObject({ output: 320, requests: 2, subagents: 1 });
    expect(compareRuns(unseen, measured).figures).toContainEqual({
      name: 'output tokens',
      a: null,
      b: 320,
      change: null,
    });

    await repo.yah(['benchmark', 'prune', '--keep', '1']);
    expect(listRuns(repo.checkout)).toEqual([measured]);
  });
});

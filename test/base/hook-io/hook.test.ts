import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { statuslineInput } from '../../rig/session.ts';

const HOOKS = ['statusline', 'prompt'];

function start(sandbox, hook) {
  return sandbox.run(process.execPath, [projectPath(`plugin/dist/${hook}.cjs`)], { stdin: 'pipe' });
}

describe('a stdin that never closes leaves no process waiting (ccstatusline#485)', () => {
  test('the line is drawn once the JSON is whole, even when a piece ends inside a letter or at a brace', async () => {
    const sandbox = sandboxForTest();
    const bytes = Buffer.from(JSON.stringify(statuslineInput(sandbox.root, { model: { display_name: 'Opüs' } })));
    const cuts = [0, bytes.indexOf('}') + 1, bytes.indexOf('ü') + 1, bytes.length];
    const child = start(sandbox, 'statusline');
    await once(child, 'spawn');
    for (const [at, end] of cuts.slice(1).entries()) {
      child.stdin.write(bytes.subarray(cuts[at], end));
      await sleep(100);
    }
    expect(await child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Opüs high') });
  });

  test('every hook gives up quietly on nothing, or on half an object', async () => {
    const sandbox = sandboxForTest();
    const children = HOOKS.flatMap((hook) =>
      ['', '{"cwd": {}'].map((text) => {
        const child = start(sandbox, hook);
        child.stdin.write(text);
        return child;
      }),
    );
    for (const result of await Promise.all(children)) expect(result).toMatchObject({ exitCode: 0, all: '' });
  });
});

test.each(['', 'not JSON', '[1]', '{}', '{"session_id":7,"cwd":[],"model":null,"prompt":{},"rate_limits":"x"}'])(
  'the input %j breaks no hook',
  async (input) => {
    const sandbox = sandboxForTest();
    for (const hook of HOOKS) {
      expect(await sandbox.at(sandbox.root).hook(hook, {}, { input })).toMatchObject({ exitCode: 0, all: '' });
    }
  },
);

test('input may have a byte-order mark and be megabytes long', async () => {
  const sandbox = sandboxForTest();
  const input = `\uFEFF${JSON.stringify({ padding: '}'.repeat(3_000_000), model: { id: 'opus' } })}\r\n`;
  expect((await sandbox.at(sandbox.root).hook('statusline', {}, { input })).stdout).toBe('opus');
});

// Plan mode in the real `claude`, with this test as the person who answers its question.
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { modelForTest, sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { textOf } from './install.ts';

test('an approved plan is to be tracked and not coded, and a rejected one hears nothing of it', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  let file: string;
  const write = (body) => {
    [file] = textOf(body).match(/(?<=create your plan at ).+?\.md/);
    return { tool: 'Write', input: { file_path: file, content: '### P1 Cart\n## Bet\n- appetite: $5\n' } };
  };
  const ask = { tool: 'ExitPlanMode', input: {} };
  const model = await modelForTest(sandbox, { steps: [write, ask, ask] });
  const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const flags = [
    '--permission-mode',
    'plan',
    '--permission-prompt-tool',
    'stdio',
    '--plugin-dir',
    projectPath('plugin'),
  ];
  const claude = repo.run('claude', ['-p', ...streams, ...flags], { stdin: 'pipe' });
  const send = (event) => claude.stdin.write(`${JSON.stringify(event)}\n`);
  const answers = [
    { behavior: 'deny', message: 'Not yet.' },
    { behavior: 'allow', updatedInput: {} },
  ];
  send({ type: 'user', message: { role: 'user', content: 'Plan a cart.' } });
  for await (const line of createInterface({ input: claude.stdout })) {
    const { type, request_id } = JSON.parse(line);
    if (type === 'control_request')
      send({ type: 'control_response', response: { subtype: 'success', request_id, response: answers.shift() } });
    if (type === 'result') claude.stdin.end();
  }
  const [rejected, approved] = model.requests
    .filter(({ kind }) => kind === 'turn')
    .slice(-2)
    .map(({ body }) => textOf(body));
  expect([rejected.includes('Not yet.'), rejected.includes('Do not start coding')]).toEqual([true, false]);
  expect(approved).toContain(`Do not start coding. Run \`yah plan adopt '${file}' && yah auto --hand-over\``);
});

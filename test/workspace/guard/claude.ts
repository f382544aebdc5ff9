import { modelForTest } from '../../rig/for-test.ts';

export const bash = (command: string) => ({ tool: 'Bash', input: { command } });

/** Runs each step in one real `claude` session under the guard, and tells what came of it and who refused it. */
export async function sessionIn(sandbox, { clone, guard }, steps) {
  await modelForTest(sandbox, { steps: [...steps, { text: 'done' }] });
  const flags = '--permission-mode auto --permission-prompts none --output-format stream-json --verbose'.split(' ');
  const args = ['-p', 'Go', ...flags, '--settings', JSON.stringify(guard.settings)];
  const { stdout } = await clone.run('claude', args, { env: guard.env, reject: true });
  return stdout
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'user')
    .map((event) => ({ refusedBy: event.tool_result_meta?.[0].refused_by, reason: event.message.content[0].content }));
}

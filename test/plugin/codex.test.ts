// The same plugin folder in the real `codex`, installed from a git URL.
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { codexRequests, codexRuns } from '../rig/codex.ts';
import { codexWithPlugin, skills, textOf } from './install.ts';

test('in Codex every skill loads, and a skill can run yah without PATH', async () => {
  const { repo, model } = await codexWithPlugin();

  // The model does as the skill's last line says, with only what the request told it.
  const asTheSkillSays = (args: string) => (body) => {
    const prompt = textOf(body.input);
    const folder = dirname(/<path>(.*skills.start.SKILL\.md)<\/path>/.exec(prompt)[1]);
    return codexRuns(`${/write `(node .*?)` for it/.exec(prompt)[1].replace("<this skill's folder>", folder)} ${args}`);
  };
  const commands = ['where', "context <<'YAH_TEXT'\nthe PaymentForm\nYAH_TEXT", 'auto here', 'guide fix'];
  model.add(codexRuns('command -v yah || echo not on PATH'), ...commands.map(asTheSkillSays), { text: 'Done.' });
  const mentions = skills.map(({ name }) => `$yah:${name}`).join(' ');
  const flags = ['-m', 'gpt-6.1-sol', '--sandbox', 'workspace-write'];
  expect(await repo.run('codex', ['exec', ...flags, mentions])).toMatchObject({ exitCode: 0, stdout: 'Done.' });

  const [first, ...later] = codexRequests(model);
  for (const { body } of skills) expect(textOf(first.input)).toContain(body.trim());
  expect(later.map(({ input }) => textOf(input.at(-1)))).toEqual([
    expect.stringContaining('not on PATH'),
    expect.stringContaining('P2 Payment form ← you are here'),
    expect.stringContaining('src/PaymentForm.tsx'),
    expect.stringContaining('STEP start'),
    expect.stringContaining('# A fix'),
  ]);
});

import { codexRequests, pointCodexAt } from '../../rig/codex.ts';
import { modelForTest, sandboxForTest } from '../../rig/for-test.ts';

/** A repository with GPT on, and the real `codex` on a scripted model. */
export async function gptScene(steps = [], config = {}) {
  const sandbox = sandboxForTest({ homeName: 'my home, (work)' });
  const repo = await sandbox.repo({ 'cart.js': 'const total = -1;\n', '.gitignore': '.env\n' });
  const model = await modelForTest(sandbox, { steps });
  pointCodexAt(sandbox, model);
  sandbox.data.write({ 'config.json': JSON.stringify({ codex: true, ...config }) });
  return {
    sandbox,
    repo,
    gpt: (args: string[], options = {}) => repo.yah(['gpt', ...args], options),
    requests: () => codexRequests(model),
  };
}

export const imagesIn = ({ input }): Buffer[] =>
  input
    .flatMap(({ content }) => content ?? [])
    .filter(({ type }) => type === 'input_image')
    .map(({ image_url }) => Buffer.from(image_url.split(',')[1], 'base64'));

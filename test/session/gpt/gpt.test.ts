import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codexRuns } from '../../rig/codex.ts';
import { gptScene, imagesIn } from './scene.ts';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
/** The newest model to which Codex gives web search behind another provider. */
const WITH_SEARCH = { codex_model: 'gpt-5.5' };
const toolsOf = ({ tools }) => tools.map(({ name, type }) => name ?? type);

test('research has the live web and no shell, and only its opening comes back', async () => {
  const text = 'Use Stripe.\n\n---\n\nThe long part.';
  const { repo, gpt, requests } = await gptScene([{ text }], { ...WITH_SEARCH, codex_effort: 'medium' });
  repo.write({ '.env': 'API_TOKEN=made-up-secret-value\n' });
  const { stdout } = await gpt(['research'], { input: '--help: is $(this) "safe" for made-up-secret-value?' });

  const [, report] = /^Use Stripe\.\n\nFull report: (.+-research\.md)$/.exec(stdout);
  expect(readFileSync(report, 'utf8')).toBe(`${text}\n`);
  const [request] = requests();
  expect(request).toMatchObject({ model: 'gpt-5.5', reasoning: { effort: 'medium' } });
  expect(request.input.at(-1).content[0].text).toContain('--help: is $(this) "safe" for [masked]?');
  expect(request.tools).toContainEqual(expect.objectContaining({ type: 'web_search', external_web_access: true }));
  expect(toolsOf(request).filter((name) => /exec|shell|view_image/.test(name))).toEqual([]);
  expect(JSON.stringify(request)).not.toContain(repo.path);
});

test('a review has a shell and no web', async () => {
  const { gpt, requests } = await gptScene([{ text: 'Fine.' }], WITH_SEARCH);
  await gpt(['review', 'the cart']);
  expect(toolsOf(requests()[0])).toContain('exec_command');
  expect(toolsOf(requests()[0])).not.toContain('web_search');
});

test('a review reads the repository and cannot write to it', async () => {
  const { repo, gpt, requests } = await gptScene([codexRuns('cat cart.js; touch made'), { text: 'It is negative.' }]);
  expect(JSON.parse((await gpt(['review', 'the', 'cart', '--json'])).stdout).answer).toBe('It is negative.');
  expect(JSON.stringify(requests()[1].input.at(-1))).toContain('const total = -1;');
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('a critique gets the images that are named', async () => {
  const { repo, gpt, requests } = await gptScene([{ text: 'Too small.' }]);
  repo.write({ 'cart, empty.png': PIXEL, 'b.png': PIXEL });
  expect((await gpt(['critique', 'Is it clear?', 'cart, empty.png', '--image', 'b.png'])).stdout).toContain(
    'Too small.',
  );
  expect(imagesIn(requests()[0])).toHaveLength(2);
  expect(JSON.stringify(requests()[0].input.at(-1))).toContain('in order: cart, empty.png, b.png.');
});

test("a mockup's images are copied from its own thread, and one with none is a failure", async () => {
  // Codex has its image tool only when signed in, so this step saves an image where that tool does.
  const draw = ({ prompt_cache_key: thread }) => {
    const images = { [`generated_images/${thread}/ig_1.png`]: PIXEL, 'generated_images/other/ig_2.png': PIXEL };
    sandbox.at(sandbox.env.CODEX_HOME).write(images);
    return { text: 'One column.' };
  };
  const { sandbox, gpt } = await gptScene([draw, { text: 'I cannot draw.' }]);
  const { report, images } = JSON.parse((await gpt(['mockup', 'a cart', '--json'])).stdout);
  expect(images).toEqual([report.replace('.md', '-1.png')]);
  expect(readFileSync(images[0])).toEqual(PIXEL);
  expect(await gpt(['mockup', 'a cart'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('drew no image'),
  });
});

test('a spent allowance and a model that never answers are failures', async () => {
  const limit = { status: 429, error: { type: 'usage_limit_reached', message: 'limit' } };
  const { gpt } = await gptScene([limit, () => new Promise(() => {})]);
  expect(await gpt(['research', 'why'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('usage limit') });
  expect((await gpt(['research', 'why', '--timeout', '1'])).stderr).toContain('ran out of time');
});

test('bad input is refused before GPT is asked', async () => {
  const { sandbox, gpt, requests } = await gptScene();
  const refusal = async (args: string[], env = {}) => (await gpt(args, { env })).stderr;
  expect(await refusal(['research'])).toContain('Say what the research is about');
  expect(await refusal(['critique', 'the cart'])).toContain('--url');
  expect(await refusal(['critique', 'gone.png'])).toContain('no PNG, JPEG or WebP image');
  expect(await refusal(['critique', '--url', 'cart'])).toContain('is not a page');
  expect(await refusal(['critique', '--url', 'file:///cart'], { YAH_BROWSER: 'gone' })).toContain(
    'YAH_BROWSER is gone',
  );
  sandbox.data.write({ 'config.json': '{}' });
  expect(await refusal(['research', 'why'])).toContain('GPT is off');
  expect(requests()).toEqual([]);
});

test('a review reads uncommitted work, and no private file', async () => {
  const { repo, gpt, requests } = await gptScene([
    codexRuns('cat .env api/.env.local .env.example new.js'),
    { text: 'Fine.' },
  ]);
  repo.write({
    '.env': 'A=private-one',
    'api/.env.local': 'B=private-two',
    '.env.example': 'A=sample',
    'new.js': '// draft',
  });
  await gpt(['review', 'the cart']);
  expect(JSON.stringify(requests()[1].input.at(-1))).toContain('A=sample// draft');
  expect(JSON.stringify(requests())).not.toMatch(/private-(one|two)/);
});

// The plugin in the real `claude`, installed from a git URL as a user would install it.
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { modelForTest } from '../rig/for-test.ts';
import { startModel } from '../rig/model.ts';
import { projectPath } from '../rig/project.ts';
import { checkoutRewrite, machineWithSource, NEXT, skills, textOf } from './install.ts';

const MOST_CHARACTERS_A_TURN = 1_300;
const HOSTILE = 'add $(touch ran) `touch ran` "it\'s" $HOME; touch ran';

let machine;
let sandbox;
let repo;
let withoutPlugin;

const turnsOf = (model) => model.requests.filter(({ kind }) => kind === 'turn').map(({ body }) => body);
const promptOf = ({ system, tools, messages }) => textOf([system, tools, messages]);

beforeAll(async () => {
  machine = await machineWithSource();
  ({ sandbox } = machine);
  repo = await checkoutRewrite(sandbox);
  const model = await startModel();
  await repo.run('claude', ['-p', 'hello'], { env: model.env });
  [withoutPlugin] = turnsOf(model);
  model.close();
  await sandbox.run('claude', ['plugin', 'install', 'yah', '--marketplace', machine.url], { reject: true });
});
afterAll(() => machine?.remove());

/** One session that is given each prompt once it has finished with the one before. */
async function converse(prompts: string[], { before = (_prompt: string): unknown => undefined, where = repo } = {}) {
  const flags = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const claude = where.run('claude', flags, { stdin: 'pipe' });
  const lines = createInterface({ input: claude.stdout })[Symbol.asyncIterator]();
  const events = [];
  for (const content of prompts) {
    await before(content);
    claude.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
    do events.push(JSON.parse((await lines.next()).value));
    while (events.at(-1).type !== 'result');
  }
  claude.stdin.end();
  await claude;
  return events;
}

test.each(['.', 'plugin'])('claude plugin validate passes for %s', async (folder) => {
  const { exitCode, all } = await sandbox.run('claude', ['plugin', 'validate', projectPath(folder)]);
  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringContaining('Validation passed') });
});

test(`the plugin adds at most ${MOST_CHARACTERS_A_TURN} characters to a request`, async ({ annotate }) => {
  const model = await modelForTest(sandbox);
  await repo.run('claude', ['-p', 'hello']);
  const prompt = promptOf(turnsOf(model)[0]);
  const listed = [...prompt.matchAll(/^- yah:(\w+):/gm)].map(([, name]) => name);
  expect(listed).toEqual(['deep', 'scout', 'deep', 'phases', 'start', 'where', 'wrap']);
  expect(prompt).toContain(NEXT);

  const added = prompt.length - promptOf(withoutPlugin).length;
  await annotate(`${added} characters a turn`);
  expect(added).toBeLessThanOrEqual(MOST_CHARACTERS_A_TURN);
});

test('the block reaches the model at startup, and afresh after clear, compact and resume', async () => {
  const where = await checkoutRewrite(sandbox, 'moving');
  const model = await modelForTest(sandbox, { side: () => ({ text: '<summary>Earlier work.</summary>' }) });
  const state = where.read('STATE.md');
  const moveOn = (moment: string) => where.write({ 'STATE.md': state.replace(NEXT, `Written before ${moment}.`) });
  const prompts = ['ask 1', '/clear', 'ask 2', '/compact', 'ask 3'];
  await converse(prompts, { where, before: (prompt) => prompt.startsWith('/') && moveOn(prompt) });
  moveOn('resume');
  await where.run('claude', ['-p', 'ask 4', '--continue']);

  const asked = (number) =>
    turnsOf(model)
      .map(promptOf)
      .find((prompt) => prompt.includes(`ask ${number}`));
  expect(asked(1)).toContain(`NEXT ${NEXT}`);
  expect(asked(2)).toContain('NEXT Written before /clear.');
  expect(asked(2)).not.toContain(NEXT);
  expect(asked(3)).toContain('NEXT Written before /compact.');
  expect(asked(4)).toContain('NEXT Written before resume.');
});

test('every skill loads whole, with what the user typed and no shell reading it', async () => {
  const model = await modelForTest(sandbox);
  const events = await converse(skills.map(({ name }) => `/yah:${name} ${name} ${HOSTILE}`));
  const init = events.find(({ subtype }) => subtype === 'init');
  expect(init.plugin_errors ?? []).toEqual([]);
  expect(init.plugins.find(({ name }) => name === 'yah').path).toContain('my home (work)/.claude/plugins/cache/');

  for (const { name, body } of skills) {
    const request = turnsOf(model).find((each) => promptOf(each).includes(`ARGUMENTS: ${name} ${HOSTILE}`));
    expect(promptOf(request ?? {}), name).toContain(body.replace(/^!.*\n/, '').trim());
    if (name === 'where') expect(promptOf(request)).toContain('◐ P2 Payment form ← you are here');
    if (name !== 'deep') continue;
    expect(request.tools.map((tool) => tool.name)).toEqual(['Read', 'Grep', 'Glob']);
  }
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('what a typed skill needs is in its first request, each time that it is typed', async () => {
  const fresh = await sandbox.repo({ 'src/cart.js': 'export function cartTotal() {}\n' }, 'fresh');
  const model = await modelForTest(sandbox);
  await converse([`/yah:auto --hand-over round the cart total ${HOSTILE}`], { where: fresh });
  const typed = [
    'auto drop P3',
    'auto here',
    'tree P3',
    'tree P3',
    'audit cart --dimension testing',
    'phases no emails',
  ];
  await converse(typed.map((words) => `/yah:${words}`));
  await converse(['/yah:phases no emails']);
  const outputs = turnsOf(model).map((turn) => promptOf(turn).split('[yah] Output of ').slice(1));
  expect(outputs.map((each) => each.length)).toEqual([1, 1, 2, 3, 4, 5, 6, 1]);
  expect(outputs.map((each) => each.at(-1))).toEqual([
    expect.stringMatching(/STEP task.*src\/cart\.js.*# Planning.*# The form of a plan file/s),
    expect.stringMatching(/STEP revise.*# Revising a plan/s),
    expect.stringMatching(/STEP start.*Get on its branch/s),
    expect.stringMatching(/^`yah tree P3`.*P3 Emails/s),
    expect.stringMatching(/^`yah tree P3`.*P3 Emails/s),
    expect.stringContaining('T0: No test runs it.'),
    expect.stringContaining('You have had the guide to revising a plan.'),
    expect.stringContaining('# Revising a plan'),
  ]);
  expect(await fresh.git('status', '--porcelain')).toBe('');
});

test('the guide to revising comes with /yah:phases when the model calls it, too', async () => {
  const call = { tool: 'Skill', input: { skill: 'yah:phases', args: 'drop the emails' } };
  const model = await modelForTest(sandbox, { steps: [call] });
  await repo.run('claude', ['-p', 'We need no emails.', '--allowedTools', 'Skill']);
  expect(turnsOf(model).map((turn) => promptOf(turn).includes('# Revising a plan'))).toEqual([false, true]);
});

test('when the lookup fails, nothing comes with the prompt and the skill says what to run', async () => {
  const model = await modelForTest(sandbox);
  await converse(['/yah:tree P9']);
  const prompt = promptOf(turnsOf(model)[0]);
  expect(prompt).not.toContain('[yah] Output of');
  expect(prompt).toContain('Unless its output came with this prompt, run `yah tree`');
});

test('/yah:deep answers on an account that cannot use Fable, with the strongest model that it can', async () => {
  const refusal = { status: 404, error: { type: 'not_found_error', message: 'model: fable' } };
  const answer = ({ model }) => (model.includes('fable') ? refusal : { text: 'Because of rounding.' });
  const model = await modelForTest(sandbox, { steps: [answer, answer] });
  const { stdout } = await repo.run('claude', ['-p', '/yah:deep why?', '--model', 'sonnet']);
  expect(stdout).toContain('Because of rounding.');
  expect(turnsOf(model).at(-1).model).toContain('opus');
});

test('the scout runs on Sonnet at low effort, and can only read', async () => {
  const input = { subagent_type: 'yah:scout', description: 'Find it', prompt: 'Where is the total?' };
  const model = await modelForTest(sandbox, { steps: [{ tool: 'Agent', input }] });
  await repo.run('claude', ['-p', 'look', '--model', 'opus'], { env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } });
  const scout = turnsOf(model).find(({ system }) => textOf(system).includes('at most 150 words'));
  expect(scout).toMatchObject({ model: expect.stringContaining('sonnet'), output_config: { effort: 'low' } });
  expect(scout.tools.map(({ name }) => name)).toEqual(['Read', 'Grep', 'Glob']);
});

/** A skill's nth fenced command, with its blanks filled in, as a model's tool call. */
function commandOf(skill: string, nth: number, fill: (blank: string) => string) {
  const blocks = [...skills.find(({ name }) => name === skill).body.matchAll(/^```\n(.*?)\n```$/gms)];
  return { tool: 'Bash', input: { command: blocks[nth][1].replace(/(?<!<)<([^<>\n]+)>/g, (_, blank) => fill(blank)) } };
}

test("the daily loop's commands run as the skills spell them, with no permission prompt", async () => {
  const shop = await checkoutRewrite(sandbox, 'loop');
  await shop.yah(['brain', 'init']);
  const note = { tag: 'pay', glob: 'src/**', 'a PR, commit, URL or file:line': 'PR #12' };
  const sessions = {
    auto: [commandOf('auto', 0, () => HOSTILE)],
    phases: ['check --strict', 'adopt'].map((step) => ({
      tool: 'Bash',
      input: { command: `yah plan ${step} 'docs/plans/checkout.md'` },
    })),
    start: [{ tool: 'Bash', input: { command: 'yah switch' } }, commandOf('start', 0, () => `PaymentForm ${HOSTILE}`)],
    wrap: [
      commandOf('wrap', 0, (blank) => note[blank] ?? 'Wallets need a domain'),
      commandOf('wrap', 1, (blank) => (blank.includes('sub-task') ? 'Apple Pay button' : HOSTILE)),
    ],
  };
  const steps = Object.values(sessions).flatMap((calls) => [...calls, { text: 'Done.' }]);
  await modelForTest(sandbox, { steps });
  const events = await converse(
    Object.keys(sessions).map((name) => `/yah:${name}`),
    { where: shop },
  );

  expect(events.flatMap((event) => event.permission_denials ?? [])).toEqual([]);
  const results = events.flatMap(({ type, message }) => (type === 'user' ? message.content : [])).map(textOf);
  expect(results.filter((text) => text.includes('tool_result'))).toEqual([
    expect.stringContaining('STEP task'),
    expect.stringContaining('is sound'),
    expect.stringContaining('P3 Emails'),
    expect.stringContaining('DONE WHEN a test card pays.'),
    expect.stringContaining('src/PaymentForm.tsx'),
    expect.stringContaining('Added docs/brain/wallets-need-a-domain.md'),
    expect.stringContaining('Safe to /clear.'),
  ]);
  expect(await shop.git('log', '-1', '--format=%s')).toBe(HOSTILE);
  expect(shop.read('STATE.md')).toContain('[x] Apple Pay button');
  expect(await shop.git('ls-files', '--cached', '--others', 'ran')).toBe('');
});

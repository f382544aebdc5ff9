// What a slice's requests carry, what it costs in processes, and when a fix goes back to the session that built it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../companion/src/base/config/config.ts';
import { isWorthResuming } from '../../companion/src/run/decide/resume.ts';
import { HALFWAY } from '../../companion/src/run/spike.ts';
import { sliceNudger } from '../../companion/src/run/steps/briefing.ts';
import { dataFolderForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { bash, finish, result, textOf } from '../rig/slices.ts';
import { scene } from './scene.ts';

const skill = (name: string) => `---\nname: ${name}\ndescription: The ${name} skill.\n---\nDo it.\n`;
const toolsOf = ({ tools }) => tools.map(({ name }) => name);
const cached = (read: number, written = 1_000) => ({
  usage: {
    input_tokens: 0,
    output_tokens: 0,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    cache_creation: { ephemeral_1h_input_tokens: written, ephemeral_5m_input_tokens: 0 },
  },
});

const MCP_SERVER = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'stock', version: '1' } },
    'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'Seven in stock.' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

test("a slice has the person's instructions, skills and servers, nothing interactive, and one hook for a command", async () => {
  const { run, sandbox, repo, clone, sessions, model } = await scene({
    github: false,
    files: {
      'CLAUDE.md': 'Prices are in cents. See @~/mine.md and @STATE.md',
      '.claude/skills/deploy/SKILL.md': skill('deploy'),
    },
    script: () => [
      { tool: 'Read', input: { file_path: join(clone.path, 'plan.md') }, ...cached(150_000) },
      { tool: 'Write', input: { file_path: join(clone.path, 'a.js'), content: '' } },
      { tool: 'Write', input: { file_path: join(repo.path, 'theirs.js'), content: '' } },
      { tool: 'ToolSearch', input: { query: 'select:mcp__stock__count' } },
      { tool: 'mcp__stock__count', input: {} },
      bash('echo b > b.js'),
      result('phase-done'),
    ],
  });
  const started = join(sandbox.root, 'started.txt');
  const server = { command: 'node', args: ['-e', MCP_SERVER] };
  sandbox.at(sandbox.home).write({ 'mine.md': 'Write in British English.' });
  sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({
    'CLAUDE.md': 'I like short names.',
    'skills/tidy/SKILL.md': skill('tidy'),
    '.claude.json': JSON.stringify({
      mcpServers: { stock: server, production: server },
      projects: {
        [repo.path]: {
          mcpServers: { orders: server, billing: server },
          disabledMcpServers: ['production', 'billing', 'claude.ai Gmail', 'plugin:crm:people'],
          hasClaudeMdExternalIncludesApproved: true,
        },
      },
    }),
    'count.cjs': `if (process.env.YAH_SESSION && process.argv[1]) require('fs').appendFileSync(${JSON.stringify(started)}, process.argv[1] + '\\n');`,
  });
  for (const args of [
    ['marketplace', 'add', projectPath()],
    ['install', 'yah'],
  ])
    await repo.run('claude', ['plugin', ...args], { reject: true });
  sandbox.env.NODE_OPTIONS = `--require ${JSON.stringify(join(sandbox.env.CLAUDE_CONFIG_DIR, 'count.cjs'))}`;

  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  const [{ text, body }] = sessions.seen;
  for (const kept of ['Prices are in cents.', 'I like short names.']) expect(text).toContain(kept);
  expect(text.match(/^- [\w:-]+(?=: .* skill\.$)|^- yah:\w+/gm).sort()).toEqual(['- deploy', '- tidy']);
  expect(textOf(body.system)).toContain('Write in British English.');
  expect(textOf(body.system)).not.toContain('branch shop/p1');
  expect(toolsOf(body).join()).not.toMatch(/Agent|Workflow|Schedule/);
  const conversation = textOf(model.requests.findLast(({ kind }) => kind === 'turn').body.messages);
  expect(conversation).toContain('Seven in stock.');
  expect(new Set(conversation.match(/(?<=mcp__)[a-z]+(?=__count)/g))).toEqual(new Set(['orders', 'stock']));
  expect(conversation.match(/Context is 151k, past the wrap mark/g)).toHaveLength(1);
  expect(await repo.git('status', '--porcelain')).not.toContain('theirs.js');
  expect(all).toMatch(/denied: Write .*theirs\.js/);
  expect(readFileSync(started, 'utf8').match(/(?<=dist.)[\w-]+(?=\.cjs)/g)).toEqual(['slice-brief', 'push-guard']);
});

test('a failed proof goes back to its session, which is paid for once, and slices share their front', async () => {
  const scripts = {
    'P1 build': finish({ 'a.js': '', broken: '' }),
    'P1 fix-verify': [bash('rm broken'), result('phase-done')],
    'P2 build': finish({ 'b.js': '' }),
  };
  const { run, sessions, logs } = await scene({
    github: false,
    phases: 2,
    plan: '# Shop\n\n## Non-goals\n- No coupons.\n\n### P1 Part 1\nDone when: part 1 exists.\n',
    script: ({ phase, kind }) => scripts[`${phase} ${kind}`].map((step) => ({ ...step, ...cached(9_000) })),
  });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(Object.keys(scripts));
  expect(sessions.seen.map(({ isResumed }) => isResumed)).toEqual([false, true, false]);

  // The first block names the client, and is no part of the prompt.
  const fronts = sessions.seen.map(({ body }) => JSON.stringify([body.tools, body.system.slice(1)]));
  expect(new Set(fronts).size).toBe(1);
  expect(fronts[0]).toContain('No coupons.');
  const fix = textOf(sessions.seen[1].body.messages);
  expect(fix).toMatch(/Brief for this fix-verify slice[\s\S]*test ! -e broken/);
  expect(fix.match(/## This phase in the plan/g)).toHaveLength(1);

  const entries = logs()['spend.jsonl'].split('\n').filter(Boolean).map(JSON.parse);
  const [built, fixed] = entries.filter(({ usd }) => usd !== undefined);
  expect([built.tokens.cacheRead, fixed.tokens.cacheRead]).toEqual([4 * 9_000, 2 * 9_000]);
  expect(fixed.usd).toBeCloseTo(built.usd / 2, 6);
  expect(all).toMatch(/P1 cost \$0\.03 in 2 sessions; 90% of 60k input tokens came from the cache\./);
  expect(all).toMatch(/P2 cost \$0\.01 in 1 session; 90% of 30k/);
});

test("with the quality profile a slice has the project's subagents and the scout, whose tokens are the phase's too", async () => {
  const isScout = (body) => textOf(body.system).includes('Find what you were asked for');
  const steps = [
    [
      { tool: 'Agent', input: { subagent_type: 'yah:scout', description: 'Look', prompt: 'Find the cart.' } },
      { tool: 'SubagentHandback', input: { message: 'There is none.' }, ...cached(70_000) },
    ],
    [bash('echo a > a.js'), { text: 'Done.' }],
    [result('phase-done')],
  ].map(
    ([main, scout]) =>
      (body) =>
        isScout(body) ? scout : main,
  );
  const { run, model, sessions } = await scene({
    github: false,
    config: { ultracode: true },
    files: { '.claude/agents/auditor.md': skill('auditor') },
    isJudged: false,
    script: ({ kind }) => (kind === 'build' ? steps : [{ text: 'The plan holds.' }]),
  });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  expect(JSON.stringify(sessions.seen.find(({ kind }) => kind === 'build').body)).toContain('The auditor skill.');
  expect(toolsOf(model.requests.find(({ body }) => isScout(body)).body)).toContain('Grep');
  expect(all).toMatch(/P1 cost .* in 2 sessions; 98% of 71k input tokens/);
});

test.each([
  ['a small session that is still cached', {}, {}, true],
  ['a long one, which is cheap to read from the cache', { contextTokens: 90_000 }, {}, true],
  ['one so long that carrying it costs more than catching up', { contextTokens: 118_000 }, {}, false],
  ['one whose hour in the cache is over', {}, { at: 60 * 60_000 }, false],
  ['one cached for five minutes, after ten', { cache: '5m' }, { at: 10 * 60_000 }, false],
  [
    'one that is uncached, but holds only what a new one would read',
    { cache: 'none', contextTokens: 12_000 },
    {},
    true,
  ],
  ['one that would soon have to wrap', {}, { mostTokens: 40_000 }, false],
  ['one with another model, folder or plan', {}, { setup: 'other' }, false],
  ['for the next step of the build', {}, { kind: 'build' }, false],
])('resuming %s', (_, session, slice, isResumed) => {
  const last = { openingTokens: 8_000, contextTokens: 40_000, cache: '1h', endedAt: 0, setup: 'same', ...session };
  const next = { kind: 'fix-findings', setup: 'same', at: 60_000, mostTokens: 120_000, ...slice };
  expect(isWorthResuming(last, next)).toBe(isResumed);
});

test('each nudge is given once, and the wrap marks count again after a compaction', async () => {
  dataFolderForTest();
  const { config } = parseConfig({});
  const nudge = sliceNudger(config, { at: Number.POSITIVE_INFINITY, usd: 1 });
  const said = [];
  for (const size of [149, 150, 160, 200, 210, 160, 50, 150])
    said.push((await nudge({ id: 'one', contextTokens: size * 1000 }))?.match(/wrap mark|wrap now/)[0]);
  expect(said.join()).toBe(',wrap mark,,wrap now,,,,wrap mark');

  const late = sliceNudger(config, { at: Date.now(), usd: 1 });
  const session = { id: 'one', contextTokens: 0 };
  expect([await late(session), await late(session)]).toEqual([HALFWAY, undefined]);
});

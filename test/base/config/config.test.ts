import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadConfig, parseConfig, stopsARun } from '../../../companion/src/base/config/config.ts';
import { dataFolderForTest } from '../../rig/for-test.ts';

const defaults = parseConfig({}).config;

test.each([
  [undefined, 120_000, 150_000, 200_000, 10],
  ['pro', 100_000, 120_000, 160_000, 5],
  ['max20', 150_000, 200_000, 260_000, 15],
  ['api', 80_000, 100_000, 150_000, 5],
])('tier %s sets the marks and the budget', (tier, amber, wrap_soon, wrap_now, run_budget_usd) => {
  expect(parseConfig(tier ? { tier } : {})).toMatchObject({
    config: { amber, wrap_soon, wrap_now, run_budget_usd },
    problems: [],
  });
});

test.each([
  [{ wrap_now: 90_000 }, [90_000, 90_000, 90_000]],
  [{ wrap_soon: 100_000 }, [100_000, 100_000, 200_000]],
  [{ wrap_soon: 300_000 }, [120_000, 300_000, 300_000]],
])('the marks stay in order with %j', (given, marks) => {
  const { amber, wrap_soon, wrap_now } = parseConfig(given).config;
  expect([amber, wrap_soon, wrap_now]).toEqual(marks);
});

test.each([
  [{}, 'fable high', 0],
  [{ codex: true }, 'codex high', 0],
  [{ codex: true, roles: { critic: ' opus  LOW ' } }, 'opus low', 0],
  [{ roles: { critic: 'sonnet' } }, 'sonnet high', 0],
  [{ roles: { critic: 'opus max' } }, 'opus high', 1],
  [{ roles: { critic: 7 } }, 'fable high', 1],
  [{ roles: 'opus' }, 'fable high', 1],
])('the critic of %j is %s', (given, expected, problemCount) => {
  const { config, problems } = parseConfig(given);
  expect(`${config.roles.critic.model} ${config.roles.critic.effort}`).toBe(expected);
  expect(config.roles.premium).toEqual({ model: 'fable', effort: 'high' });
  expect(problems).toHaveLength(problemCount);
});

test.each([
  ['auto_merge', 'true'],
  ['ultracode', 1],
  ['tier', 'max'],
  ['run_budget_usd', '$2'],
  ['run_budget_usd', null],
  ['run_iterations', 2.5],
  ['catch_up_pct', 0],
  ['premium_models', 'fable'],
  ['brain_dir', '../elsewhere'],
  ['brain_dir', 'C:\\notes'],
  ['brain_dir', '.'],
  ['run_budget', 2],
  ['constructor', 2],
])('%s: %j is named as a problem, and changes nothing', (key, value) => {
  expect(parseConfig({ [key]: value })).toEqual({
    config: defaults,
    problems: [{ key, message: expect.stringContaining(key) }],
  });
});

test('one bad value in a project leaves its other values and the other projects', () => {
  const { config, problems } = parseConfig({
    projects: { shop: { prod: 'main', trunks: 'main' }, blog: { path: '/b' } },
  });
  expect(config.projects).toEqual({ shop: { prod: 'main' }, blog: { path: '/b' } });
  expect(problems.map(({ key }) => key)).toEqual(['projects.shop.trunks']);
});

test('comments and a Windows path are no problem', () => {
  expect(parseConfig({ '//': 'mine', $schema: 'x', brain_dir: '.\\notes\\brain\\' })).toEqual({
    config: { ...defaults, brain_dir: 'notes/brain' },
    problems: [],
  });
});

test('any JSON under any key gives a value of the right type', () => {
  const anyConfig = fc.dictionary(fc.constantFrom(...Object.keys(defaults)), fc.jsonValue({ maxDepth: 2 }));
  const typesOf = (config) => Object.keys(defaults).map((key) => typeof config[key]);
  fc.assert(
    fc.property(anyConfig, (json) => void expect(typesOf(parseConfig(json).config)).toEqual(typesOf(defaults))),
    { seed: 4 },
  );
});

describe('config.json', () => {
  const text = '{\r\n"tier": "pro", "notify_command": "say café"\r\n}';

  test('reads with a byte-order mark', () => {
    dataFolderForTest().write({ 'config.json': `\uFEFF${text}` });
    expect(loadConfig()).toMatchObject({ config: { tier: 'pro', notify_command: 'say café' }, problems: [] });
  });

  test.each([
    [{ 'config.json': '{\n"run_budget_usd": 1,\n}' }, /not valid JSON at line 3/],
    [{ 'config.json': Buffer.from('{}', 'utf16le') }, /is not UTF-8/],
    [{ 'config.json': Buffer.from('"é"', 'latin1') }, /is not UTF-8/],
    [{ 'config.json': '[]' }, /one JSON object/],
    [{ 'config.json/inner': '' }, /cannot be read/],
  ])('that is unusable is a problem, not a missing file: %j', (files, message) => {
    dataFolderForTest().write(files);
    expect(loadConfig()).toEqual({
      config: defaults,
      problems: [{ key: '', message: expect.stringMatching(message) }],
    });
  });
});

test.each([
  [{ auto_merge: 'true', ultracode: 1, codex: 'yes', catch_up_pct: 0, roles: { main: 'opus max' } }, false],
  [{ run_budget_usd: '2' }, true],
  [{ run_budget: 2 }, true],
  [{ tier: 'max' }, true],
])('%j stops a run: %s', (given, stops) => {
  expect(parseConfig(given).problems.some(stopsARun)).toBe(stops);
});

test.each(['fable.', 'fable,', 'fable, mythos', '*fable*', '"fable"'])(
  'names %s as no part of a model name',
  (part) => {
    const { config, problems } = parseConfig({ premium_models: [part] });
    expect(problems).toMatchObject([{ message: expect.stringContaining('parts of model names') }]);
    expect(config.premium_models).toEqual(['fable', 'mythos']);
  },
);

test('takes the parts that model names do have', () => {
  expect(parseConfig({ premium_models: ['Opus 5.6', 'claude-opus-5', '[1m]'] }).problems).toEqual([]);
});

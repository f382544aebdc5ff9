// Whatever a skill, a guide or a page tells someone to run has to exist.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TOPICS } from '../../companion/src/base/guide-topics.ts';
import { KINDS } from '../../companion/src/plan/state.ts';
import { DIMENSIONS } from '../../companion/src/proof/audit/report.ts';
import { root } from '../cli/definitions.ts';
import { projectPath } from '../rig/project.ts';
import { skills } from './install.ts';

const filesIn = (folder: string, ending: string) =>
  readdirSync(projectPath(folder), { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => `${folder}/${file}`);
const read = (path: string) => readFileSync(projectPath(path), 'utf8');

const guides = filesIn('plugin/guides', '.md').map((path) => basename(path, '.md'));
const prompts = [...filesIn('plugin', '.md'), 'companion/src/session/auto/instructions.ts'];
const pages = [...readdirSync(projectPath()).filter((file) => file.endsWith('.md')), ...filesIn('docs', '.md')];
/** The project that the examples open with the launcher. */
const EXAMPLE_PROJECT = 'shop';

/** Each `yah …` in a code span, at the start of a line of a code block, or in allowed tools. `yah …: ` is output. */
function mentionsIn(text: string): string[] {
  const blocks = [...text.matchAll(/^ *```.*\n([\s\S]*?)^ *```/gm)].map(([, block]) => block).join('');
  return [
    ...text.matchAll(/`yah ([^`]+?)\\?`/g),
    ...blocks.matchAll(/(?:^ *(?:\$ )?|&& |\| )yah (?![a-z ]+: )(.+)/gm),
    ...text.matchAll(/Bash\(yah (.+?)\)/g),
  ].map(([, rest]) => rest);
}

function faultsOf(mention: string): string[] {
  const [line] = mention.replace(/"[^"]*"|'[^']*'|<[^<>]+>|\[[a-z][^\]]*\]+/g, '…').split(/ #| \| | && |;| <| > | {2}/);
  const words = line.split(/\s+/).map((word) => word.replace(/[[\]]/g, ''));
  const flags = words.flatMap((word) => word.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? []);
  const choicesIn = (word = '') => (/^[a-z][\w|\\-]*$/.test(word) ? word.split(/\\?\|/) : []);
  if (words[0] === EXAMPLE_PROJECT) return [];
  if (words[0] === 'help') return words[1] === 'all' ? [] : faultsOf(words.slice(1).join(' '));

  let [found, depth] = [[{ commands: root.commands }], 0];
  for (; choicesIn(words[depth]).length > 0 && found[0].commands.length > 0; depth++) {
    const known = found.flatMap((command) => command.commands);
    const named = choicesIn(words[depth]).map((name) => known.find((command) => command.name() === name));
    // A command that has subcommands may take an argument of its own as well.
    if (named.includes(undefined) && found[0].registeredArguments?.length) break;
    if (named.includes(undefined)) return [`no command ${words[depth]}`];
    found = named;
  }
  if (depth === 0) return [];
  const options = found.flatMap((command) => [command, ...command.commands]).flatMap((command) => command.options);
  const known = ['--help', ...options.flatMap(({ long, short }) => [long, short])];
  const values = words[0] === 'guide' ? guides : found[0].registeredArguments[0]?.argChoices;
  return [
    ...flags.filter((flag) => !known.includes(flag)).map((flag) => `no flag ${flag}`),
    ...choicesIn(words[depth]).flatMap((value) => (values && !values.includes(value) ? `no ${value}` : [])),
  ];
}

test.each([
  ['`yah wrapp`', ['no command wrapp']],
  ['`yah plan adopts <file>`', ['no command adopts']],
  ['`yah plan adopt <file> [--dry]`', ['no flag --dry']],
  ['`yah gpt research|draw`', ['no draw']],
  ['```sh\n$ yah guide fixes   # --gone\n```', ['no fixes']],
  ['Bash(yah brain forget *)', ['no command forget']],
  ['`yah wrap -m "use --force" --done`', []],
])('the check itself: %j', (text, faults) => {
  expect(mentionsIn(text).map(faultsOf)).toEqual([faults]);
});

test.each([...prompts, ...pages])('%s names only commands, flags, guides and skills that exist', (path) => {
  const text = read(path);
  const faults = mentionsIn(text).flatMap((mention) => faultsOf(mention).map((fault) => `yah ${mention}: ${fault}`));
  const named = [...text.matchAll(/(?<!<!-- )[/$]yah:([a-z]+)/g)].map(([, name]) => name);
  expect([...faults, ...named.filter((name) => !skills.some((skill) => skill.name === name))]).toEqual([]);
});

describe.each(skills)('the skill $name', ({ name, head, body }) => {
  test('is short, and has nothing that only Claude Code fills in', () => {
    expect(head.name).toBe(name);
    expect(body.length).toBeLessThan(2_400);
    expect(body).not.toMatch(/\$(ARGUMENTS|\d|\{)/);
  });

  test('quotes each heredoc, so that the shell expands nothing in it', () => {
    expect(body).not.toMatch(/<<-?\s*[\w"]/);
  });

  test('names a flag by itself only if one of its commands has it', () => {
    const mentions = mentionsIn(body).map((mention) => mention.split(' <')[0]);
    const flags = [...body.matchAll(/`(--[a-z-]+)[^`]*`/g)].map(([, flag]) => flag);
    expect(flags.filter((flag) => mentions.every((mention) => faultsOf(`${mention} ${flag}`).length > 0))).toEqual([]);
  });
});

test('no prompt sends the model to a hidden skill, which it could not call', () => {
  const hidden = skills.filter(({ head }) => head['disable-model-invocation']).map(({ name }) => name);
  expect(hidden).toEqual(['audit', 'auto', 'gpt', 'resume', 'setup', 'tree']);
  const told = (path: string) => read(path).replace(/^\s*\/[/*].*/gm, '');
  const sends = (path: string) => hidden.some((name) => told(path).includes(`/yah:${name}`));
  expect([...prompts, 'companion/src/session/nudges/nudges.ts'].filter(sends)).toEqual([]);
});

test('each kind of work, domain and dimension has a short guide with a title', () => {
  for (const name of [...KINDS, ...TOPICS.map(({ guide }) => guide), ...DIMENSIONS.map((each) => `audit-${each}`)]) {
    const text = read(`plugin/guides/${name}.md`);
    expect(text, name).toMatch(/^# \S/);
    expect(text.match(/[a-z]\S*/gi).length, name).toBeLessThanOrEqual(160);
  }
});

test('no prompt uses a word that only the source explains', () => {
  expect(
    prompts.filter((path) => /\b(bearings|driver|the gate)\b/i.test(read(path).replace(/^\s*\/[/*].*/gm, ''))),
  ).toEqual([]);
});

test('a forked skill answers in the turn that asked, so that no turn is spent on waiting', () => {
  const forked = skills.filter(({ head }) => head.context === 'fork');
  expect(forked.map(({ name, head }) => [name, head.background])).toEqual([['deep', false]]);
});

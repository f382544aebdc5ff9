// A draft as lines of the policy. A comment marks each line that yah wrote, so that a later draft replaces only those.
import { isMap, parse, parseDocument, stringify } from 'yaml';
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { type Policy, parsePolicy } from '../../../../action/src/rails/policy.ts';
import { shortened } from '../../repo/checks/check.ts';
import type { DraftedCommands } from './draft.ts';

const DRAFTED = /^ +[^#\s].* # drafted from (\S.*?)\r?$/gm;
const WRITTEN_BY_YAH = /^ +([^#\s].* # drafted from \S.*|# Not run: .*)(\r?\n|$)/gm;

const scalar = (text: string) =>
  /[^ -~]/.test(text) ? JSON.stringify(text) : stringify(text, { lineWidth: 0 }).trimEnd();

/** The commands that a person wrote. */
export function keptCommands(text: string): Policy['commands'] {
  return parse(text.replace(WRITTEN_BY_YAH, ''))?.commands ?? {};
}

/** The commands that an earlier draft took from a workflow. */
export function commandsFromWorkflows(text: string): string[] {
  return Array.from(text.matchAll(DRAFTED)).flatMap(([line, source]) =>
    source?.startsWith('.github/workflows/') ? Object.values<string>(parse(line.trim())) : [],
  );
}

/** Whether an earlier draft left this step out, and a person agreed. */
export const isNotedAsNotRun = (text: string, step: string) => text.includes(`# Not run: ${shortened(step)} (`);

/** The policy with this draft in place of any earlier one. Every other line stays as it is. */
export function withDraft(original: string, { commands, notRun }: DraftedCommands): string {
  const text = original.replace(WRITTEN_BY_YAH, '');
  const newline = newlineOf(text);
  const lines = [
    ...commands.map(
      ({ name, command, source }) => `${scalar(name)}: ${scalar(command)} # drafted from ${shortened(source)}`,
    ),
    ...notRun.map(({ step, reason }) => `# Not run: ${shortened(step)} (${shortened(reason)})`),
  ];
  const block = (all: string[], indent = '  ') => all.map((line) => `${newline}${indent}${line}`).join('');
  const lineEnd = (offset: number) => offset + text.slice(offset).search(/\r?\n|$/);
  const { contents } = parseDocument(text);
  const pair = isMap(contents) ? contents.items.find(({ key }) => String(key) === 'commands') : undefined;

  let edited = `${text.trimEnd()}${text.trim() && newline + newline}commands:${block(lines)}${newline}`;
  if (isMap(contents) && contents.flow) {
    edited = `${stringify({ ...parse(text), commands: undefined }).replace(/^\{\}\n/, '')}commands:${block([...keptLines(text), ...lines])}${newline}`;
  } else if (pair && isMap(pair.value) && !pair.value.flow) {
    const start = pair.value.range[0];
    const end = lineEnd(text.slice(0, pair.value.items.at(-1)?.value?.range[1]).trimEnd().length);
    edited = text.slice(0, end) + block(lines, text.slice(text.lastIndexOf('\n', start) + 1, start)) + text.slice(end);
  } else if (pair) {
    const colon = text.indexOf(':', pair.key.range[1]) + 1;
    const valueEnd = isMap(pair.value) ? pair.value.range[1] : colon;
    const end = lineEnd(valueEnd);
    edited = text.slice(0, colon) + text.slice(valueEnd, end) + block([...keptLines(text), ...lines]) + text.slice(end);
  }
  // Throws before anything is written, should the file have a layout that this spoils.
  parsePolicy(edited);
  return edited;
}

const keptLines = (text: string) =>
  Object.entries(keptCommands(text)).map(([name, command]) => `${scalar(name)}: ${scalar(command)}`);

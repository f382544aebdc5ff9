// What can follow the words typed so far, read from the commands' own definitions.
import type { Command, Option } from 'commander';

export interface Completion {
  word: string;
  about?: string;
}

/** Values that only the machine knows, by the name that an argument or option gives them in its help. */
export type Lookup = (command: Command, valueName: string) => Promise<Completion[]>;

/** `words` ends with the one being typed, which may be empty. */
export async function suggest(root: Command, words: string[], lookUp: Lookup): Promise<Completion[]> {
  // bash hands over --tier=max as three words.
  const typed = words.slice(0, -1).filter((word) => word !== '=');
  const last = words.at(-1)?.trim() ?? '';
  const current = last === '=' ? '' : last;
  const candidates = await candidatesAt(walk(root, typed), current, lookUp);
  return candidates.filter(({ word }) => word.startsWith(current));
}

interface Position {
  command: Command;
  /** How many of the command's arguments are typed. */
  given: number;
  /** The option whose value comes next. */
  awaiting?: Option;
}

function walk(root: Command, typed: string[]): Position {
  return typed.reduce<Position>(
    ({ command, given, awaiting }, word) => {
      if (awaiting && (awaiting.required || !word.startsWith('-'))) return { command, given };
      if (word.startsWith('-')) return { command, given, awaiting: optionWithValue(command, word) };
      if (word === 'help' && command.commands.length > 0) return { command, given };
      const below = given === 0 && command.commands.find((each) => each.name() === word);
      return below ? { command: below, given } : { command, given: given + 1 };
    },
    { command: root, given: 0 },
  );
}

async function candidatesAt({ command, given, awaiting }: Position, current: string, lookUp: Lookup) {
  const valuesOf = async (name: string, choices?: string[]): Promise<Completion[]> =>
    choices?.map((word) => ({ word })) ?? lookUp(command, name);
  const valuesFor = (option: Option) => valuesOf(option.name(), option.argChoices);
  if (awaiting && (awaiting.required || !current.startsWith('-'))) return valuesFor(awaiting);

  const [flag = ''] = current.split('=');
  const joined = current.includes('=') && optionWithValue(command, flag);
  if (joined) return (await valuesFor(joined)).map((value) => ({ ...value, word: `${flag}=${value.word}` }));

  const help = command.createHelp();
  if (current.startsWith('-')) {
    return help
      .visibleOptions(command)
      .flatMap(({ long, description }) => (long ? { word: long, about: description } : []));
  }
  const below = given === 0 ? help.visibleCommands(command) : [];
  const { registeredArguments } = command;
  const argument = registeredArguments[given] ?? registeredArguments.find(({ variadic }) => variadic);
  return [
    ...below.map((each) => ({ word: each.name(), about: each.description() })),
    ...(argument ? await valuesOf(argument.name(), argument.argChoices) : []),
  ];
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return command.options.find((each) => [each.long, each.short].includes(flag) && (each.required || each.optional));
}

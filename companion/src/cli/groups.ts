import type { Command } from 'commander';

/** What a newcomer needs first comes first. */
export const GROUPS = {
  'Every day:': ['where', 'open', 'run', 'steer', 'wrap', 'tree', 'board'],
  'Setting up:': ['setup', 'init', 'doctor', 'completion'],
  'Plans and notes:': ['plan', 'switch', 'brain', 'guide', 'auto'],
  'Pull requests:': ['pr', 'restack', 'sync', 'prove', 'judge', 'finish'],
  'The code, with no model turn:': ['context', 'verify', 'impact', 'review', 'map', 'wiki', 'intel', 'modules'],
};

/** In the order of the help, each under its heading. */
export function grouped(commands: Command[]): Command[] {
  const listed = Object.entries(GROUPS).flatMap(([heading, names]) =>
    names.flatMap((name) => commands.find((each) => each.name() === name)?.helpGroup(heading) ?? []),
  );
  return [...listed, ...commands.filter((each) => !listed.includes(each)).map((each) => each.helpGroup('More:'))];
}

import { Argument, type Command, Option } from 'commander';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { Refusal } from '../../base/errors.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import { listGuides } from '../../base/plugin-files.ts';
import { listProjects } from '../../session/where/projects.ts';
import { COMPLETION_SCRIPTS } from '../../setup/launcher/completion-scripts.ts';
import { type Completion, suggest } from '../../setup/launcher/suggest.ts';
import { COMMAND_NAMES, listedCommands, loadCommand } from '../catalogue.ts';
import { type CommonOptions, command } from '../command.ts';
import { print } from '../output.ts';
import { rootCommand } from '../top-level.ts';

const SHELLS = Object.keys(COMPLETION_SCRIPTS);

export default command('completion', "Print a shell's completion script.", 'eval "$(yah completion bash)"')
  .addArgument(new Argument('[shell]', `one of ${SHELLS.join(', ')}`))
  .addOption(new Option('--suggest').hideHelp())
  .allowExcessArguments()
  .action(async (shell: string | undefined, options: CommonOptions & { suggest?: boolean }, { args }: Command) => {
    if (options.suggest) return print((await candidates(args, options.cwd)).map(asLine).join('\n'));
    const script = Object.entries(COMPLETION_SCRIPTS).find(([name]) => name === shell)?.[1];
    if (!script) throw new Refusal(`Name a shell: ${SHELLS.join(', ')}. For example: yah completion bash`);
    print(script);
  });

const asLine = ({ word, about = '' }: Completion) => [word, about].map(plainLine).join('\t');

async function candidates(words: string[], cwd: string): Promise<Completion[]> {
  const typed = COMMAND_NAMES.filter((name) => words.slice(0, -1).includes(name));
  const commands = typed.length > 0 ? await Promise.all(typed.map(loadCommand)) : listedCommands();
  const root = rootCommand().enablePositionalOptions().helpCommand(true);
  for (const each of commands) root.addCommand(each);
  return suggest(root, words, async (command, name) => {
    if (name === 'project') return listProjects().map(({ name, path }) => ({ word: name, about: path }));
    if (name === 'shell') return SHELLS.map((word) => ({ word }));
    if (command.name() === 'guide' && name === 'name')
      return listGuides().map(({ name, title }) => ({ word: name, about: title }));
    return ['phase', 'target', 'until'].includes(name) ? phases(cwd) : [];
  });
}

async function phases(cwd: string): Promise<Completion[]> {
  const checkout = findCheckout(cwd);
  const state = checkout && (await (await import('../../plan/store.ts')).readState(checkout));
  return state?.plan?.phases.map(({ label, title }) => ({ word: label, about: title })) ?? [];
}

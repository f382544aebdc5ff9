import { type CommonOptions, command } from '../command.ts';

export default command(
  'open',
  'Start Claude Code in a project, on its next step or on a task.',
  'yah open shop add Apple Pay to the payment form',
)
  .argument('[project]', 'a name that yah lists, or a path (default: this repository)')
  .argument('[task...]', 'the task; or flags for claude, then -- and a task if there is one')
  .passThroughOptions()
  .action(async (project = '.', words: string[], { cwd }: CommonOptions) => {
    const folder = (await import('../../session/where/projects.ts')).folderOf(project, cwd);
    const { launch } = await import('../../setup/launcher/launch.ts');
    process.exitCode = await launch(folder, words);
  });

import { Option } from 'commander';
import { AGENTS } from '../../base/config/settings.ts';
import { EXIT } from '../../base/errors.ts';
import { MODES, MOST_JOBS } from '../../run/options.ts';
import { existingFolder, numberWhere, reportingCommand, wholeNumber } from '../command.ts';

const count = wholeNumber(1);
const amount = numberWhere('an amount above 0', (value) => value > 0);
const jobs = numberWhere(
  `auto, or 1 to ${MOST_JOBS}`,
  (value) => Number.isInteger(value) && value > 0 && value <= MOST_JOBS,
);

export default reportingCommand(
  'run',
  'Build phases unattended, each into a proven pull request. The run works in a clone of its own, in short model sessions called slices.',
  'yah run --plan --detach',
)
  .argument('[target]', 'a phase such as P2, or a pull request such as 12 (default: the current phase)')
  .option('--plan', 'go on through every open phase')
  .option('--until <phase>', 'as --plan, but stop after this phase')
  .option('--watch', 'stay until the stack has landed, and answer reviews meanwhile')
  .addOption(new Option('--mode <mode>', 'pause after each slice, each phase, the plan, or never').choices(MODES))
  .option('--jobs <n|auto>', 'build independent phases at once, each in its own clone', (text) =>
    text === 'auto' ? text : jobs(text),
  )
  .option(
    '--worktree [folder]',
    'where the clones go; write it as --worktree=<folder> (default: <repository>.worktrees)',
  )
  .option('--continue', "go on with the last run's arguments")
  .option('--project <name>', 'work in this known project')
  .option('--iterations <n>', 'most slices for a phase', count)
  .option('--budget <usd>', 'most dollars for a slice', amount)
  .addOption(new Option('--agent <agent>', 'the program that builds (default: `agent` in config.json)').choices(AGENTS))
  .option('--model <model>', 'the model that builds')
  .option('--plugin-dir <folder>', 'load the plugin from here', existingFolder)
  .option('--dry-run', 'show what it would do, with which guard and caps, and who pays')
  .option('--detach', 'run in the background')
  .addOption(new Option('--follow', 'show the run that is going; Ctrl-C leaves it going').conflicts('dryRun'))
  .addOption(
    new Option('--stop', 'end the run that is going, and keep its work').conflicts(['dryRun', 'detach', 'follow']),
  )
  .addOption(new Option('--spend [days]', 'show what runs have cost').preset('7').argParser(count))
  .option('--appetite-hint <phases>', 'suggest a limit of money and time for this many phases, from past runs', count)
  .addOption(new Option('--detached-as <stem>').hideHelp())
  .addOption(new Option('--watchdog <id>').hideHelp())
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.refused))
  .action(async (target, flags) => {
    // A bare --worktree takes no value, so in `--worktree P2` the word is the target.
    const isBare = typeof flags.worktree === 'string' && process.argv.includes('--worktree');
    const isTarget = isBare && !target && /^(#?\d+|p\d+[a-z]?(\.\d+)*)$/i.test(flags.worktree);
    const { dispatch } = await import('../run/dispatch.ts');
    process.exitCode = isTarget
      ? await dispatch(flags.worktree, { ...flags, worktree: true })
      : await dispatch(target, flags);
  });

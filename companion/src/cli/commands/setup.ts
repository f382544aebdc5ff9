import { Option } from 'commander';
import { TIERS } from '../../base/config/settings.ts';
import { SHELLS } from '../../setup/launcher/shells.ts';
import { STATUSLINE_CHOICES } from '../../setup/machine/statusline.ts';
import { reportingCommand } from '../command.ts';

const setup = reportingCommand(
  'setup',
  'Set up this machine: the statusline, your tier, and what you opt in to.',
  'yah setup --tier max5 --dry-run',
)
  .addOption(new Option('--tier <tier>', 'your Claude plan, which sets the context marks and budget').choices(TIERS))
  .addOption(
    new Option(
      '--statusline <choice>',
      "keep yours above yah's (the default), replace it, show none of yah's, or use a command where mods are blocked",
    ).choices(STATUSLINE_CHOICES),
  )
  .option('--node <command>', 'how the statusline and the launcher start Node (default: node)')
  .addOption(new Option('--launcher <shell>', "print this shell's yah function and completion").choices(SHELLS))
  .option('--install-launcher [file]', "add them to an rc file (default: your shell's), or write a yah.cmd")
  .option('--install-rules [file]', "add yah's rules to a file (default: your CLAUDE.md)")
  .option('--ultracode', 'turn on the quality profile: ultracode, a critic and a judge')
  .option('--auto-update', 'let Claude Code update yah by itself')
  .option('--auto-merge', 'let yah run merge your green phase pull requests')
  .option('--sandbox', "have a run's sessions work in Claude Code's sandbox, or not at all")
  .option('--codex', 'try codex once, then send reviews and research to GPT');

const whatToSetUp = setup.options.map((option) => option.attributeName()).filter((name) => !/^(cwd|json)$/.test(name));

export default setup
  .addOption(
    new Option('--uninstall', 'undo all that setup did, but not what you changed since').conflicts(whatToSetUp),
  )
  .option('--dry-run', 'show the changes and write nothing')
  .option('-y, --yes', 'ask nothing')
  .action(async (flags) => (await import('../setup/dispatch.ts')).dispatch(flags));

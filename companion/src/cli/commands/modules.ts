import { Argument } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { moduleNamed, resolveModules } from '../../repo/modules/modules.ts';
import { describeModules, installedSkills, renderModules } from '../../repo/modules/providers.ts';
import { switchModules } from '../../repo/modules/switch.ts';
import { readSettings } from '../../repo/settings.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

export default reportingCommand(
  'modules',
  'Show which optional behaviours are on and who provides each, or switch them.',
  'yah modules enable benchmark',
)
  .addArgument(
    new Argument('[action]', 'what to do; a switch is saved in .github/yah.yml').choices(['list', 'enable', 'disable']),
  )
  .argument('[names...]', 'the modules to switch')
  .action(async (action: string | undefined, names: string[], options: CommonOptions) => {
    const checkout = requireCheckout(options.cwd);
    if (action === 'enable' || action === 'disable') {
      if (names.length === 0) throw new Refusal('Name a module, as in: yah modules enable benchmark');
      await switchModules(checkout, names.map(moduleNamed), action === 'enable');
    }
    const settings = await readSettings(checkout);
    const switches = resolveModules(settings.modules, process.env.YAH_MODULES);
    report(
      options,
      describeModules(switches, settings, installedSkills(checkout), process.env.YAH_MODULES),
      renderModules,
    );
  });

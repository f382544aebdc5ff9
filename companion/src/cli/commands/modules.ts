import { Argument } from 'commander';
import { withLock } from '../../files/lock.ts';
import { readTextIfPresent } from '../../files/text.ts';
import { writeAtomically } from '../../files/write.ts';
import { type Checkout, repoData, requireCheckout } from '../../git/checkout.ts';
import { Refusal } from '../../refusal.ts';
import { moduleNamed, resolveModules } from '../../repo/modules/modules.ts';
import { describeModules, renderModules } from '../../repo/modules/providers.ts';
import { installedSkills } from '../../repo/modules/skills.ts';
import { withModule } from '../../repo/modules/switch.ts';
import { readSettings, settingsFile } from '../../repo/settings.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

function turn(checkout: Checkout, names: string[], isOn: boolean): Promise<void> {
  if (names.length === 0) throw new Refusal('Name a module, as in: yah modules enable benchmark');
  const modules = names.map(moduleNamed);
  return withLock(repoData(checkout, 'policy'), () => {
    const text = readTextIfPresent(settingsFile(checkout)) ?? '';
    const edited = modules.reduce((each, name) => withModule(each, name, isOn), text);
    if (edited !== text) writeAtomically(settingsFile(checkout), edited);
  });
}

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
    if (action === 'enable' || action === 'disable') await turn(checkout, names, action === 'enable');
    const settings = await readSettings(checkout);
    const switches = resolveModules(settings.modules, process.env.YAH_MODULES);
    report(
      options,
      describeModules(switches, settings, installedSkills(checkout), process.env.YAH_MODULES),
      renderModules,
    );
  });

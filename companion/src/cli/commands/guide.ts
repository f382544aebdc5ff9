import { guideNames, readGuide } from '../../guides/guides.ts';
import { command } from '../command.ts';
import { print } from '../output.ts';

export default command('guide', 'Print a playbook, or list them.', 'yah guide fix')
  .argument('[name]', 'the playbook to print')
  .action((name?: string) => print(name ? readGuide(name) : guideNames().join('\n')));

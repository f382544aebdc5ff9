import { listGuides, readGuide } from '../../base/plugin-files.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { report } from '../output.ts';

export default reportingCommand('guide', 'Print one of the guides that a model follows, or list them.', 'yah guide fix')
  .argument('[name]', 'the guide to print')
  .action((name: string | undefined, options: CommonOptions) => {
    if (name) return report(options, { name, text: readGuide(name) }, ({ text }) => text);
    const guides = listGuides();
    const width = Math.max(...guides.map((guide) => guide.name.length));
    report(options, { guides }, () => guides.map((guide) => `${guide.name.padEnd(width)}  ${guide.title}`).join('\n'));
  });

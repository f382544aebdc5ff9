import { resolve } from 'node:path';
import { Argument } from 'commander';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { askGpt, IMAGE_NAME, JOBS, type JobName } from '../../session/gpt/ask.ts';
import { type CommonOptions, repeated, reportingCommand, wholeNumber } from '../command.ts';
import { textFrom } from '../input.ts';
import { report } from '../output.ts';
import { interruption } from '../screen.ts';

type Options = CommonOptions & { url?: string; image?: string[]; timeout?: number };

export default reportingCommand(
  'gpt',
  'Ask GPT, through codex, for research, a review, a mockup or a UI critique.',
  "yah gpt critique 'Is the total easy to find?' --url http://localhost:3000/cart",
)
  .addArgument(new Argument('<job>', 'what to ask for').choices(Object.keys(JOBS)))
  .argument('[brief...]', 'the question or brief, which must stand alone (default: stdin)')
  .option('--url <page>', 'attach screenshots of this page at 375x812 and 1440x900')
  .option('--image <file>', 'attach this image; repeat it for more', repeated)
  .option('--timeout <seconds>', 'give up after this long (default: codex_timeout_minutes)', wholeNumber(1))
  .action(async (job: JobName, words: string[], options: Options) => {
    const { cwd, url, timeout } = options;
    const named = job === 'critique' && !url ? words.filter((word) => IMAGE_NAME.test(word)) : [];
    const brief =
      words.length > 0 && named.length === words.length
        ? ''
        : await textFrom(words.filter((word) => !named.includes(word)));
    const images = [...named, ...(options.image ?? [])].map((file) => resolve(cwd, file));
    const request = { job, brief: brief.trim(), cwd, url, images, timeoutSeconds: timeout };
    const reply = await askGpt({ ...request, signal: interruption() });
    report(options, reply, ({ answer, images }) =>
      [...answer.split(/\r?\n/), '', `Full report: ${reply.report}`, ...images.map((path) => `Image: ${path}`)]
        .map(plainLine)
        .join('\n'),
    );
  });

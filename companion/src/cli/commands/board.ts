import { resolve } from 'node:path';
import { writeAtomically } from '../../base/files/write.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { boardAsPage } from '../../session/board/page.ts';
import { readBoard } from '../../session/board/read.ts';
import { boardAsText } from '../../session/board/terminal.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { hasColour, notify, print, report } from '../output.ts';

interface Options extends CommonOptions {
  html?: string | true;
  offline?: boolean;
}

const PIPE_WIDTH = 80;

export default reportingCommand(
  'board',
  'Show a kanban of the phases, with their pull requests, gates and spend.',
  'yah board --html board.html',
)
  .option('--html [file]', 'one self-contained page, written to the file or to stdout')
  .option('--offline', 'do not ask GitHub')
  .action(async (options: Options) => {
    const { html, json, cwd } = options;
    const board = await readBoard(requireCheckout(cwd), options);
    const { stdout, env } = process;
    const width = Math.max(2, stdout.columns || Number.parseInt(env.COLUMNS ?? '', 10) || PIPE_WIDTH);
    if (typeof html === 'string') {
      writeAtomically(resolve(cwd, html), boardAsPage(board));
      notify(`Wrote ${resolve(cwd, html)}`);
    }
    if (html === true && !json) print(boardAsPage(board));
    else if (!html || json) report(options, board, () => boardAsText(board, { width, colour: hasColour() }));
    // A request that GitHub never answered would keep the process waiting.
    stdout.write('', () => process.exit());
  });

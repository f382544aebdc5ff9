import { resolve } from 'node:path';
import { Option } from 'commander';
import { writeAtomically } from '../../base/files/write.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { withMask } from '../../session/board/board.ts';
import { boardAsPage } from '../../session/board/page.ts';
import { paneLines } from '../../session/board/pane.ts';
import { readBoard } from '../../session/board/read.ts';
import { boardAsText } from '../../session/board/terminal.ts';

import { type CommonOptions, numberWhere, reportingCommand } from '../command.ts';
import { hasColour, notify, print, report } from '../output.ts';

interface BoardFlags extends CommonOptions {
  html?: string | true;
  offline?: boolean;
  live?: boolean;
  port?: number;
  pane?: boolean;
}

const PIPE_WIDTH = 80;

export default reportingCommand(
  'board',
  'Show a kanban of the phases, with their pull requests, gates and spend.',
  'yah board --live',
)
  .addOption(
    new Option(
      '--live',
      "serve the board on loopback, following the run, with each phase's log, proof and pictures",
    ).conflicts('html'),
  )
  .addOption(
    new Option('--port <number>', 'the port for --live (default: any free one)')
      .argParser(numberWhere('a port, from 1 to 65535', (port) => Number.isInteger(port) && port > 0 && port < 65_536))
      .implies({ live: true })
      .conflicts('html'),
  )
  .addOption(new Option('--pane', "the lines of the mod's pane").hideHelp())
  .option('--html [file]', 'one self-contained page, written to the file or to stdout')
  .option('--offline', 'do not ask GitHub')
  .action(async (options: BoardFlags) => {
    const { html, json, cwd } = options;
    const checkout = requireCheckout(cwd);
    if (options.live) {
      const [{ LiveBoard }, { serveBoard }] = await Promise.all([
        import('../../session/board/live.ts'),
        import('../../session/board/server.ts'),
      ]);
      const url = await serveBoard(new LiveBoard(checkout, options.offline), options.port);
      return report(options, { url }, () => `The board is at ${url}\nPress Ctrl-C to stop serving it.`);
    }
    let board = await readBoard(checkout, options);
    if (options.pane) return print(JSON.stringify(paneLines(board)));
    // A page is made to be passed on.
    if (html)
      board = withMask(board, (await (await import('../../base/secrets/secrets.ts')).readSecrets(checkout)).mask);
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

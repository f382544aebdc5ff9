import { clip } from '../../../action/src/map/escape.ts';
import { EXIT, Refusal } from '../base/errors.ts';
import type { Style } from '../base/text/terminal.ts';
import type { Screen } from '../run/reporter.ts';
import { paint } from './output.ts';

const CLEAR_LINE = '\r\x1b[K';

/** The first match wins. Lines are matched by their text, because `--follow` reads them back from a log. */
const LINE_STYLES: [RegExp, Style][] = [
  [/^ |^\[yah\] slice \d/, 'dim'],
  [/^\[yah\] stop, exit [08]:/, 'green'],
  [/^\[yah\] stop, /, 'amber'],
  [/^\[yah\] \S+: (PASS|#\d+ merged)/, 'green'],
  [/^\[yah\] \S+: (FAIL|CANNOT RUN|denied|checks fail)/, 'red'],
  [/^\[yah\] \S+: \/yah:resume/, 'bold'],
];

function painted(line: string): string {
  const style = LINE_STYLES.find(([pattern]) => pattern.test(line))?.[1];
  return style ? paint(style, line) : line;
}

/** Lines on stdout and, in a terminal, one live line under them. */
export function terminalScreen(): Screen {
  const { stdout } = process;
  const isLive = stdout.isTTY && process.env.TERM !== 'dumb';
  let status = '';
  // A terminal that has closed must not end the run half-way through its clean-up.
  stdout.removeAllListeners('error').on('error', () => {});
  const draw = (above: string) =>
    stdout.write(isLive ? CLEAR_LINE + above + clip(status, (stdout.columns || 80) - 1) : above);
  return {
    line: (text) => void draw(`${painted(text)}\n`),
    status(text) {
      status = text;
      if (isLive) draw('');
    },
  };
}

/** Aborts on Ctrl-C, a closed terminal or a kill, so that the command can end its agents and keep its work. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const reasons = { SIGINT: 'interrupted by Ctrl-C', SIGHUP: 'its terminal closed', SIGTERM: 'asked to stop' };
  for (const [signal, reason] of Object.entries(reasons)) {
    // Node resets the signal that nohup ignores. If output goes to a file, a closed terminal must not stop the command.
    const matters = signal !== 'SIGHUP' || process.stdout.isTTY;
    process.on(signal, () => {
      if (!matters) return;
      // A second Ctrl-C exits at once. A run's watchdog process then cleans up.
      if (controller.signal.aborted && signal === 'SIGINT') process.exit(EXIT.interrupted);
      controller.abort(new Refusal(reason, EXIT.interrupted));
    });
  }
  return controller.signal;
}

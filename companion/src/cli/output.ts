import { plainLine } from '../../../action/src/map/escape.ts';
import { type Style, styled } from '../base/text/terminal.ts';

export function print(text: string): void {
  if (text !== '') process.stdout.write(`${text}\n`);
}

/** Progress and warnings go to stderr, so that stdout stays fit for a pipe. */
export function notify(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function reportText<T>(options: { json?: boolean }, value: T, render: (value: T) => string): string {
  return options.json ? JSON.stringify(value, null, 2) : render(value);
}

export function report<T>(options: { json?: boolean }, value: T, render: (value: T) => string): void {
  print(reportText(options, value, render));
}

/** Lines that hold other people's text, made safe for a terminal. Those that are false or empty are left out. */
export function asLines(lines: (string | false | undefined)[]): string {
  return lines.flatMap((line) => (line ? plainLine(line) : [])).join('\n');
}

export function printLines(lines: (string | false | undefined)[]): void {
  print(asLines(lines));
}

export function hasColour(): boolean {
  return process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

/** For stdout. The text must be clear without its colour too. */
export function paint(style: Style, text: string): string {
  return hasColour() ? styled(style, text) : text;
}

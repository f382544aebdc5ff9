import { type Style, styled } from '../base/text/terminal.ts';

export function hasColour(): boolean {
  return process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

/** For stdout. The words must say it all without the colour. */
export function paint(style: Style, text: string): string {
  return hasColour() ? styled(style, text) : text;
}

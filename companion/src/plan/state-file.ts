import { decodeText, isText } from '../base/files/text.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { findHome, type Home } from './home.ts';
import { notText, tooLarge } from './markdown/limits.ts';
import { parseState, type Reader, unreadable } from './markdown/read.ts';
import type { State } from './state.ts';

export interface Opened extends Home {
  reader: Reader;
  /** Empty when there is no file, and undefined when it is too large or not text. */
  text?: string;
}

export function openStateFile(checkout: Checkout): Opened {
  const home = findHome(checkout);
  const reader = { name: home.name, branch: currentBranch(checkout) };
  if (home.file && !(home.file.bytes && isText(home.file.bytes))) return { ...home, reader };
  return { ...home, reader, text: home.file?.bytes ? decodeText(home.file.bytes) : '' };
}

export function stateOf({ text, reader, file }: Pick<Opened, 'text' | 'reader' | 'file'>): State {
  if (text !== undefined) return parseState(text, reader);
  return unreadable(reader.name, file?.bytes ? notText(1) : tooLarge());
}

export async function readStateFile(checkout: Checkout): Promise<State> {
  return stateOf(openStateFile(checkout));
}

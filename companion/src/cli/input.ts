import { decodeText } from '../files/text.ts';

export const readStdin = async () => decodeText(Buffer.concat(await process.stdin.toArray()));

/** Free text: the words given, or stdin when there are none or only `-`, so that it need not pass through a shell. */
export async function textFrom(words: string[]): Promise<string> {
  const given = words.join(' ');
  return given === '-' || (words.length === 0 && !process.stdin.isTTY) ? readStdin() : given;
}

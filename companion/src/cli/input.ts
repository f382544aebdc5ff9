import { decodeText, requireSize, requireText } from '../base/files/text.ts';

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    requireSize('The text on stdin', bytes);
    chunks.push(chunk);
  }
  return decodeText(requireText(Buffer.concat(chunks), 'The text on stdin'));
}

/** Free text: the words given, or stdin when there are none or only `-`, so that it need not pass through a shell. */
export async function textFrom(words: string[]): Promise<string> {
  const given = words.join(' ');
  return given === '-' || (words.length === 0 && !process.stdin.isTTY) ? readStdin() : given;
}

import { decodeText } from '../files/text.ts';
import { Refusal } from '../refusal.ts';

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const ENCODINGS: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => utf16(`\uFEFF${text}`),
  (text) => utf16(`\uFEFF${text}`).swap16(),
  utf16,
  (text) => utf16(text).swap16(),
  windows1252,
];

function windows1252(text: string): Buffer {
  const upperHalf = decodeText(Buffer.from(Array.from({ length: 128 }, (_, index) => 128 + index)));
  return Buffer.from(
    [...text].map((each) => (upperHalf.includes(each) ? 128 + upperHalf.indexOf(each) : each.charCodeAt(0))),
  );
}

/** `text` in the encoding that `original` has, so that what an edit did not touch keeps its bytes. */
export function encodeLike(original: Buffer | undefined, text: string, name: string): Buffer {
  if (!original) return Buffer.from(text);
  const before = decodeText(original);
  const bytes = ENCODINGS.find((encode) => encode(before).equals(original))?.(text);
  if (bytes && decodeText(bytes) === text) return bytes;
  throw new Refusal(`${name} is not saved as UTF-8, and this edit would garble it. Save it as UTF-8 and try again.`);
}

import { asCommitText } from '../map/escape.ts';
import { findMarkers, replaceSpans } from '../map/markers.ts';
import { withSection } from '../map/section.ts';
import { digestOf, type ProsePart, partsOf } from './parts.ts';

/** A pull request's body without what yah keeps in it, as the message of a squash commit. */
export function descriptionOf(body: string): string {
  const sections = findMarkers(body).flatMap(({ name }) => (name.startsWith('/') ? name.slice(1) : []));
  const prose = sections.reduce((text, name) => withSection(text, name, undefined), body);
  const parts = partsOf(prose);
  const plain = replaceSpans(prose, parts, (index) => withoutEscapes(parts[index] as ProsePart));
  return replaceSpans(plain, findMarkers(plain), () => '')
    .replaceAll('\r\n', '\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** Only yah's own lines were escaped. A backslash in a person's line is theirs, and stays. */
function withoutEscapes({ lines, digests }: ProsePart): string {
  const texts = lines.map((line, at) => (digests.includes(digestOf(line)) ? asCommitText(line, lines[at - 1]) : line));
  return texts.join('\n');
}

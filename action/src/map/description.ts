import { findMarkers, replaceSpans } from './markers.ts';
import { withSection } from './section.ts';

/** A pull request's body without what yah keeps in it, as the message of a squash commit. */
export function descriptionOf(body: string): string {
  const sections = findMarkers(body).flatMap(({ name }) => (name.startsWith('/') ? name.slice(1) : []));
  const prose = sections.reduce((text, name) => withSection(text, name, undefined), body);
  return replaceSpans(prose, findMarkers(prose), () => '')
    .replaceAll('\r\n', '\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

import { addBlock, findMarkers, type Marker, newlineOf, replaceSpans } from './markers.ts';

/** What stands between `<!-- yah:NAME -->` and `<!-- /yah:NAME -->`, with LF line endings. */
export function readSection(text: string, name: string): string | undefined {
  const [first] = findSections(text, name).sections;
  return first && text.slice(first.opening.end, first.closing.start).replaceAll('\r\n', '\n').trim();
}

/**
 * Puts `content` between the named markers, or takes the section out when it is undefined.
 * Every byte outside the markers stays, and a second call changes nothing.
 */
export function withSection(text: string, name: string, content: string | undefined): string {
  const { sections, hasOrphans } = findSections(text, name);
  const marked = (...inside: string[]) =>
    [`<!-- yah:${name} -->`, ...inside, `<!-- /yah:${name} -->`].join('\n').replace(/\r?\n/g, newlineOf(text));
  const section = content === undefined ? undefined : marked('', content.trim(), '');
  if (sections.length === 0) return section === undefined ? text : addBlock(text, section);

  // Two markers that lost their partners could pair up once this section is gone, and would enclose the author's text.
  const removed = hasOrphans ? marked() : '';
  const spans = sections.map(({ opening, closing }) => ({ start: opening.start, end: closing.end }));
  return replaceSpans(text, spans, (index) => (index === 0 ? (section ?? removed) : removed));
}

/** Only neighbours pair up, so a marker that lost its partner never claims the text after it. */
function findSections(text: string, name: string) {
  const markers = findMarkers(text).filter(
    (marker) => marker.payload === '' && (marker.name === name || marker.name === `/${name}`),
  );
  const sections = markers.flatMap((opening, index): { opening: Marker; closing: Marker }[] => {
    const closing = markers[index + 1];
    return opening.name === name && closing?.name === `/${name}` ? [{ opening, closing }] : [];
  });
  return { sections, hasOrphans: markers.length > sections.length * 2 };
}

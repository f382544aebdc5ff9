import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSection, withSection } from '../../../action/src/map/section.ts';
import { seededRuns } from '../../rig/seeded.ts';
import { LOADED_TEXTS } from './samples.ts';

const [OPEN, CLOSE] = ['<!-- yah:map -->', '<!-- /yah:map -->'];
const NEW = `${OPEN}\n\nnew\n\n${CLOSE}`;
const OLD = `${OPEN}\nold\n${CLOSE}`;

test.each([
  ['an empty body', '', NEW],
  ['a body with no section', 'snake_case  \n* #12', `snake_case  \n* #12\n\n${NEW}`],
  ['a section between other text', `a\n${OLD}\nb`, `a\n${NEW}\nb`],
  ['CRLF', `a\r\n${OPEN}\r\nold\r\n${CLOSE}\r\nb`, `a\r\n${NEW.replaceAll('\n', '\r\n')}\r\nb`],
  ['a placeholder on one line', `a ${OPEN}${CLOSE} b`, `a ${NEW} b`],
  ['markers typed without spaces', '<!--yah:map-->\n<!--/yah:map-->', NEW],
  ['a second copy', `${OLD}\nmine\n${OLD}\nmore`, `${NEW}\nmine\n\nmore`],
  ['an opening with no end', `${OPEN}\nmine`, `${OPEN}\nmine\n\n${NEW}`],
  ['an opening with no end before a section', `${OPEN}\nmine\n${OLD}`, `${OPEN}\nmine\n${NEW}`],
  ['an end before an opening', `${CLOSE}\nmine\n${OPEN}`, `${CLOSE}\nmine\n${OPEN}\n\n${NEW}`],
  ['a fence left open', '```\nlog', `${NEW}\n\n\`\`\`\nlog`],
  ['a comment left open', '<!-- hint', `<!-- hint\n\n${NEW}`],
  ['a fence inside a template comment', `<!--\n\`\`\`\n-->\n${OLD}`, `<!--\n\`\`\`\n-->\n${NEW}`],
  ['a fence in a list item', `- \`\`\`\n  x\n  \`\`\`\n${OLD}`, `- \`\`\`\n  x\n  \`\`\`\n${NEW}`],
])('splices into %s', (_, body, expected) => {
  expect(withSection(body, 'map', 'new')).toBe(expected);
});

test.each([
  ['a fence', `\`\`\`md\n${OLD}\n\`\`\``],
  ['a longer fence around a shorter one', `\`\`\`\`\n\`\`\`\n${OLD}\n\`\`\`\n\`\`\`\``],
  ['a tilde fence', `~~~\n${OLD}\n~~~`],
  ['code spans', `Between \`${OPEN}\` and \`${CLOSE}\`.`],
  ['a line that would become a fence', `\`\`\`${OPEN} ${CLOSE}\``],
  ['a block quote', `> ${OPEN}\n> old\n> ${CLOSE}`],
  ['a block quote in a list', `- > ${OPEN}\n  > old\n  > ${CLOSE}`],
  ['indented code', `    ${OPEN}\n    old\n    ${CLOSE}`],
  ['backslashes', `From \\${OPEN} to \\${CLOSE}.`],
])('markers quoted in %s are the author’s text', (_, body) => {
  expect(readSection(body, 'map')).toBeUndefined();
  expect(withSection(body, 'map', 'new')).toBe(`${body}\n\n${NEW}`);
});

test('a line of backticks that has another further on opens no fence', () => {
  const line = `${'`'.repeat(60_000)}a\``;
  expect(withSection(`${line}\n${OLD}`, 'map', 'new')).toBe(`${line}\n${NEW}`);
});

test('content that looks like a replacement pattern goes in as it is', () => {
  expect(readSection(withSection(OLD, 'map', "$& $' $1"), 'map')).toBe("$& $' $1");
});

test('taking a section out from between two orphans does not hand them the text around it', () => {
  const removed = withSection(`${OPEN}\nmine\n${OLD}\nalso mine\n${CLOSE}`, 'map', undefined);
  expect(withSection(removed, 'map', 'new')).toBe(`${OPEN}\nmine\n${NEW}\nalso mine\n${CLOSE}`);
});

const CONTENT = '<details>\n\n```diff\n+ a\n```\n\n</details>';
const bodyOf = (parts: string[]) =>
  fc
    .array(fc.constantFrom(...parts, '\n', '\n', '\n\n', '\n```\n'), { maxLength: 30 })
    .map((picked) => picked.join(''));

test('any body settles after one write, and a later write changes only the section', () => {
  fc.assert(
    fc.property(bodyOf([...LOADED_TEXTS, OPEN, CLOSE, `\n${OPEN}\n`, `\n${CLOSE}\n`]), (body) => {
      const first = withSection(body, 'map', `${CONTENT}\n\nfirst`);
      expect(readSection(first, 'map')).toBe(`${CONTENT}\n\nfirst`);
      expect(withSection(first, 'map', `${CONTENT}\n\nsecond`)).toBe(first.replace('first', 'second'));
    }),
    seededRuns(3000),
  );
});

test('every byte survives in a body whose markers never pair up', () => {
  const unpaired = fc.constantFrom(OPEN, CLOSE).chain((lost) => bodyOf(LOADED_TEXTS.filter((text) => text !== lost)));
  fc.assert(
    fc.property(unpaired, (body) => {
      expect(withSection(withSection(body, 'map', CONTENT), 'map', 'second')).toContain(body);
      expect(withSection(withSection(body, 'map', CONTENT), 'map', undefined)).toContain(body);
    }),
    seededRuns(1000),
  );
});

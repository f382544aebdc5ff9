import fc from 'fast-check';
import { toString as textOf } from 'mdast-util-to-string';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { expect, test } from 'vitest';
import {
  blockText,
  clip,
  codeBlock,
  inlineCode,
  inlineProse,
  inlineText,
  plainLine,
} from '../../../action/src/map/escape.ts';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { withRecord } from '../../../action/src/map/record.ts';
import { statusComment } from '../../../action/src/map/status-comment.ts';
import { mapAsText } from '../../../action/src/map/text.ts';
import { loadedText, pullOf, recordOf, seeded } from './samples.ts';

const parser = unified().use(remarkParse).use(remarkGfm);
const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
const typesIn = (markdown: string) => nodesIn(parser.parse(markdown)).map(({ type }) => type);
const visible = (text: string) =>
  text
    .replace(/[\u200b\u202e]/g, '')
    .replace(/[\p{Cc}\u2028\s]+/gu, ' ')
    .trim();
const shown = (markdown: string) => visible(textOf(parser.parse(markdown), { includeHtml: false }));

const CLOSES = /(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+([\w/.-]*#\d|GH-\d|https?:\/\/)/i;
const COMMANDS = /^\s*::|##\[/m;

test('a line of text renders as itself and as nothing else', () => {
  fc.assert(
    fc.property(loadedText, (text) => {
      expect(shown(inlineText(text))).toBe(visible(text));
      expect(typesIn(inlineText(text)).filter((type) => !['root', 'paragraph', 'text'].includes(type))).toEqual([]);
    }),
    seeded,
  );
});

test.each([inlineText, inlineCode])('%o keeps a table cell one cell', (escaper) => {
  fc.assert(
    fc.property(loadedText, (text) => {
      const [, row] = parser.parse(`| a | b |\n|-|-|\n| ${escaper(text)} | end |`).children[0].children;
      expect(row.children.map((cell) => visible(textOf(cell, { includeHtml: false })))).toEqual([visible(text), 'end']);
    }),
    seeded,
  );
});

test('several lines stay paragraphs, with at most code in them', () => {
  fc.assert(
    fc.property(loadedText, (text) => {
      const others = nodesIn(parser.parse(blockText(text))).filter(
        ({ type, value }) => !['root', 'paragraph', 'text', 'inlineCode'].includes(type) && !/^<\/?code>$/.test(value),
      );
      expect(others).toEqual([]);
    }),
    seeded,
  );
});

test('nothing in a code block ends it', () => {
  fc.assert(
    fc.property(loadedText, (text) => {
      const [code, ...rest] = parser.parse(`${codeBlock(text)}\nafter`).children;
      expect([visible(code.value), rest.map(({ type }) => type)]).toEqual([visible(text), ['paragraph']]);
    }),
    seeded,
  );
});

test.each([inlineText, inlineProse, inlineCode, blockText, codeBlock])(
  '%o leaves no marker, closing keyword or workflow command in the raw text',
  (escaper) => {
    fc.assert(
      fc.property(loadedText, (text) => {
        for (const live of [/<!--/, CLOSES, COMMANDS]) expect(escaper(text)).not.toMatch(live);
      }),
      seeded,
    );
  },
);

test('a whole body and comment have the same parts whatever the plan says, and mention or close nothing', () => {
  const draw = (text: string) => {
    const map = mapOfPull(pullOf(text), [], ['main']);
    const gates = [{ name: text, kind: 'wait', reason: text, clears: text }];
    const comment = statusComment({ headline: text, gates, notes: [text], map });
    return { map, page: `${bodyWithMap(withRecord('', recordOf(text)), map)}\n\n${comment}` };
  };
  const partsOf = (nodes) =>
    nodes
      .filter(({ type, value }) => !['text', 'inlineCode'].includes(type) && !/^<\/?code>$/.test(value))
      .map(({ type, value, lang }) => (type === 'html' ? value.match(/<\/?[\w!-]+/g).join() : (lang ?? type)));
  const plain = partsOf(nodesIn(parser.parse(draw('plain').page)));
  fc.assert(
    fc.property(loadedText, (loaded) => {
      const { map, page } = draw(`${loaded}z`);
      const nodes = nodesIn(parser.parse(page));
      expect(partsOf(nodes)).toEqual(plain);
      const prose = nodes.flatMap(({ type, value }) => (type === 'text' || type === 'html' ? value : []));
      expect(new Set(prose.join('\n').match(/@\w|#\d+|GH-\d/g))).toEqual(new Set(['#7']));
      for (const live of [CLOSES, COMMANDS]) expect(page).not.toMatch(live);
      expect(mapAsText(map).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    }),
    { ...seeded, numRuns: 60 },
  );
});

test.each([
  ['Add snake_case keys (v2.1), Q & A', 'Add snake_case keys (v2.1), Q & A'],
  ['Run `npm test` first', 'Run `npm test` first'],
  ['支払い é 😀', '支払い é 😀'],
])('ordinary prose is left readable: %s', (text, markdown) => {
  expect(inlineProse(text)).toBe(markdown);
});

test('a terminal line keeps its indent and loses its control characters', () => {
  expect(plainLine('  a\u001b[2J\nb::c')).toBe('  a [2J b::c');
});

test('clipping never splits a character', () => {
  expect([clip('abc', 3), clip('abcd', 3), clip('a😀b', 3)]).toEqual(['abc', 'ab…', 'a…']);
});

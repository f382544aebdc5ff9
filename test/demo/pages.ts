// Reads the manual's pages, for the tests that hold them to what the product does.
import { readFileSync } from 'node:fs';
import { toString as textOf } from 'mdast-util-to-string';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { projectPath } from '../rig/project.ts';

/** A page's paragraphs, quotes and code blocks, in order. */
export function blocksOf(page: string) {
  const { children } = unified()
    .use(remarkParse)
    .parse(readFileSync(projectPath(page), 'utf8'));
  return children.map((node) => ({ type: node.type, lang: node.lang, text: textOf(node) }));
}

/** The first line of the page's excerpt that the output does not have in that order. `…` stands for any text. */
export function firstMissingLine(excerpt: string, output: string) {
  const printed = output.split('\n').values();
  return excerpt.split('\n').find((line) => {
    const pattern = new RegExp(`^${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
    for (const each of printed) if (pattern.test(each)) return false;
    return true;
  });
}

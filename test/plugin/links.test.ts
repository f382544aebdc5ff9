import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectPath } from '../rig/project.ts';

const manual = readdirSync(projectPath('docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []));
const prose = (page: string) => readFileSync(projectPath(page), 'utf8').replace(/^ *(`{3,})[\s\S]*?^ *\1/gm, '');

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page: string) =>
  [
    ...prose(page)
      .replace(/`.+?`/g, '')
      .matchAll(/(?:\]\(|src=")(?!https:)([^)"#]*)#?([^)"]*)/g),
  ].map(([, path, anchor]) => ({
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

test.each(['README.md', ...manual])('each link in %s leads somewhere', (page) => {
  const dead = linksOf(page).filter(
    ({ target, anchor }) => !existsSync(projectPath(target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(dead).toEqual([]);
});

test('the README lists every page of the manual', () => {
  expect(linksOf('README.md').map(({ target }) => target)).toEqual(
    expect.arrayContaining(manual.map((page) => join(page))),
  );
});

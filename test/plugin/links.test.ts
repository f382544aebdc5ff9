import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../rig/for-test.ts';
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

test.each(['README.md', 'CHANGELOG.md', ...manual])('each link in %s leads somewhere', (page) => {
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

test("each address in yah's own repository that init writes is a file there", async () => {
  const repo = await sandboxForTest().repo();
  const { all } = await repo.yah(['init', '--dry-run', '--judge', '--build', '--action', 'acme/you-are-here@v1']);
  const paths = [...all.matchAll(/https:\S+\/acme\/you-are-here\/(?:blob\/)?v1\/([^\s#]+)/g)].map(([, path]) => path);
  expect(paths, all).toContain('docs/yah.schema.json');
  expect(paths.filter((path) => !existsSync(projectPath(path)))).toEqual([]);
});

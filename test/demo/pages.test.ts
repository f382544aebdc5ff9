import { expect, test } from 'vitest';
import { blocksOf, firstMissingLine } from './pages.ts';

test('an excerpt is missing if a line differs or is out of order', () => {
  expect(firstMissingLine('P1 at …\nP2 (done)', 'P1 at 1fe574b\nmore\nP2 (done)')).toBeUndefined();
  expect(firstMissingLine('P1\nP2', 'P2\nP1')).toBe('P2');
  expect(firstMissingLine('P1', 'P1 failed')).toBe('P1');
});

test("the README installs yah with the commands that the tutorial's test runs", () => {
  const afterCloning = (page: string) =>
    blocksOf(page)
      .find(({ text }) => text.startsWith('git clone'))
      .text.split('\n')
      .slice(1)
      .map((line) => line.replace(/ +#.*| --tier.*/, ''));
  expect(afterCloning('README.md')).toContain('npm install -g ./you-are-here');
  expect(afterCloning('README.md')).toEqual(afterCloning('docs/tutorial.md'));
});

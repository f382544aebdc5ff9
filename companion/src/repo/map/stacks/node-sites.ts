// The scripts that compile Markdown into a site, which a dead link or a stray tag can break.
import { quote } from '../../../base/text/shell.ts';
import { within } from '../../paths.ts';
import type { Site } from '../map.ts';
import type { Tree } from '../tree.ts';
import { factsOf, type Scripts } from './node-scripts.ts';

/** These make a page of every document in a folder. */
const OF_EVERY_PAGE = /^(vitepress|vuepress(-\w+)?) build\b|^(@11ty\/)?eleventy\b/;
const OF_CONTENT = /^(docusaurus|astro|rspress|gatsby) build\b/;
/** These compile documents only with a plugin. */
const OF_AN_APP = /^(next|vite|nux[ti]|remix|react-router|storybook) (build|generate)\b/;
const PLUGIN = /mdx|mdsvex|markdoc|nextra|fumadocs|contentlayer|velite|^@nuxt\/content$|plugin-(vue-)?(markdown|md)$/;
const KEEPS_RUNNING = /(^| |--)(dev|serve|preview|start|watch)( |$)|^(http-server|live-server|sirv)\b/;

export function sitesOf(tree: Tree, cwd: string, scripts: Scripts, runner: string, libraries: string[]): Site[] {
  const hasPlugin = libraries.some((name) => PLUGIN.test(name));
  const isBuilder = (line: string) =>
    OF_EVERY_PAGE.test(line) || OF_CONTENT.test(line) || (hasPlugin && OF_AN_APP.test(line));
  const isPlain = (name: string) => Number(name === 'build') * 2 + Number(name.includes('build'));
  const sites = new Map<string, Site>();
  const names = [...scripts]
    .filter(([name, text]) => /build|generate|eleventy/.test(name + text))
    .map(([name]) => name);
  for (const name of names.sort((a, b) => isPlain(b) - isPlain(a))) {
    const { steps, publishes, hollow } = factsOf(name, scripts);
    if (publishes || hollow || steps.some((words) => KEEPS_RUNNING.test(words.join(' ')))) continue;
    for (const words of steps.filter((each) => isBuilder(each.join(' ')))) {
      const [program, , operand = '.'] = words;
      const folder = within(cwd, tree.hasFolder(cwd, operand) ? operand : '.');
      // With no pages of its own, it is the `website` beside a repository's `docs`.
      const beside = program === 'docusaurus' && !tree.hasFolder(folder, 'docs') ? [within(folder, '../docs')] : [];
      const run = `${runner} ${quote(name)}`;
      const hasEveryPage = OF_EVERY_PAGE.test(words.join(' '));
      const key = `${program} ${folder}`;
      if (!sites.has(key)) sites.set(key, { run, folders: [folder, ...beside], hasEveryPage });
    }
  }
  return [...sites.values()];
}

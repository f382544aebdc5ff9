// Gradle's manifests are programs, so they are read as tokens. A module that a script includes
// by computing its name stays unknown; its files then belong to the root, which checks everything.
import { groupBy } from '../../../base/collections.ts';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, isInside, within } from '../../paths.ts';
import { commandsOf, type FoundProject, folderName, type Tree, wrapperOr } from '../tree.ts';

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w.$]+|\S/g;
const SOURCE_SETS = ['main', 'test'].flatMap((set) =>
  ['java', 'kotlin', 'groovy', 'scala'].map((language) => `src/${set}/${language}`),
);

const tokensOf = (text: string) => (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
const stringOf = (token = '') => (/^["']/.test(token) ? token.slice(1, -1) : undefined);
const absolute = (name: string) => (name.startsWith(':') ? name : `:${name}`);

export function detectGradle(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const scripts = groupBy(tree.named(/\.gradle(\.kts)?$/), folderOf);
  const isSettings = (path: string) => /(^|\/)settings\.gradle(\.kts)?$/.test(path);
  const tokensIn = (folder: string, settings: boolean) =>
    (scripts.get(folder) ?? [])
      .filter((path) => isSettings(path) === settings)
      .flatMap((path) => tokensOf(tree.text(path)));

  for (const source of tree.heads(/^(settings|build)\.gradle(\.kts)?$/)) {
    const root = folderOf(source);
    // An inner build, such as buildSrc, is run by the outer one unless it brings its own wrapper.
    if (projects.some(({ path }) => path === root || (isInside(root, path) && !tree.find(root, 'gradlew')))) continue;
    const gradle = wrapperOr(tree, root, 'gradlew', 'gradle');
    const settings = tokensIn(root, true);
    const rootName = stringOf(settings[settings.indexOf('rootProject.name') + 2]) ?? folderName(root);
    const folders = new Map([[':', root], ...modulesOf(settings, root)]);
    const byAccessor = new Map([...folders.keys()].map((name) => [accessorOf(name), name]));
    const usedBy = (tokens: string[]) => referencesIn(tokens, byAccessor).flatMap((name) => folders.get(name) ?? []);
    const rootScript = tokensIn(root, false);
    // A root script that configures its modules may give any of them the dependencies that it names.
    const configuresAll = rootScript.some(
      (token, at) => /^(sub|all)projects$/.test(token) || (token === 'project' && rootScript[at + 4] === '{'),
    );
    const shared = configuresAll ? usedBy(rootScript.filter((_, at) => rootScript[at + 2] !== '{')) : [];

    const members = [...folders]
      .filter(([, path]) => tree.hasFolder(path, '.'))
      .map(([name, path]) => {
        const task = tree.hasFolder(path, 'src/commonMain')
          ? 'allTests'
          : tree.hasFolder(path, ...SOURCE_SETS) && 'test';
        const target = task ? quote(`${name === ':' ? '' : name}:${task}`) : undefined;
        const dependsOn = [...usedBy(tokensIn(path, false)), ...shared];
        return { name: name === ':' ? rootName : name, path, dependsOn, target };
      });
    const tasks = new Set(members.flatMap(({ target }) => target?.match(/:(\w+)\W?$/)?.[1] ?? []));
    const hasCode = tree.paths.some((path) => /\.(java|kt|groovy|scala)$/.test(path) && isInside(path, root));
    const run = `${gradle} ${[...tasks].sort().join(' ') || 'test'}`;
    const commands = commandsOf(root, [['test', run, hasCode ? source : undefined]]);
    projects.push({ path: root, tools: ['gradle'], commands, members });
  }
  return projects;
}

/** Each included module's name and folder. */
function modulesOf(tokens: string[], root: string): Map<string, string> {
  const modules = new Map<string, string>();
  tokens.forEach((token, at) => {
    if (token === 'include') {
      for (let next = at + 1; /^["'(,[]/.test(tokens[next] ?? ''); next++) {
        const name = stringOf(tokens[next]);
        if (name && !name.includes('$')) modules.set(absolute(name), within(root, name.replaceAll(':', '/')));
      }
    } else if (token === '.projectDir' || token === '.name') {
      const name = absolute(stringOf(tokens[at - 2]) ?? '');
      const value = tokens.slice(at + 1, at + 9).flatMap((each) => stringOf(each) ?? [])[0];
      const folder = modules.get(name);
      if (value === undefined || folder === undefined) return;
      if (token === '.projectDir') modules.set(name, within(root, value.replace(/^\$\{?(root|settings)Dir\}?/, '.')));
      else if (modules.delete(name)) modules.set(name.replace(/[^:]*$/, value), folder);
    }
  });
  return modules;
}

/** `:core:data-test` is also written `projects.core.dataTest`. */
function accessorOf(name: string): string {
  return `projects${name.replaceAll(':', '.').replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase())}`;
}

/** The modules named by `project(":a")`, `project(path: ":a")` and accessors. */
function referencesIn(tokens: string[], byAccessor: Map<string, string>): string[] {
  return tokens.flatMap((token, at) => {
    if (!/(^|\.)project$/.test(token) || tokens[at + 1] !== '(') return byAccessor.get(token) ?? [];
    const name = stringOf(tokens[at + (tokens[at + 2] === 'path' ? 4 : 2)]);
    return name ? absolute(name) : [];
  });
}

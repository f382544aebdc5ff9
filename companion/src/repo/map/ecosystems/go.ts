import { quote } from '../../../base/text/shell.ts';
import { folderOf, seenFrom, upwardFrom, within } from '../../paths.ts';
import { commandsOf, type FoundProject, folderName, type Tree } from '../tree.ts';

/** Folders that the go command leaves out of `./...`. */
const SKIPPED = /(^|\/)(testdata|vendor|[._][^/]+)(\/|$)/;

/** Each module is a project. Its packages depend on each other only by imports, which are read elsewhere. */
export function detectGo(tree: Tree): FoundProject[] {
  const listed = tree
    .heads('go.work')
    .flatMap((work) => directives(tree.text(work), 'use').map((use) => within(folderOf(work), use)));
  const modules = new Set(tree.named('go.mod').map(folderOf));
  const roots = [...new Set([...tree.heads('go.mod').map(folderOf), ...listed])].filter((path) => modules.has(path));
  const nameOf = (root: string) => directives(tree.text(within(root, 'go.mod')), 'module')[0] ?? folderName(root);
  const folders = new Set(tree.paths.filter((path) => path.endsWith('.go')).map(folderOf));

  const parents = new Set([...folders].flatMap((folder) => upwardFrom(folder).slice(1)));

  return roots.map((root) => {
    const source = within(root, 'go.mod');
    const own = [...folders].filter(
      (folder) =>
        upwardFrom(folder).find((each) => modules.has(each)) === root && !SKIPPED.test(seenFrom(root, folder)),
    );
    const required = directives(tree.text(source), 'require');
    const members = [...new Set([root, ...own])].map((path) => {
      const inner = seenFrom(root, path);
      // Named alone, a package that build tags exclude is an error, whereas a wildcard passes over it.
      const target = quote(`${path === root ? '.' : `./${inner}`}${parents.has(path) ? '' : '/...'}`);
      const dependsOn = path === root ? roots.filter((other) => required.includes(nameOf(other))) : [];
      return { name: within(nameOf(root), inner), path, dependsOn, target: folders.has(path) ? target : undefined };
    });
    const commands = commandsOf(root, [['test', 'go test ./...', own.length > 0 ? source : undefined]]);
    return { path: root, tools: listed.includes(root) ? ['go', 'go.work'] : ['go'], commands, members };
  });
}

/** The first operand of each use of a directive in go.mod or go.work, on one line or in a block. */
function directives(text: string, verb: string): string[] {
  const operands: string[] = [];
  let block: string | undefined;
  for (const line of text.split('\n')) {
    const tokens: string[] = line.match(/"[^"]*"|`[^`]*`|\/\/.*|[()]|(?:(?!\/\/)[^\s()])+/g) ?? [];
    const [first, second] = tokens.filter((token) => !token.startsWith('//'));
    if (tokens.includes(')')) block = undefined;
    else if (second === '(') block = first;
    else if ((block ?? first) === verb)
      operands.push(...[block ? first : second].flatMap((token) => token?.replace(/^["`]|["`]$/g, '') ?? []));
  }
  return operands;
}

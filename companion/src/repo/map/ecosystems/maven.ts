import type { XmlElement } from '@rgrove/parse-xml';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, seenFrom, within } from '../../paths.ts';
import { commandsOf, type FoundProject, folderName, type Member, type Tree, wrapperOr } from '../tree.ts';
import { childrenOf, descendantsOf, readXml, textOf } from '../xml.ts';

export function detectMaven(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const found = new Map<string, { pom?: XmlElement; self: Member }>();

  for (const source of tree.heads('pom.xml')) {
    const root = folderOf(source);
    if (found.has(root)) continue;
    const maven = `${wrapperOr(tree, root, 'mvnw', 'mvn')} -B test`;
    const members: Member[] = [];
    projects.push({ path: root, tools: ['maven'], commands: commandsOf(root, [['test', maven, source]]), members });

    // The modules of a profile are not in the default build, so they stand alone.
    const folders = new Set([root]);
    for (const path of folders) {
      const pom = readXml(tree, within(path, 'pom.xml'));
      for (const module of childrenOf(pom, 'modules').flatMap((modules) => childrenOf(modules))) {
        const folder = within(path, module.text.trim().replace(/\/?pom\.xml$/, ''));
        if (tree.find(folder, 'pom.xml')) folders.add(folder);
      }
      const name = textOf(pom, 'artifactId') ?? folderName(path);
      const target = `-pl ${quote(path.startsWith(root) || root === '.' ? seenFrom(root, path) : `:${name}`)}`;
      const self = { name, path, dependsOn: [], target };
      members.push(self);
      found.set(path, { pom, self });
    }
  }

  const byArtifact = new Map([...found.values()].map((each) => [each.self.name, each]));
  const groupOf = (pom?: XmlElement) => textOf(pom, 'groupId') ?? textOf(childrenOf(pom, 'parent')[0], 'groupId');
  for (const { pom, self } of found.values()) {
    // A managed version is no dependency until a module asks for it, except for an imported list of them.
    const managed = new Set(
      descendantsOf(pom, 'dependencyManagement').flatMap((each) => descendantsOf(each, 'dependency')),
    );
    const used = ['parent', 'dependency', 'plugin', 'path', 'artifactItem'].flatMap((name) => descendantsOf(pom, name));
    self.dependsOn = used.flatMap((reference) => {
      const other = byArtifact.get(textOf(reference, 'artifactId') ?? '');
      const group = textOf(reference, 'groupId') ?? '';
      const isSame = other && (group.includes('${') || group === groupOf(other.pom));
      return isSame && (!managed.has(reference) || textOf(reference, 'scope') === 'import') ? other.self.path : [];
    });
  }
  return projects;
}

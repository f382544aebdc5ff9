import type { XmlElement } from '@rgrove/parse-xml';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, seenFrom, within } from '../../paths.ts';
import type { BuildProject, Package } from '../map.ts';
import { commandsOf, type Detected, folderName, type Tree, wrapperOr } from '../tree.ts';
import { childrenOf, descendantsOf, readXml, textOf } from '../xml.ts';

export function detectMaven(tree: Tree): Detected {
  const projects: BuildProject[] = [];
  const found = new Map<string, { pom?: XmlElement; self: Package }>();

  for (const source of tree.heads('pom.xml')) {
    const root = folderOf(source);
    if (found.has(root)) continue;
    const maven = `${wrapperOr(tree, root, 'mvnw', 'mvn')} -B test`;
    projects.push({
      path: root,
      stack: 'maven',
      tools: ['maven'],
      commands: commandsOf(root, [['test', maven, source]]),
    });

    // The modules of a profile are not in the default build, so they stand alone.
    const members = new Set([root]);
    for (const path of members) {
      const pom = readXml(tree, within(path, 'pom.xml'));
      for (const module of childrenOf(pom, 'modules').flatMap((modules) => childrenOf(modules))) {
        const folder = within(path, module.text.trim().replace(/\/?pom\.xml$/, ''));
        if (tree.find(folder, 'pom.xml')) members.add(folder);
      }
      const name = textOf(pom, 'artifactId') ?? folderName(path);
      const target = `-pl ${quote(path.startsWith(root) || root === '.' ? seenFrom(root, path) : `:${name}`)}`;
      found.set(path, {
        pom,
        self: { name, path, stack: 'maven', project: root, dependsOn: [], target, commands: [] },
      });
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
  return { projects, packages: [...found.values()].map(({ self }) => self) };
}

import { quote } from '../../../base/text/shell.ts';
import { isSample } from '../../areas.ts';
import { folderOf, seenFrom, stemOf, upwardFrom, within } from '../../paths.ts';
import type { BuildProject, Package } from '../map.ts';
import { commandsOf, type Detected, type Tree } from '../tree.ts';
import { descendantsOf, readXml } from '../xml.ts';

const PROJECT_FILE = /\.(cs|fs|vb)proj$/;
const REFERENCES = ['ProjectReference', 'Compile', 'Content', 'None', 'EmbeddedResource', 'Protobuf'];
const TEST_PACKAGE = /^(Microsoft\.NET\.Test\.Sdk|xunit(\.v3)?|NUnit|MSTest(\.TestFramework)?|TUnit)$/i;

export function detectDotnet(tree: Tree): Detected {
  const projects: BuildProject[] = [];
  const packages = new Map<string, Package>();
  const files = tree.named(PROJECT_FILE).filter((path) => !isSample(path));

  for (const head of [...tree.heads(/\.slnx?$/), ...files]) {
    const root = folderOf(head);
    const isSolution = !PROJECT_FILE.test(head);
    const listed = isSolution ? listedIn(tree, head).filter((path) => files.includes(path)) : [head];
    const members = listed.filter((path) => !packages.has(folderOf(path))).map((path) => readProject(tree, path, root));
    if (members.length === 0) continue;
    for (const { hasTests: _, ...member } of members) packages.set(member.path, member);
    if (!packages.has(root))
      packages.set(root, {
        name: stemOf(head),
        path: root,
        stack: 'dotnet',
        project: root,
        dependsOn: [],
        commands: [],
      });

    const commands = checksOf(
      head,
      members.some(({ hasTests }) => hasTests),
    );
    const beside = projects.find(({ path }) => path === root);
    if (beside) beside.commands.push(...commands);
    else projects.push({ path: root, stack: 'dotnet', tools: ['dotnet'], commands });
  }
  // A file that is linked in from another project's folder ties the two as a reference does.
  for (const each of packages.values())
    each.dependsOn = each.dependsOn.flatMap(
      (path) => upwardFrom(path).find((folder) => files.some((file) => folderOf(file) === folder)) ?? [],
    );
  return { projects, packages: [...packages.values()] };
}

function listedIn(tree: Tree, solution: string): string[] {
  const paths = solution.endsWith('.slnx')
    ? descendantsOf(readXml(tree, solution), 'Project').map(({ attributes }) => attributes.Path)
    : [...tree.text(solution).matchAll(/^Project\("[^"]*"\) *= *"[^"]*", *"([^"]*)"/gm)].map(([, path]) => path);
  return paths.map((path) => within(folderOf(solution), path ?? ''));
}

function readProject(tree: Tree, file: string, root: string): Package & { hasTests: boolean } {
  const path = folderOf(file);
  const xml = readXml(tree, file);
  const included = (name: string) => descendantsOf(xml, name).flatMap(({ attributes }) => attributes.Include ?? []);
  // Test packages are often added by a shared Directory.Build.props, which leaves only the name to go by.
  const isTestProject =
    included('PackageReference').some((name) => TEST_PACKAGE.test(name)) ||
    descendantsOf(xml, 'IsTestProject').some(({ text }) => text.trim() === 'true') ||
    /Tests?$/.test(stemOf(file));
  const dependsOn = REFERENCES.flatMap(included).map((reference) => folderOf(within(path, reference)));
  return {
    name: stemOf(file),
    path,
    stack: 'dotnet',
    project: root,
    dependsOn,
    commands: [],
    hasTests: isTestProject,
  };
}

function checksOf(file: string, hasTests: boolean) {
  const name = quote(seenFrom(folderOf(file), file));
  return commandsOf(folderOf(file), [
    ['build', `dotnet build ${name}`, file],
    ['test', `dotnet test ${name}`, hasTests ? file : undefined],
  ]);
}

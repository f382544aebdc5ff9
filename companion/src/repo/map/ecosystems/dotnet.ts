import { quote } from '../../../base/text/shell.ts';
import { isSample } from '../../areas.ts';
import { folderOf, seenFrom, stemOf, upwardFrom, within } from '../../paths.ts';
import { commandsOf, type FoundProject, isMemberOf, type Member, type Tree } from '../tree.ts';
import { descendantsOf, readXml } from '../xml.ts';

const PROJECT_FILE = /\.(cs|fs|vb)proj$/;
const REFERENCES = ['ProjectReference', 'Compile', 'Content', 'None', 'EmbeddedResource', 'Protobuf'];
const TEST_PACKAGE = /^(Microsoft\.NET\.Test\.Sdk|xunit(\.v3)?|NUnit|MSTest(\.TestFramework)?|TUnit)$/i;

export function detectDotnet(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const files = tree.named(PROJECT_FILE).filter((path) => !isSample(path));

  for (const head of [...tree.heads(/\.slnx?$/), ...files]) {
    const root = folderOf(head);
    const isSolution = !PROJECT_FILE.test(head);
    const listed = isSolution ? listedIn(tree, head).filter((path) => files.includes(path)) : [head];
    const found = listed.filter((path) => !isMemberOf(projects, folderOf(path))).map((path) => readProject(tree, path));
    if (found.length === 0) continue;
    const members = found.map(({ member }) => member);
    if (!isMemberOf(projects, root) && !members.some(({ path }) => path === root))
      members.push({ name: stemOf(head), path: root, dependsOn: [] });

    const name = quote(seenFrom(root, head));
    const commands = commandsOf(root, [
      ['build', `dotnet build ${name}`, head],
      ['test', `dotnet test ${name}`, found.some(({ hasTests }) => hasTests) ? head : undefined],
    ]);
    const beside = projects.find(({ path }) => path === root);
    beside?.commands.push(...commands);
    beside?.members.push(...members);
    if (!beside) projects.push({ path: root, tools: ['dotnet'], commands, members });
  }
  // A file that is linked in from another project's folder ties the two as a reference does.
  for (const each of projects.flatMap(({ members }) => members))
    each.dependsOn = each.dependsOn.flatMap(
      (path) => upwardFrom(path).find((folder) => files.some((file) => folderOf(file) === folder)) ?? [],
    );
  return projects;
}

function listedIn(tree: Tree, solution: string): string[] {
  const paths = solution.endsWith('.slnx')
    ? descendantsOf(readXml(tree, solution), 'Project').map(({ attributes }) => attributes.Path)
    : [...tree.text(solution).matchAll(/^Project\("[^"]*"\) *= *"[^"]*", *"([^"]*)"/gm)].map(([, path]) => path);
  return paths.map((path) => within(folderOf(solution), path ?? ''));
}

function readProject(tree: Tree, file: string): { member: Member; hasTests: boolean } {
  const path = folderOf(file);
  const xml = readXml(tree, file);
  const included = (name: string) => descendantsOf(xml, name).flatMap(({ attributes }) => attributes.Include ?? []);
  // Test packages are often added by a shared Directory.Build.props, which leaves only the name to go by.
  const hasTests =
    included('PackageReference').some((name) => TEST_PACKAGE.test(name)) ||
    descendantsOf(xml, 'IsTestProject').some(({ text }) => text.trim() === 'true') ||
    /Tests?$/.test(stemOf(file));
  const dependsOn = REFERENCES.flatMap(included).map((reference) => folderOf(within(path, reference)));
  return { member: { name: stemOf(file), path, dependsOn }, hasTests };
}

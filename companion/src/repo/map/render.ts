import { counted, someOf } from '../../base/text/wording.ts';
import type { Check } from '../checks/check.ts';
import { labelled } from '../layout.ts';
import { labelOf, membersOf, type Package, type RepoMap } from './map.ts';

export interface MapReport extends RepoMap {
  name: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  trunk?: string;
  /** What a proof runs. */
  checks: Check[];
}

export function renderMap(map: MapReport, shown = 12): string {
  const users = new Map<string, number>();
  for (const { stack, dependsOn } of map.packages) {
    for (const path of dependsOn) users.set(`${stack} ${path}`, (users.get(`${stack} ${path}`) ?? 0) + 1);
  }
  const byKey = new Map(map.packages.map((each) => [`${each.stack} ${each.path}`, each]));
  const packageLine = (each: Package, usedBy: number) => {
    const uses = each.dependsOn.flatMap((path) => byKey.get(`${each.stack} ${path}`) ?? []).map(labelOf);
    const checks = new Set(each.commands.map(({ kind }) => kind));
    return [
      labelOf(each) === each.path ? each.path : `${each.name} (${each.path})`,
      ...(usedBy > 0 ? [`used by ${usedBy}`] : []),
      ...(uses.length > 0 ? [`uses ${someOf(uses, shown / 6)}`] : []),
      ...(checks.size > 0 ? [`has ${[...checks].join(', ')}`] : []),
    ].join('; ');
  };
  const stacks = map.projects.map((project) => {
    const where = project.path === '.' ? '' : ` in ${project.path}`;
    return `${project.stack}${where} (${project.tools.join(', ')}), ${counted(membersOf(map, project).length, 'package')}`;
  });
  // The most used say most about a repository, and then those nearest its top.
  const ranked = Array.from(byKey, ([key, each]) => ({
    each,
    usedBy: users.get(key) ?? 0,
    depth: each.path.split('/').length,
  })).sort((a, b) => b.usedBy - a.usedBy || a.depth - b.depth);
  // Lines past those that are shown are only counted.
  const packageLines = ranked.map(({ each, usedBy }, place) => (place < shown ? packageLine(each, usedBy) : ''));
  return [
    ...labelled('repo', [
      `${map.name}, on ${map.branch ?? 'a detached HEAD'}${map.trunk ? ` (trunk ${map.trunk})` : ''}`,
    ]),
    ...labelled(
      'stack',
      stacks.length > 0 ? stacks : ['none known; name the checks under commands in .github/yah.yml'],
      shown / 3,
    ),
    ...labelled('packages', packageLines, shown),
    ...labelled(
      'checks',
      map.checks.map(({ kind, command, cwd }) => `${kind}: ${command}${cwd === '.' ? '' : `  (in ${cwd})`}`),
      shown,
    ),
    ...labelled(
      'ci',
      map.ci.length > 0
        ? [
            someOf(
              map.ci.map((path) => path.replace('.github/workflows/', '')),
              shown / 2,
            ),
          ]
        : [],
    ),
    ...labelled(
      'unread',
      map.problems.map(({ path, message }) => `${path}: ${message}`),
      shown,
    ),
  ].join('\n');
}

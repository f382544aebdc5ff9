import { counted, someOf } from '../../base/text/wording.ts';
import type { Check } from '../checks/check.ts';
import { labelled } from '../layout.ts';
import { declarersOf, labelOf, membersOf, type Package, type RepoMap } from './map.ts';

export interface MapReport extends RepoMap {
  name: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  trunk?: string;
  /** What a proof runs. */
  checks: Check[];
}

export function renderMap(map: MapReport, shown = 12): string {
  const declaring = declarersOf(map);
  const usersOf = (used: Package) => declaring(used).length;
  const names = new Map(map.packages.map((each) => [`${each.stack} ${each.path}`, labelOf(each)]));
  const packageLine = (each: Package) => {
    const uses = each.dependsOn.flatMap((path) => names.get(`${each.stack} ${path}`) ?? []);
    const checks = new Set(each.commands.map(({ kind }) => kind));
    return [
      labelOf(each) === each.path ? each.path : `${each.name} (${each.path})`,
      ...(usersOf(each) > 0 ? [`used by ${usersOf(each)}`] : []),
      ...(uses.length > 0 ? [`uses ${someOf(uses, shown / 6)}`] : []),
      ...(checks.size > 0 ? [`has ${[...checks].join(', ')}`] : []),
    ].join('; ');
  };
  const stacks = map.projects.map((project) => {
    const where = project.path === '.' ? '' : ` in ${project.path}`;
    return `${project.stack}${where} (${project.tools.join(', ')}), ${counted(membersOf(map, project).length, 'package')}`;
  });
  // The most used say most about a repository, and then those nearest its top.
  const ranked = map.packages.toSorted(
    (a, b) => usersOf(b) - usersOf(a) || a.path.split('/').length - b.path.split('/').length,
  );
  return [
    ...labelled('repo', [
      `${map.name}, on ${map.branch ?? 'a detached HEAD'}${map.trunk ? ` (trunk ${map.trunk})` : ''}`,
    ]),
    ...labelled(
      'stack',
      stacks.length > 0 ? stacks : ['none known; name the checks under commands in .github/yah.yml'],
      shown / 3,
    ),
    ...labelled('packages', ranked.map(packageLine), shown),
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

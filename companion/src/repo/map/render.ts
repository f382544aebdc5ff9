import { counted, someOf } from '../../base/text/wording.ts';
import type { Check } from '../checks/check.ts';
import { labelled } from '../layout.ts';
import { labelOf, linksOf, membersOf, type Package, type RepoMap } from './map.ts';

export interface MapReport extends RepoMap {
  name: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  trunk?: string;
  /** What a proof runs. */
  checks: Check[];
}

export function renderMap(map: MapReport, shown = 12): string {
  const { dependenciesOf, usersOf } = linksOf(map);
  const packageLine = (each: Package, usedBy: number) => {
    const uses = dependenciesOf(each).map(labelOf);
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
  const ranked = map.packages
    .map((each) => ({ each, usedBy: usersOf(each).length, depth: each.path.split('/').length }))
    .sort((a, b) => b.usedBy - a.usedBy || a.depth - b.depth);
  // Lines past those that are shown are only counted.
  const packageLines = ranked.map(({ each, usedBy }, place) => (place < shown ? packageLine(each, usedBy) : ''));
  const workflows = map.ci.map((path) => path.replace('.github/workflows/', ''));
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
    ...labelled('ci', workflows.length > 0 ? [someOf(workflows, shown / 2)] : []),
    ...labelled(
      'unread',
      map.problems.map(({ path, message }) => `${path}: ${message}`),
      shown,
    ),
  ].join('\n');
}

import { counted, someOf } from '../../base/text/wording.ts';
import { type NotRun, shortened } from '../checks/check.ts';
import { labelled } from '../layout.ts';
import { labelOf } from '../map/map.ts';
import type { Impact } from './impact.ts';

const MARKS = { added: '+', modified: '~', deleted: '-' };

export function renderImpact(impact: Impact, shown = 12): string {
  const { base, tier, reason, changes, dependents, problems } = impact;
  const names = dependents.packages.map(labelOf);
  const used = [
    ...(dependents.files.length > 0
      ? [`${counted(dependents.files.length, 'file')}: ${someOf(dependents.files, shown / 3)}`]
      : []),
    ...(names.length > 0 ? [`${counted(names.length, 'package')}: ${someOf(names, shown / 2)}`] : []),
  ];
  return [
    ...labelled('tier', [`${tier} (${reason})`]),
    ...labelled('base', base ? [`${base.name} at ${base.commit.slice(0, 12)}`] : []),
    ...labelled(
      'changed',
      changes.map(({ status, path }) => `${MARKS[status]} ${path}`),
      shown,
    ),
    ...labelled('used by', used),
    ...renderPlan(impact, shown),
    ...labelled(
      'unread',
      problems.map(({ path, message }) => `${path}: ${message}`),
      shown,
    ),
  ].join('\n');
}

function renderPlan({ checks, withheld, tier }: Impact, shown: number): string[] {
  const width = shown * 25;
  const lines = checks
    .filter(({ isBackup }) => !isBackup)
    .map(
      ({ command, cwd }) =>
        `${command.length > width ? `${command.slice(0, width)}…` : command}${cwd === '.' ? '' : `  (in ${cwd})`}`,
    );
  const none = tier === 'docs' ? 'nothing applies' : 'nothing: the repository has no check that yah can run';
  return [
    ...labelled('verify', lines.length > 0 ? lines : [none], shown),
    ...labelled(
      'withheld',
      withheld.map(({ name }) => `${name}, which would publish or deploy`),
      shown,
    ),
  ];
}

export function renderNotRun(notRun: NotRun[]): string[] {
  return labelled(
    'not run',
    notRun.map(({ step, reason }) => `${shortened(step)}  (${reason})`),
  );
}

import type { Change } from '../../base/git/files.ts';
import { type Area, areasOf, isDoc, isTest, isTestCase } from '../../repo/areas.ts';
import { isSensitive, type RiskPolicy } from '../../repo/impact/tier.ts';
import { isLockfile, isManifest } from '../../repo/map/manifest-names.ts';
import type { FileDiff } from './diff.ts';

export interface ChecklistItem {
  topic: string;
  ask: string;
  paths: string[];
}

const BY_AREA: Record<Area, string> = {
  security:
    'Is every new way in authenticated and authorised, and denied by default? Is no secret logged or committed?',
  database:
    'Does it keep existing rows, and work while the old code still runs? Can it be undone? Are queries parameterised?',
  backend: 'Is input validated where it enters? Are failures reported, retries safe, and existing callers unbroken?',
  frontend: 'Are loading, empty and error states handled? Is it usable by keyboard, and is outside text escaped?',
  infra: 'Does it widen a permission, expose a secret, or drop or weaken a check?',
  test: 'Would each test fail without the change? Was any assertion loosened?',
};
const SILENCES =
  /^\+.*(\b(it|test|describe)\.(skip|only|todo)\b|\bx(it|describe)\(|mark\.(skip|xfail)|unittest\.skip|t\.Skip|#\[ignore|@(Disabled|Ignore)\b|@ts-(ignore|nocheck)|eslint-disable|biome-ignore|# *(noqa|type: *ignore)|nolint)/m;

/** What to ask of a change, each question with the paths that raise it. */
export function checklistFor(
  changes: Change[],
  files: FileDiff[],
  dependents: string[],
  policy: RiskPolicy,
): ChecklistItem[] {
  const areas = areasOf(policy);
  const paths = changes.map(({ path }) => path);
  const moved = new Set(files.map(({ from }) => from));
  const inArea = (area: Area) =>
    paths.filter((path) => areas(path).includes(area) && (area === 'test' || !isTest(path)));
  // Code that did not change cannot have relied on a file that is new.
  const changesOldCode = changes.some(({ path, status }) => status !== 'added' && !isTest(path) && !isDoc(path));
  const items: ChecklistItem[] = [
    {
      topic: 'sensitive',
      ask: 'The policy marks these as sensitive. Read every line.',
      paths: paths.filter(isSensitive(policy)),
    },
    ...Object.entries(BY_AREA).map(([topic, ask]) => ({ topic, ask, paths: inArea(topic as Area) })),
    {
      topic: 'deleted tests',
      ask: 'Is what they covered gone, or tested elsewhere?',
      paths: changes
        .filter(({ path, status }) => status === 'deleted' && isTestCase(path) && !moved.has(path))
        .map(({ path }) => path),
    },
    {
      topic: 'silenced checks',
      ask: 'A test is skipped or a warning suppressed. Is that right, or does it hide a failure?',
      paths: files.filter(({ diff = '' }) => SILENCES.test(diff)).map(({ path }) => path),
    },
    {
      topic: 'dependencies',
      ask: 'Is each new one needed and the intended package? Do the scripts still check as much?',
      paths: paths.filter((path) => isManifest(path) || isLockfile(path)),
    },
    {
      topic: 'importers',
      ask: 'These import a changed file and did not change. Do they still hold?',
      paths: changesOldCode ? dependents.filter((path) => !isTest(path)) : [],
    },
  ];
  return items.filter((item) => item.paths.length > 0);
}

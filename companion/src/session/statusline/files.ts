// The statusline's files as a Node process finds and reads them.
import { join } from 'node:path';
import { limitsPath } from '../../agents/usage/limits.ts';
import { usageLogPath } from '../../agents/usage/log.ts';
import { readContext } from '../../agents/usage/transcript.ts';
import { configPath } from '../../base/config/config.ts';
import { quietly } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asRecord, asText } from '../../base/files/json.ts';
import { readIfPresent, statIfPresent } from '../../base/files/read.ts';
import { type Checkout, currentBranch, findCheckout } from '../../base/git/checkout.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { isAlive } from '../../base/processes.ts';
import { stateSources } from '../../plan/paths.ts';
import { summaryPath } from '../../plan/summary.ts';
import { pidFile } from '../../run/status.ts';
import { sessionFile } from '../nudges/session.ts';
import { pullCachePath } from '../where/pull-cache.ts';
import { type Disk, type ProjectPaths, type StatusPaths, type StatusSnapshot, snapshotOf } from './snapshot.ts';

export const nodeDisk: Disk = {
  text: (path) => quietly(() => readIfPresent(path)),
  stat: (path) => quietly(() => statIfPresent(path)),
  write: (path, text) => quietly(() => writeCache(path, text)),
  isAlive,
  readTranscript: readContext,
};

export const takeSnapshot = (input: HookInput, now: number): StatusSnapshot =>
  snapshotOf(input, statusPathsFor(input), nodeDisk, now);

export function statusPathsFor(input: HookInput): StatusPaths {
  const folder = asText(asRecord(input.workspace)?.current_dir) ?? asText(input.cwd) ?? '.';
  const checkout = quietly(() => findCheckout(folder));
  return {
    config: configPath(),
    limits: limitsPath(),
    usageLog: usageLogPath(),
    numbers: sessionFile('state', input),
    project: checkout && quietly(() => projectPathsOf(checkout)),
  };
}

export function projectPathsOf(checkout: Checkout): ProjectPaths {
  const tables = join(checkout.gitDir, 'reftable', 'tables.list');
  return {
    head: join(checkout.gitDir, 'HEAD'),
    reftable: statIfPresent(tables) && { tables, branch: currentBranch(checkout) },
    summary: summaryPath(checkout),
    planSources: stateSources(checkout),
    pulls: pullCachePath(checkout),
    run: pidFile(checkout),
  };
}

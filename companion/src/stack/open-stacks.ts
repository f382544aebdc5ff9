// The plans that have open pull requests, whoever is building them.
import type { GitHub } from '../../../action/src/github/client.ts';
import { readOpenDescriptions, recordsOfWriters } from '../../../action/src/github/recorded-pulls.ts';
import type { PhaseRecord } from '../../../action/src/map/record.ts';

export interface OpenStack {
  /** That of its newest pull request. */
  record: PhaseRecord;
  /** The open ones, lowest first. */
  pulls: number[];
}

export async function readOpenStacks(github: GitHub): Promise<OpenStack[]> {
  const recorded = await recordsOfWriters(github, await readOpenDescriptions(github));
  const stacks = new Map<string, OpenStack>();
  for (const { pull, record } of recorded.sort((a, b) => a.pull.number - b.pull.number))
    stacks.set(record.plan, { record, pulls: [...(stacks.get(record.plan)?.pulls ?? []), pull.number] });
  return [...stacks.values()];
}

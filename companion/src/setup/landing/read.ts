import type { GitHub } from '../../../../action/src/github/client.ts';
import { readTrunkSettings } from '../../../../action/src/github/trunk-settings.ts';
import { defaultBranchOf } from '../../../../action/src/github/workflows.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';

/** Each trunk with its settings, which it lacks if GitHub has no such branch. */
export async function readTrunks(client: GitHub, policy: Policy) {
  const trunks = policy.trunks ?? [await defaultBranchOf(client)];
  return Promise.all(trunks.map(async (trunk) => ({ trunk, settings: await readTrunkSettings(client, trunk) })));
}

// What init asks GitHub. It can write its files without, so a failure here only leaves a note.
import type { Connection, GitHub } from '../../../../action/src/github/client.ts';
import { hasEnvironments } from '../../../../action/src/github/secrets.ts';
import type { TrunkSettings } from '../../../../action/src/github/trunk-settings.ts';
import { readTrunkSettings } from '../../../../action/src/github/trunk-settings.ts';
import { defaultBranchOf } from '../../../../action/src/github/workflows.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { clientFor } from '../../base/github/client.ts';
import { locateRepository } from '../../base/github/connect.ts';
import { landingBranches } from './workflow-files.ts';

export interface GitHubFacts {
  connection?: Connection;
  /** Why the other facts could not be read. */
  unread?: string;
  isEnterpriseServer: boolean;
  trunks: { trunk: string; settings?: TrunkSettings }[];
  hasEnvironments(): Promise<boolean>;
}

export async function readGitHubFacts(checkout: Checkout, policy: Policy): Promise<GitHubFacts> {
  const facts: GitHubFacts = {
    isEnterpriseServer: false,
    trunks: (await landingBranches(checkout, policy)).map((trunk) => ({ trunk })),
    hasEnvironments: async () => true,
  };
  try {
    facts.connection = await locateRepository(checkout);
    if (!facts.connection) return { ...facts, unread: 'The remote "origin" is not on GitHub.' };
    // Its retries are quick, so that init does not keep someone waiting who is offline.
    const client = clientFor({ ...facts.connection, secondMs: 100 });
    facts.isEnterpriseServer = client.enterprise;
    const trunks = await readTrunks(client, policy);
    return { ...facts, trunks, hasEnvironments: () => hasEnvironments(client).catch(() => true) };
  } catch (error) {
    return { ...facts, unread: messageOf(error) };
  }
}

/** Each trunk with its settings, which it lacks if GitHub has no such branch. */
export async function readTrunks(client: GitHub, policy: Policy) {
  const trunks = policy.trunks ?? [await defaultBranchOf(client)];
  return Promise.all(trunks.map(async (trunk) => ({ trunk, settings: await readTrunkSettings(client, trunk) })));
}

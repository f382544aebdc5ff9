import * as z from 'zod';
import type { GitHub } from './client.ts';
import { isFailure } from './errors.ts';

/**
 * A fine-grained personal access token cannot be given this on a private repository. REST is asked because it refuses
 * even a commit that has no check runs, where GraphQL would answer with an empty list.
 */
export async function canReadChecks(client: GitHub): Promise<boolean> {
  try {
    await client.rest('GET /repos/{owner}/{repo}/commits/HEAD/check-runs', { per_page: 1 }, z.unknown());
    return true;
  } catch (error) {
    if (isFailure(error, 'forbidden')) return false;
    // The repository has no commit yet.
    if (isFailure(error, 'not-found', 'rejected')) return true;
    throw error;
  }
}

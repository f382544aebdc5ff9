// What git found out about merging a pull request into its trunk, and when it has to be asked.
import * as z from 'zod';
import { eventsOf, type PullOutline } from './pull-request.ts';
import { shortChain } from './restack-message.ts';
import type { Snapshot } from './snapshot.ts';

export const contentSchema = z.object({
  /** Names the head, the trunk and the pull requests below. The rest is valid only while those are unchanged. */
  key: z.string(),
  /** The head, and each earlier head that would put the same content on the trunk. */
  heads: z.array(
    z.object({
      sha: z.string(),
      /** The commits that its own changes start from, then GitHub's merge bases, which a squash leaves further back. */
      bases: z.array(z.string()),
      /** It has what the pull requests below it finally landed, so its checks were run with that. */
      hasFinalParents: z.boolean(),
    }),
  ),
  /** Why no merge or restack can be right until a person acts. */
  objection: z
    .object({
      kind: z.enum(['wait', 'refuse', 'unknown']),
      reason: z.string(),
      clears: z.string(),
      needsRestack: z.boolean().optional(),
    })
    .optional(),
  /** The number of a pull request below it whose last changes the head lacks. */
  outdated: z.number().optional(),
  /** GitHub's own merge gives the right content. */
  isPlainRight: z.boolean(),
  /** GitHub's own merge conflicts, whether or not the right one does. */
  seemsToConflict: z.boolean(),
  /** GitHub counts the changes of a squashed parent among its own. */
  showsParent: z.boolean(),
  /** The head has the trunk's tip. */
  hasTrunk: z.boolean(),
});

export type Content = z.infer<typeof contentSchema> & {
  /** The right tree, and the trunk that it was made on. It exists only in the repository of the run that made it. */
  result?: { tree: string; trunk: string };
  /** Why git gave no answer. The next run asks again. */
  failure?: string;
};

/** The content of a pull request that plainly adds its own changes and nothing else. */
export const plainContent = ({ head }: PullOutline): Omit<Content, 'key'> => ({
  heads: [{ sha: head.sha, bases: [], hasFinalParents: true }],
  isPlainRight: true,
  seemsToConflict: false,
  showsParent: false,
  hasTrunk: false,
});

/** The heads from before a restack, whose proof, verdict and checks may count for the present head. Newest first. */
export function earlierHeadsOf(pull: PullOutline, { rules, pulls }: Snapshot): string[] {
  // GitHub itself rebases the members of a stack that yah asked it to make.
  const isRebasedForYah = rules.policy.native_stacks && pulls.get(pull.number)?.nativeStack;
  const rebased = isRebasedForYah ? eventsOf(pull, 'force-pushed').flatMap(({ before }) => before ?? []) : [];
  return shortChain([...new Set([...pull.restackedFrom, ...rebased.toReversed()])]);
}

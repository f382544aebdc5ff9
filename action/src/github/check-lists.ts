import * as z from 'zod';
import type { CheckOutcome, CheckRun, CheckSuite, CommitStatus } from '../rails/pull-request.ts';
import { maybe, time } from './fields.ts';
import { STATUS, statusSchema } from './outline.ts';
import { list } from './pages.ts';

const outcomes: Record<string, CheckOutcome> = {
  SUCCESS: 'passed',
  NEUTRAL: 'neutral',
  SKIPPED: 'skipped',
  CANCELLED: 'cancelled',
};
const progress = { status: z.string(), conclusion: maybe(z.string()) };

/** A conclusion that GitHub adds later is a failure until we know better. */
function outcomeOf({ status, conclusion = '' }: { status: string; conclusion?: string }): CheckOutcome {
  return status === 'COMPLETED' ? (outcomes[conclusion] ?? 'failed') : 'pending';
}

export const rollup = list<CheckRun | CommitStatus>(
  'contexts',
  `... on StatusContext ${STATUS} ... on CheckRun { databaseId name status conclusion completedAt detailsUrl checkSuite { id } }`,
  z.union([
    statusSchema,
    z
      .object({
        ...progress,
        databaseId: maybe(z.number()),
        name: z.string(),
        completedAt: maybe(time),
        detailsUrl: maybe(z.string()),
        checkSuite: z.object({ id: z.string() }),
      })
      .transform((run) => ({
        id: run.databaseId ?? 0,
        name: run.name,
        outcome: outcomeOf(run),
        url: run.detailsUrl,
        completedAt: run.completedAt,
        suiteId: run.checkSuite.id,
      })),
  ]),
);

export const checkSuites = list<CheckSuite>(
  'checkSuites',
  'id url createdAt status conclusion app { databaseId } workflowRun { event runNumber workflow { name resourcePath } }',
  z
    .object({
      ...progress,
      id: z.string(),
      url: z.string(),
      createdAt: maybe(time),
      app: maybe(z.object({ databaseId: maybe(z.number()) })),
      workflowRun: maybe(
        z.object({
          event: z.string(),
          runNumber: z.number(),
          workflow: z.object({ name: z.string(), resourcePath: z.string() }),
        }),
      ),
    })
    .transform(({ workflowRun: run, ...suite }) => ({
      id: suite.id,
      url: suite.url,
      appId: suite.app?.databaseId,
      createdAt: suite.createdAt,
      outcome: run && suite.conclusion === 'ACTION_REQUIRED' ? 'unapproved' : outcomeOf(suite),
      workflow: run && {
        // A workflow's address need not name a file. The workflow's name is used then, which is right for `yah.yml`.
        file: /\/workflows\/([^/]+\.ya?ml)$/.exec(run.workflow.resourcePath)?.[1] ?? `${run.workflow.name}.yml`,
        name: run.workflow.name,
        event: run.event,
        runNumber: run.runNumber,
      },
    })),
);

import * as z from 'zod';
import type { CheckOutcome, CheckRun, CheckSuite } from '../rails/pull-request.ts';
import { maybe } from './outline.ts';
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

/** The rollup lists statuses too. Those are read from the commit, and are undefined here. */
export const checkRuns = list<CheckRun | undefined>(
  'contexts',
  '__typename ... on CheckRun { databaseId name status conclusion detailsUrl checkSuite { id } }',
  z.union([
    z.object({ __typename: z.literal('StatusContext') }).transform(() => undefined),
    z
      .object({
        ...progress,
        databaseId: z.number(),
        name: z.string(),
        detailsUrl: maybe(z.string()),
        checkSuite: z.object({ id: z.string() }),
      })
      .transform((run) => ({
        id: run.databaseId,
        name: run.name,
        outcome: outcomeOf(run),
        url: run.detailsUrl,
        suiteId: run.checkSuite.id,
      })),
  ]),
);

export const checkSuites = list<CheckSuite>(
  'checkSuites',
  'id url status conclusion app { databaseId } workflowRun { event runNumber workflow { name resourcePath } }',
  z
    .object({
      ...progress,
      id: z.string(),
      url: z.string(),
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
      outcome: outcomeOf(suite),
      workflow: run && {
        file: run.workflow.resourcePath.replace(/^.*?\/actions\/workflows\//, ''),
        name: run.workflow.name,
        event: run.event,
        runNumber: run.runNumber,
      },
    })),
);

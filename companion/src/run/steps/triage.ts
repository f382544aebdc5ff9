// Before a slice is paid for, finds out whether a failed check is the phase's fault.
import { type PastCheckResult, readRecentResults, rerunOnce } from '../../../../action/src/github/failed-checks.ts';
import { readJobLog } from '../../../../action/src/github/workflows.ts';
import { checksVerdict } from '../../../../action/src/rails/checks.ts';
import { someOf } from '../../base/text/wording.ts';
import { evidenceFrom } from '../../proof/verify/evidence.ts';
import type { PhaseView } from '../../stack/view.ts';
import type { StepContext } from '../context.ts';
import type { StepEvents } from '../decide/events.ts';
import { failureId } from '../decide/next-step.ts';
import { updatePhase } from './update.ts';

export async function* triageChecks(context: StepContext): StepEvents {
  const { run, view, rules } = context;
  const { github } = run.project;
  const verdict = view.pull && checksVerdict(view.pull, { named: rules.namedChecks });
  if (!github || verdict?.kind !== 'failed') return;
  const say = (text: string) => run.reporter.say(`${view.phase.label}: ${text}`);
  const namesOf = (checks: { name: string }[]) => checks.map(({ name }) => name);

  const { base, baseTip } = lowestOf(view);
  const onTrunk = baseTip ? await readRecentResults(github, baseTip) : [];
  const resultsOf = (name: string) => onTrunk.filter((result) => result.name === name);
  const failed = verdict.failed.filter(({ fixable }) => fixable);
  const trunks = failed.filter(({ name }) => resultsOf(name)[0]?.hasFailed);
  const own = failed.filter((check) => !trunks.includes(check));
  if (trunks.length > 0) say(`${someOf(namesOf(trunks))} fails on ${base} too, so no slice is spent on it`);

  for (const { name } of own) {
    if (view.parent || !baseTip || !(await wasMendedSince(context, resultsOf(name)))) continue;
    say(`${name} failed on ${base} too, and has been mended there`);
    const incoming = [{ kind: 'merge', commit: baseTip, name: base } as const];
    return yield* updatePhase({ ...context, view: { ...view, incoming } });
  }

  const jobIds = own.flatMap(({ jobId }) => jobId ?? []);
  const logs = await Promise.all(jobIds.map((jobId) => readJobLog(github, jobId)));
  // A job that only sums up the others fails with them, so one flaky log is enough.
  const isRerun = logs.some(looksFlaky) && (await rerunOnce(github, jobIds));
  if (isRerun) say(`${someOf(namesOf(own))} may be flaky, so it runs once more`);

  // A matrix cancels its other jobs when one fails.
  const cutShort = verdict.failed.filter(
    ({ outcome, workflow }) =>
      outcome === 'cancelled' && workflow && trunks.some((check) => check.workflow?.file === workflow.file),
  );
  yield {
    type: 'triaged',
    triage: {
      seen: failed.map((check) => failureId(view, check)),
      head: view.head,
      trunk: base,
      onTrunk: namesOf(trunks),
      cutShort: namesOf(cutShort),
      isRerun,
    },
  };
}

const lowestOf = (view: PhaseView): PhaseView => (view.parent ? lowestOf(view.parent) : view);

/** It failed on the trunk as the phase has it or later, and passes on a commit that the phase lacks. */
async function wasMendedSince({ run, view }: StepContext, [newest, ...older]: PastCheckResult[]): Promise<boolean> {
  const { head, mergeBase } = view;
  const { contains } = run.project.history;
  if (!head || !newest || (await contains(head, newest.commit))) return false;
  const failure = older.find(({ hasFailed }) => hasFailed)?.commit;
  return failure !== undefined && (failure === mergeBase || !(await contains(head, failure)));
}

/** Signs of trouble that the code did not cause. A wrong guess costs one more run of the job. */
const PASSING_TROUBLE = [
  /runner has received a shutdown signal|lost communication with the server|was not acquired by Runner/i,
  /No space left on device|exit code (137|143)\b|Failed to download action|Unable to resolve action/i,
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|EADDRINUSE)\b|socket hang up|address already in use/i,
  /connection (reset|refused|timed out)|could not resolve host|temporary failure in name resolution|i\/o timeout/i,
  /TLS handshake timeout|\b(502 Bad Gateway|503 Service|504 Gateway|429 Too Many)|toomanyrequests|rate limit exceeded/i,
  /timed out (after|in|waiting)|timeout (of )?\d+ ?ms exceeded|exceeded timeout|deadline exceeded|\bflaky\b/i,
];

/** A job's log also holds its set-up and clean-up. The failing step runs from its heading to its last error. */
export function failingStep(log: string): string {
  const text = log.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  const error = text.lastIndexOf('##[error]');
  if (error < 0) return text;
  const step = text.slice(Math.max(0, text.lastIndexOf('##[group]Run ', text.indexOf('##[error]'))), error);
  return step + text.slice(error).split('\n', 1)[0];
}

/** A runner that dies leaves no log. */
export function looksFlaky(log: string | undefined): boolean {
  if (!log?.trim()) return true;
  const step = failingStep(log);
  const telling = `${evidenceFrom(step)}\n${step.slice(-2_000)}`;
  return PASSING_TROUBLE.some((sign) => sign.test(telling));
}

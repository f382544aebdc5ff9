// What went wrong, for the slice that fixes it. It is marked as data.
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readJobLog } from '../../../../action/src/github/workflows.ts';
import { clip } from '../../../../action/src/map/escape.ts';
import type { PullCheck } from '../../../../action/src/rails/checks.ts';
import { asData } from '../../agents/agent.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { postedFindings } from '../../proof/judge/rounds.ts';
import { verdictAsText } from '../../proof/judge/verdict.ts';
import { renderProof } from '../../proof/render.ts';
import { proofSlot } from '../../proof/store.ts';
import { evidenceFrom } from '../../proof/verify/evidence.ts';
import { conflictedFiles } from '../../stack/commit.ts';
import type { StepContext } from '../context.ts';
import { ownChecks } from '../decide/next-step.ts';
import type { SliceKind } from '../records/progress.ts';
import { describeRequests } from './requests.ts';
import { failingStep } from './triage.ts';

const MOST_LOGS = 3;
const PIECE_CHARACTERS = 9_000;

export function failedChecks(context: StepContext): PullCheck[] {
  const checks = context.view.pull && ownChecks(context.view.pull, context);
  return checks?.kind === 'failed' ? checks.failed.filter(({ outcome }) => outcome === 'failed') : [];
}

export async function evidenceFor(context: StepContext, kind: SliceKind, checkout: Checkout): Promise<string[]> {
  const { run, view, memory, progress } = context;
  const { github } = run.project;
  const { pull } = view;
  // Masked before it is cut, or half a secret could slip through.
  const data = (source: string, text: string) => asData(source, clip(run.secrets.mask(text), PIECE_CHARACTERS));
  const failure = memory.failure ? [data('the last failure', memory.failure.evidence)] : [];

  if (kind === 'address-review') return [...(await describeRequests(context)), ...failure];
  if (kind === 'resolve-conflict')
    return [data('conflicted files', (await conflictedFiles(checkout)).join('\n')), ...failure];
  if (kind === 'fix-findings' && progress.judged && progress.judged.commit === view.head) {
    const { verdict } = progress.judged;
    const heard =
      verdict.kind === 'block' && verdict.disputes
        ? ['The judge has heard your dispute, and this is its answer. Fix it, or ask for a person.']
        : [];
    return [data('the judge', verdictAsText(verdict)), ...heard, ...failure];
  }
  if (kind === 'fix-verify' && failure.length === 0) {
    const proof = view.head && proofSlot(run.project.checkout, view.head).read();
    return [...(proof ? [data('the last proof', renderProof(proof))] : []), 'Run `yah verify` to see what fails.'];
  }
  if (!github || !pull || kind === 'build' || kind === 'fix-verify') return failure;
  if (kind === 'fix-checks') {
    const failed = failedChecks(context);
    const logs = await Promise.all(
      failed.slice(0, MOST_LOGS).map((check) => failingPart(github, check, run.secrets.mask)),
    );
    const others = failed.slice(MOST_LOGS).map(({ name }) => name);
    return [...logs, ...(others.length > 0 ? [`Also failed: ${others.join(', ')}`] : [])]
      .map((log) => data('CI', log))
      .concat(failure);
  }
  const findings = await postedFindings(github, pull.number);
  return [...findings.map((text) => data('the pull request', text)), ...failure];
}

async function failingPart(
  github: GitHub,
  { name, url, jobId }: PullCheck,
  mask: (text: string) => string,
): Promise<string> {
  const log = jobId === undefined ? undefined : await readJobLog(github, jobId);
  if (log === undefined) return `${name} failed, and GitHub has no log of it${url ? `: ${url}` : '.'}`;
  return `${name} failed:\n${evidenceFrom(failingStep(mask(log)))}`;
}

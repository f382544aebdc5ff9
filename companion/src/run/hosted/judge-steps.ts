// The judge workflow's three jobs: pick a pull request, judge it with no right to write, and post the verdict.
import * as z from 'zod';
import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readMergeBase } from '../../../../action/src/github/history.ts';
import { readPulls, readPullsAt, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { defaultBranchOf, dispatchWorkflow, isActionInstalled } from '../../../../action/src/github/workflows.ts';
import { clip } from '../../../../action/src/map/escape.ts';
import { WORKFLOW_FILE } from '../../../../action/src/rails/names.ts';
import { parseJudgeDescription } from '../../../../action/src/rails/statuses.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { parseJson } from '../../base/files/json.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { judgeByHand } from '../../proof/judge/by-hand.ts';
import { postVerdict } from '../../proof/judge/judge.ts';
import { describeVerdict, MOST_FINDINGS, type Verdict, verdictSchema } from '../../proof/judge/verdict.ts';
import { announceJudge } from '../../stack/publish.ts';
import { dollars } from '../records/spend.ts';
import { connectRunner, openTrunk, requireModel, type StepOutput } from './runner.ts';

/** `asked` is the commit that got `yah/phase`, or the number that a person gave. */
export async function pick(asked: string): Promise<StepOutput> {
  const github = connectRunner();
  const byHand = !/^[0-9a-f]{40,64}$/.test(asked);
  const pulls = byHand ? await pullNumbered(github, asked) : await readPullsAt(github, asked);
  const isTrusted = await trustAmong(
    github,
    pulls.map(({ author }) => author),
  );
  const lines: string[] = [];
  for (const pull of pulls) {
    const refusal = whyNotJudged({ pull, byHand, isAuthorTrusted: isTrusted(pull.author) });
    if (refusal) {
      lines.push(`#${pull.number} is not judged: ${refusal}.`);
      continue;
    }
    const subject: CommitToJudge = {
      pull: pull.number,
      commit: pull.head.sha,
      mergeBase: await readMergeBase(github, pull),
    };
    if (hasVerdict(pull, subject.mergeBase)) return { lines: [`#${pull.number} has its verdict already.`] };
    await announceJudge(github, subject.commit, subject.mergeBase);
    return { lines: [`#${pull.number} goes to the judge at ${subject.commit.slice(0, 7)}.`], result: subject };
  }
  return { lines: pulls.length > 0 ? lines : [`No open pull request ends at ${asked}.`], failed: byHand };
}

/** A judge that cannot run still answers, so that the reason reaches the pull request. */
export async function hear(
  checkout: Checkout,
  asked: string,
  host: { signal: AbortSignal; onProgress(line: string): void },
): Promise<StepOutput> {
  const subject = readSubject(asked);
  const attempt = async (): Promise<JudgeOutput> => {
    requireModel();
    const request = { ...host, target: String(subject.pull), only: subject.commit, post: false };
    return judgeByHand(await openTrunk(checkout, host.signal), request);
  };
  const { commit, mergeBase, usd, ...heard } = await attempt().catch(
    (error): JudgeOutput => ({ ...subject, usd: 0, verdict: { kind: 'did-not-run', summary: messageOf(error) } }),
  );
  const verdict = fitForOutput(heard.verdict, (await readSecrets(checkout)).mask);
  return { lines: [`${describeVerdict(verdict)}, ${dollars(usd)}`], result: { commit, mergeBase, usd, verdict } };
}

export async function post(asked: string, output: string): Promise<StepOutput> {
  const github = connectRunner();
  const subject = readSubject(asked);
  const { verdict, usd } = readJudgeOutput(output, subject);
  const [pull] = await readPulls(github, { numbers: [subject.pull] });
  if (!pull) throw new Refusal(`There is no pull request #${subject.pull}.`);
  if (verdict.kind !== 'block' && pull.head.sha === subject.commit && hasVerdict(pull, subject.mergeBase)) {
    return { lines: [`#${pull.number} got a verdict from elsewhere meanwhile, and that one stands.`] };
  }
  // Masked already, in the job that holds the secrets.
  await postVerdict(github, pull, subject, verdict, (text) => text, dollars(usd));
  // A status by GITHUB_TOKEN wakes nothing. The `attempt` input tells the Action that no person started it.
  if (await isActionInstalled(github))
    await dispatchWorkflow(github, WORKFLOW_FILE, await defaultBranchOf(github), { attempt: '1' });
  return {
    lines: [`#${pull.number} at ${subject.commit.slice(0, 7)}: ${describeVerdict(verdict)}`],
    failed: verdict.kind === 'did-not-run',
  };
}

function readSubject(text: string): CommitToJudge {
  const subject = subjectSchema.safeParse(parseJson(text)).data;
  if (!subject) throw new Refusal('The `subject` input is not the result of a `pick` step.');
  return subject;
}

async function pullNumbered(github: GitHub, asked: string): Promise<TrackedPull[]> {
  const number = Number(asked.trim().match(/^#?(\d{1,9})$/)?.[1]);
  if (!number) throw new Refusal(`"${asked}" is not the number of a pull request.`);
  const pulls = await readPulls(github, { numbers: [number] });
  if (pulls.length === 0) throw new Refusal(`There is no pull request #${number}.`);
  return pulls;
}

const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

const subjectSchema = z.object({ pull: z.int().positive(), commit: commitId, mergeBase: commitId });
export type CommitToJudge = z.infer<typeof subjectSchema>;

const judgeOutputSchema = z.object({
  commit: commitId,
  mergeBase: commitId,
  usd: z.number().nonnegative(),
  verdict: verdictSchema.refine((verdict) => verdict.kind !== 'pass' || verdict.findings.length === 0),
});
type JudgeOutput = z.infer<typeof judgeOutputSchema>;

export interface JudgeCandidate {
  pull: Pick<TrackedPull, 'state' | 'fork' | 'record' | 'phase'>;
  isAuthorTrusted: boolean;
  /** Someone with write access started the workflow for it. */
  byHand: boolean;
}

/** Why no model may see it. Anyone can open a pull request between two branches, and write its title and record. */
export function whyNotJudged({ pull, isAuthorTrusted, byHand }: JudgeCandidate): string | undefined {
  if (pull.state !== 'open') return 'it is not open';
  if (pull.fork) return 'it comes from a fork';
  if (!isAuthorTrusted) return 'its author has no write access';
  if (byHand) return undefined;
  if (!pull.record) return 'it is not a phase of a plan';
  return pull.phase?.state === 'success' ? undefined : 'its head has no yah/phase from someone with write access';
}

/** A verdict stands, so asking again can never turn a block into a pass. */
export function hasVerdict({ judge }: Pick<TrackedPull, 'judge'>, mergeBase: string): boolean {
  const isVerdict = judge?.state === 'success' || judge?.state === 'failure';
  return isVerdict && parseJudgeDescription(judge.description)?.mergeBase === mergeBase;
}

/** Small enough for a job's output, which GitHub drops whole if it holds a secret. */
export function fitForOutput(verdict: Verdict, mask: (text: string) => string): Verdict {
  const short = (text: string, most: number) => clip(mask(text), most);
  const summary = short(verdict.summary, 2_000);
  if (verdict.kind === 'did-not-run') return { kind: verdict.kind, summary };
  const findings = verdict.findings.slice(0, MOST_FINDINGS).map(({ file, line, problem, proof }) => ({
    file: short(file, 200),
    line,
    problem: short(problem, 600),
    proof: short(proof, 600),
  }));
  return { kind: verdict.kind, summary, findings };
}

/** The judging job read untrusted text, so its output counts only if it is sound and about what was asked. */
export function readJudgeOutput(output: string, subject: CommitToJudge): Pick<JudgeOutput, 'usd' | 'verdict'> {
  const none = (summary: string, usd = 0) => ({ usd, verdict: { kind: 'did-not-run' as const, summary } });
  if (output.trim() === '') return none('Its job failed, was cancelled or said nothing.');
  const given = judgeOutputSchema.safeParse(parseJson(output)).data;
  if (!given) return none('Its job answered with something that is no verdict.');
  const { commit, mergeBase, usd, verdict } = given;
  if (commit === subject.commit && mergeBase === subject.mergeBase) return { usd, verdict };
  return none('It judged another commit or merge base than it was asked to.', usd);
}

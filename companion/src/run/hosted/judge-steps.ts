import { trustAmong } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readMergeBase } from '../../../../action/src/github/history.ts';
import { readPulls, readPullsAt, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { defaultBranchOf, dispatchWorkflow, isActionInstalled } from '../../../../action/src/github/workflows.ts';
import { WORKFLOW_FILE } from '../../../../action/src/rails/names.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { parseJson } from '../../base/files/json.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { judgeByHand } from '../../proof/judge/by-hand.ts';
import { postVerdict } from '../../proof/judge/judge.ts';
import { describeVerdict } from '../../proof/judge/verdict.ts';
import { announceJudge } from '../../stack/publish.ts';
import { dollars } from '../records/spend.ts';
import {
  fitForOutput,
  type Hearing,
  hasVerdict,
  readHearing,
  refuseHearing,
  type Subject,
  subjectSchema,
} from './judge-rules.ts';
import { connectRunner, type Outcome, openTrunk, requireModel } from './runner.ts';

/** `asked` is the commit that got `yah/phase`, or the number that a person gave. */
export async function pick(asked: string): Promise<Outcome> {
  const github = connectRunner();
  const byHand = !/^[0-9a-f]{40,64}$/.test(asked);
  const pulls = byHand ? await pullNumbered(github, asked) : await readPullsAt(github, asked);
  const isTrusted = await trustAmong(
    github,
    pulls.map(({ author }) => author),
  );
  const lines: string[] = [];
  for (const pull of pulls) {
    const refusal = refuseHearing({ pull, byHand, isAuthorTrusted: isTrusted(pull.author) });
    if (refusal) {
      lines.push(`#${pull.number} is not judged: ${refusal}.`);
      continue;
    }
    const subject: Subject = { pull: pull.number, commit: pull.head.sha, mergeBase: await readMergeBase(github, pull) };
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
): Promise<Outcome> {
  const subject = readSubject(asked);
  const attempt = async (): Promise<Hearing> => {
    requireModel();
    const request = { ...host, target: String(subject.pull), only: subject.commit, post: false };
    return judgeByHand(await openTrunk(checkout, host.signal), request);
  };
  const { commit, mergeBase, usd, ...heard } = await attempt().catch(
    (error): Hearing => ({ ...subject, usd: 0, verdict: { kind: 'did-not-run', summary: messageOf(error) } }),
  );
  const verdict = fitForOutput(heard.verdict, (await readSecrets(checkout)).mask);
  return { lines: [`${describeVerdict(verdict)}, ${dollars(usd)}`], result: { commit, mergeBase, usd, verdict } };
}

export async function post(asked: string, output: string): Promise<Outcome> {
  const github = connectRunner();
  const subject = readSubject(asked);
  const { verdict, usd } = readHearing(output, subject);
  const [pull] = await readPulls(github, { numbers: [subject.pull] });
  if (!pull) throw new Refusal(`There is no pull request #${subject.pull}.`);
  if (verdict.kind !== 'block' && pull.head.sha === subject.commit && hasVerdict(pull, subject.mergeBase)) {
    return { lines: [`#${pull.number} got a verdict from elsewhere meanwhile, and that one stands.`] };
  }
  // Masked already, in the job that holds the secrets.
  await postVerdict(github, pull, subject, verdict, (text) => text, dollars(usd));
  // A status by GITHUB_TOKEN wakes nothing. The attempt tells the rails that no person is asking.
  if (await isActionInstalled(github))
    await dispatchWorkflow(github, WORKFLOW_FILE, await defaultBranchOf(github), { attempt: '1' });
  return {
    lines: [`#${pull.number} at ${subject.commit.slice(0, 7)}: ${describeVerdict(verdict)}`],
    failed: verdict.kind === 'did-not-run',
  };
}

function readSubject(text: string): Subject {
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

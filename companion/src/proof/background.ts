// A model's shell tool ends a command after two minutes, and a proof may take longer. So there the proof runs in a
// process of its own. The command waits for it while it safely can, and the next command takes it up from there.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { EXIT, messageOf, Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { pluginPath } from '../base/plugin-files.ts';
import { isAlive, isStartedByAModel } from '../base/processes.ts';
import type { Claim, Proof } from './claim.ts';
import { prove } from './prove.ts';
import type { ProofOptions } from './questions.ts';
import { digest, folderOfCommit, storedProof } from './store.ts';

const USUAL_LIMIT_MS = 120_000;
/** The share of the shell tool's time limit to spend waiting. The rest is for pushing and opening the pull request. */
const SHARE_OF_LIMIT = 0.7;
const POLL_MS = 100;

const answerSchema = z.union([storedProof, z.object({ error: z.string() })]);

export async function proveInBackgroundIfNeeded(
  checkout: Checkout,
  claim: Claim,
  options: ProofOptions,
): Promise<Proof> {
  // A spike's proof runs nothing, and Claude Code's sandbox ends all that a command starts.
  if (!isStartedByAModel() || claim.kind === 'spike' || process.env.SANDBOX_RUNTIME)
    return prove(checkout, claim, options);
  const job = join(folderOfCommit(checkout, claim.head), `job-${digest(claim)}`);
  const isAtWork = () => {
    const pid = Number(readIfPresent(join(job, 'pid')));
    return pid > 0 && isAlive(pid);
  };
  if (!isAtWork() && !existsSync(join(job, 'answer'))) start(checkout, claim, job);

  const patienceMs = (Number(process.env.BASH_DEFAULT_TIMEOUT_MS) || USUAL_LIMIT_MS) * SHARE_OF_LIMIT;
  let shown = 0;
  while (performance.now() < patienceMs) {
    // Asked first, so that an answer which is written in between is not missed.
    const isOver = !isAtWork();
    const answer = answerSchema.safeParse(readJsonIfSound(join(job, 'answer'))).data;
    const lines = (readIfPresent(join(job, 'progress')) ?? '').split('\n').slice(shown, -1);
    for (const line of lines) options.onProgress?.(line);
    shown += lines.length;
    if (answer || isOver) rmSync(job, { recursive: true, force: true });
    if (answer && 'error' in answer) throw new Refusal(answer.error);
    if (answer) return answer;
    if (isOver) throw new Refusal('The proof was ended before it had an answer. Run the same command again.');
    await sleep(POLL_MS, undefined, { signal: options.signal });
  }
  throw new Refusal(
    'The proof takes longer than one command may, so it goes on in the background. Run the same command again to wait for it: nothing is run twice.',
    EXIT.needsYou,
  );
}

function start({ root }: Checkout, claim: Claim, job: string): void {
  rmSync(job, { recursive: true, force: true });
  writeCache(join(job, 'claim'), claim);
  const args = [pluginPath('dist/yah.cjs'), 'prove', '--job', job];
  const child = spawn(process.execPath, args, { cwd: root, detached: true, stdio: 'ignore', windowsHide: true });
  child.on('error', () => {}).unref();
  writeCache(join(job, 'pid'), String(child.pid));
}

/** The background process: proves the saved claim, and saves the answer. */
export async function carryOutJob(checkout: Checkout, job: string, signal: AbortSignal): Promise<void> {
  const onProgress = (line: string) => appendFileSync(join(job, 'progress'), `${line}\n`);
  const claim = readJsonIfSound(join(job, 'claim')) as Claim;
  const answer = await prove(checkout, claim, { signal, onProgress }).catch((error) => ({ error: messageOf(error) }));
  writeCache(join(job, 'answer'), answer);
}

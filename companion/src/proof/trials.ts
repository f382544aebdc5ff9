// Runs checks in the proof clone: on the commit itself, and on trees that mix it with its base. A trial that has passed is not run again.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitLine } from '../base/git/git.ts';
import { runsTests } from '../repo/checks/check.ts';
import type { ProofClone } from '../workspace/clones.ts';
import { NO_HOOKS } from '../workspace/git-folder.ts';
import { commitSlot } from './store.ts';
import { DEFAULT_TIMEOUT_SECONDS, runCheck, runChecks } from './verify/check.ts';
import { listTrunkChecks, type TrunkCheckList } from './verify/trunk-checks.ts';

/** A file to put into a tree, by its id or its text. With neither, the file is taken out. Of two for a path, the later wins. */
export interface Overlay {
  path: string;
  mode?: string;
  id?: string;
  text?: string | Buffer;
}

interface Trial {
  /** For the progress lines. */
  name: string;
  commit: string;
  overlay?: Overlay[];
  /** Which of the trunk's checks to run. `tests` includes the builds. */
  checks: 'all' | 'tests' | 'builds' | 'none';
  /** `Check:` commands, which run after them. */
  lines?: string[];
  bail?: boolean;
  timeoutSeconds?: number;
  /** Which results are kept. By default only a pass is, since a failure may have been the machine's. */
  keep?: 'any' | 'none';
}

const resultSchema = z.object({
  name: z.string(),
  command: z.string(),
  cwd: z.string(),
  status: z.enum(['passed', 'failed', 'cannot-run']),
  seconds: z.number(),
  evidence: z.string().optional(),
  foundNoTests: z.boolean().optional(),
  runsTests: z.boolean(),
  isLine: z.boolean(),
  tally: z.object({ skipped: z.number(), failed: z.number() }).optional(),
});

export type TrialResult = z.infer<typeof resultSchema>;

export const failuresIn = (results: TrialResult[]) => results.filter(({ status }) => status !== 'passed');
export const secondsOf = (results: TrialResult[]) => results.reduce((sum, { seconds }) => sum + seconds, 0);

interface TrialSetup {
  /** The person's repository, which keeps the results. */
  checkout: Checkout;
  /** It has `head` checked out. */
  clone: ProofClone;
  /** Added to the environment of each check. */
  env: NodeJS.ProcessEnv;
  head: string;
  trunk: string;
  list: TrunkCheckList;
  /** Where the commit's own checks leave their pictures. */
  evidence: string;
  /** Where the checks on any other tree leave theirs. */
  scratch: string;
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

export type RunTrial = (trial: Trial) => Promise<TrialResult[]>;

const AUTHOR = {
  GIT_AUTHOR_NAME: 'yah',
  GIT_AUTHOR_EMAIL: 'yah@localhost',
  GIT_COMMITTER_NAME: 'yah',
  GIT_COMMITTER_EMAIL: 'yah@localhost',
};

export function trialsIn(setup: TrialSetup): RunTrial {
  const { checkout, clone, head, trunk, list, signal } = setup;
  let isUntouched = true;
  let laidOut = head;

  return async ({ name, keep, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, ...trial }) => {
    const { commit, overlay = [], checks, lines = [], bail } = trial;
    const slot = commitSlot(checkout, head, [commit, overlay, checks, lines, bail, list.checks], z.array(resultSchema));
    const known = slot.read();
    if (known) return known;

    const isHead = commit === head && overlay.length === 0;
    if (!isHead || !isUntouched) await layOut(setup, commit, overlay);
    // Files that were built from one commit must not be used by the checks of another.
    if (commit !== laidOut) await clone.removeStrays();
    if (!isHead || !isUntouched) await clone.rebuild();
    [isUntouched, laidOut] = [false, commit];
    // Another tree may lack a check that the commit adds.
    const isListedAlike = commit === head && !overlay.some(({ path }) => list.definedBy.includes(path));
    const ofTree = isListedAlike || checks === 'none' ? list : await listTrunkChecks(clone, trunk);
    const asked = (checks === 'none' ? [] : ofTree.checks).filter(
      (check) => checks === 'all' || check.kind === 'build' || (checks === 'tests' && runsTests(check)),
    );
    const running = {
      cwd: clone.root,
      env: ofTree.environment({ ...clone.env, ...setup.env, YAH_EVIDENCE: isHead ? setup.evidence : setup.scratch }),
      signal,
      bail,
      timeoutMs: timeoutSeconds * 1000,
      onProgress: (line: string) => setup.onProgress?.(`${name ? `${name}: ` : ''}${line}`),
    };
    const ran = await runChecks(asked, running);
    const results: TrialResult[] = ran.results.map((result) => ({ ...result, isLine: false }));
    for (const command of lines) {
      if (bail && failuresIn(results).some(({ foundNoTests }) => !foundNoTests)) break;
      const same = results.find((each) => each.command === command && each.cwd === '.');
      const check = { name: `Check: ${command}`, kind: 'test', command, cwd: '.' } as const;
      if (!same) running.onProgress(command.slice(0, 200));
      const result = same ? { ...same, seconds: 0 } : await runCheck(check, running);
      results.push({ ...result, runsTests: false, isLine: true });
    }

    const isKept = ({ status }: TrialResult) => status === 'passed' || (keep === 'any' && status === 'failed');
    // A failure's output may hold a secret, and nothing reads it again.
    if (keep !== 'none' && results.every(isKept))
      slot.write(results.map((result) => ({ ...result, evidence: undefined })));
    return results;
  };
}

/** The mixed tree is committed, so that a check which asks git finds it as clean as the commit. */
async function layOut({ clone: { root }, scratch }: TrialSetup, commit: string, overlay: Overlay[]): Promise<void> {
  let target = commit;
  if (overlay.length > 0) {
    const env = { ...AUTHOR, GIT_INDEX_FILE: join(scratch, 'index') };
    const entries: string[] = [];
    for (const { path, mode, id, text } of overlay) {
      const blob = text === undefined ? id : await gitLine(root, ['hash-object', '-w', '--stdin'], { input: text });
      entries.push(blob ? `${mode} ${blob}\t${path}\0` : `0 ${'0'.repeat(commit.length)}\t${path}\0`);
    }
    await gitLine(root, ['read-tree', commit], { env });
    await gitLine(root, ['update-index', '-z', '--index-info'], { env, input: entries.join('') });
    const tree = await gitLine(root, ['write-tree', '--missing-ok'], { env });
    target = await gitLine(root, ['commit-tree', '--no-gpg-sign', '-p', commit, '-m', 'Try a part of a change', tree], {
      env,
    });
  }
  const rewritten = await gitLine(root, ['diff-tree', '-r', '-z', '--name-only', 'HEAD', target, '--', '*.py']);
  const quietly = [...NO_HOOKS, '-c', 'lfs.skipdownloaderrors=true'];
  await git(root, [...quietly, 'checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', target]);
  await git(root, ['clean', '--quiet', '--force', '-d']);
  // Python trusts its bytecode for a source of the same size that was written in the same second.
  for (const path of rewritten.split('\0').filter(Boolean))
    rmSync(join(root, dirname(path), '__pycache__'), { recursive: true, force: true });
}

// The driver pushes from the person's repository, which has the credentials. Their pre-push hook usually runs tests, so
// it runs apart from that: in a proof clone, on the commit being pushed and not on their working files.
import { accessSync, constants } from 'node:fs';
import { resolve } from 'node:path';
import { quietly } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine, tryGit } from '../base/git/git.ts';
import { originUrl } from '../base/github/connect.ts';
import { PushHeld } from './push-gate.ts';

const OUTPUT_CHARACTERS = 4_000;

async function findHook({ root }: Checkout): Promise<string | undefined> {
  const path = resolve(root, await gitLine(root, ['rev-parse', '--git-path', 'hooks/pre-push']));
  return quietly(() => {
    accessSync(path, constants.X_OK);
    return path;
  });
}

export const hasPrePushHook = async (checkout: Checkout) => (await findHook(checkout)) !== undefined;

export async function runPrePushHook(
  checkout: Checkout,
  clone: Checkout,
  { branch, commit, pushed }: { branch: string; commit: string; pushed?: string },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const hook = await findHook(clone);
  if (!hook) return;
  const ref = `refs/heads/${branch}`;
  const url = (await originUrl(checkout))?.replace(/\/\/[^@/]*@/, '//') ?? '';
  // An alias runs it through git's own shell, on Windows too. Large files go with the real push.
  const { exitCode, stdout, stderr } = await tryGit(
    clone.root,
    ['-c', 'alias.start=!f() { "$@"; }; f', 'start', hook, 'origin', url],
    {
      env: { ...env, GIT_LFS_SKIP_PUSH: '1' },
      input: `${ref} ${commit} ${ref} ${pushed ?? commit.replace(/./g, '0')}\n`,
    },
  );
  if (exitCode === 0) return;
  const reason = "The repository's pre-push hook failed.";
  throw new PushHeld(branch, [reason], `${reason}\n${`${stdout}\n${stderr}`.trim().slice(-OUTPUT_CHARACTERS)}`);
}

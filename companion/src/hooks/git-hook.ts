// Run by the rails' hook scripts as: git-hook.cjs <rails folder> <hook name> <git's arguments>
import { readFileSync } from 'node:fs';
import { writeAll } from '../base/hook-io/hook.ts';
import { messageOf } from '../base/refusal.ts';
import { checkCommit, checkPush, filterCommit, type HookAnswer } from '../workspace/guard/git-hooks.ts';

async function answer([folder = '', hook, remote = '', url = '']: string[]): Promise<HookAnswer> {
  const cwd = process.cwd();
  try {
    if (hook === 'pre-commit') return filterCommit(folder, cwd);
    if (hook === 'prepare-commit-msg') return checkCommit(folder, cwd);
    const { YAH_DRY_PUSH: dry, YAH_BASE_COMMIT: base } = process.env;
    return await checkPush(folder, { cwd, remote, url, updates: readFileSync(0, 'utf8'), dryRun: Boolean(dry), base });
  } catch (error) {
    return { proceed: false, messages: [`The ${hook} check could not run: ${messageOf(error)}`] };
  }
}

// Until there is an answer, git must not go on.
process.exitCode = 1;
void answer(process.argv.slice(2)).then(({ proceed, messages }) => {
  for (const message of messages) writeAll(2, `yah rails: ${message}\n`);
  process.exitCode = proceed ? 0 : 1;
});

// Run by the rails' hook scripts as: git-hook.cjs <rails folder> <hook name> <git's arguments>
import { readFileSync } from 'node:fs';
import { checkCommit, checkPush, filterCommit, type HookAnswer } from '../guard/git-hooks.ts';
import { writeAll } from '../hook-io/hook.ts';
import { messageOf } from '../refusal.ts';

function answer([folder = '', hook, remote = '', url = '']: string[]): HookAnswer {
  const cwd = process.cwd();
  try {
    if (hook === 'pre-commit') return filterCommit(folder, cwd);
    if (hook === 'prepare-commit-msg') return checkCommit(folder, cwd);
    return checkPush(folder, {
      cwd,
      remote,
      url,
      updates: readFileSync(0, 'utf8'),
      dryRun: 'YAH_DRY_PUSH' in process.env,
    });
  } catch (error) {
    return { proceed: false, messages: [`The ${hook} check could not run: ${messageOf(error)}`] };
  }
}

const { proceed, messages } = answer(process.argv.slice(2));
for (const message of messages) writeAll(2, `yah rails: ${message}\n`);
process.exitCode = proceed ? 0 : 1;

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { projectPath } from '../rig/project.ts';
import { guardedClone, shopWithRemote } from '../workspace/guard/shop.ts';
import { ratio } from './measure.ts';

const COMMIT_AND_PUSH = `git add -A && git commit -m "$(cat <<'EOF'\nAdd the cart\n\nNever git push -f.\nEOF\n)" && git push -u origin "$(git branch --show-current)"`;

export default async function measure(sandbox) {
  const guarded = await guardedClone(sandbox, (await shopWithRemote(sandbox)).repo);
  const [repo, env] = [guarded.clone, guarded.guard.env];
  const guard = (name, command, exit = 0, before = undefined) => {
    const input = JSON.stringify({ cwd: repo.path, tool_name: 'Bash', tool_input: { command } });
    const value = ratio(sandbox, { args: [projectPath('plugin/dist/push-guard.cjs')], env, input, exit, before });
    return { name: `Push guard, ${name}`, value, unit: 'x', atMost: 1.4 };
  };
  const forgetBytecode = () => rmSync(join(sandbox.data.path, 'cache'), { recursive: true, force: true });
  const underGuard = (...args: string[]) => {
    const plain = { file: 'git', args, cwd: repo.path };
    const wrapped = { ...plain, file: which.sync('git', { path: env.PATH }), env };
    const value = ratio(sandbox, wrapped, { baseline: plain, pairs: 15 });
    return { name: `\`git ${args[0]}\` under the guard, over plain git`, value, unit: 'x' };
  };
  return [
    guard('a test run', 'npm test 2>&1 | tail -20'),
    guard('the first call after an install', 'npm test 2>&1 | tail -20', 0, forgetBytecode),
    guard('a bare push', 'git push'),
    guard('a commit and push', COMMIT_AND_PUSH),
    guard('a denied push', 'git push origin HEAD:main', 2),
    guard('a write to the checkout', 'cp README.md ../shop/', 2),
    guard('a 100 KB heredoc', `cat > notes.md <<'EOF'\n${'Never run git push --force here.\n'.repeat(3000)}EOF`),
    underGuard('status', '--short'),
    underGuard('commit', '--allow-empty', '--message', 'Work'),
  ];
}

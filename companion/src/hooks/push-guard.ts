import { join } from 'node:path';
import { loadCompiled } from '../base/code-cache.ts';
import { messageOf } from '../base/errors.ts';
import { readHookInput, writeAll } from '../base/hook-io.ts';
import { DENIAL_NAMES, type DenialKind } from '../workspace/guard/denial.ts';
import type * as Rules from './compiled/push-guard-rules.ts';

// Judged once, for the code that they make V8 compile.
const USUAL_COMMANDS = [
  `cd src && A=1 npm test 2>&1 | tail -5 > log; for f in *.ts; do echo "$f"; done; if [ -f x ]; then cat x; fi`,
  `git commit -m "$(cat <<'EOF'\ntext\nEOF\n)" || git checkout -b x`,
  'git push -u origin "$(git branch --show-current)"',
  'timeout 9 git push origin x; git push; git push -f',
  'gh pr merge 1',
];

// No stack is ever shown, and each absent git file would record one.
Error.stackTraceLimit = 0;

// Only exit 2 stops the command, so a fault of the guard's own must end that way too.
function deny(reason: string, about: DenialKind = 'push'): never {
  writeAll(2, `${DENIAL_NAMES[about]}: ${reason}.\n`);
  process.exit(2);
}

readHookInput()
  .then((input) => {
    const rules = loadCompiled<typeof Rules>(join(__dirname, 'push-guard-rules.cjs'), {
      runs: 2,
      warmUp({ judgeToolCall }) {
        for (const command of USUAL_COMMANDS) judgeToolCall({ cwd: input?.cwd, tool_input: { command } }, process.env);
      },
    });
    const verdict = rules.judgeToolCall(input, process.env);
    if (verdict.kind === 'deny') deny(verdict.reason, verdict.about);
    process.exit(0);
  })
  .catch((error) => deny(`The command could not be checked: ${messageOf(error)}`));

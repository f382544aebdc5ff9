import { GUARD_NAME } from '../guard/denial.ts';
import { judgeToolCall } from '../guard/push-guard.ts';
import { readHookInput, writeAll } from '../hook-io/hook.ts';
import { messageOf } from '../refusal.ts';

// Only exit 2 stops the command, so a fault of the guard's own must end that way too.
function deny(reason: string): never {
  writeAll(2, `${GUARD_NAME}: ${reason}.\n`);
  process.exit(2);
}

readHookInput()
  .then((input) => {
    const verdict = judgeToolCall(input, process.env);
    if (verdict.kind === 'deny') deny(verdict.reason);
    process.exit(0);
  })
  .catch((error) => deny(`The command could not be checked: ${messageOf(error)}`));

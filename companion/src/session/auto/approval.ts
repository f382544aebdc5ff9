// What the model is told when a plan is approved in plan mode, where Claude Code itself says to start coding.
import { singleQuoted } from '../../base/text/shell.ts';

/** A plan with an appetite went through yah's planning, which says that approving starts a run. No other plan starts one unasked. */
export function afterApproval(plan: string, file: string | undefined): string {
  if (/^\W*hands-on\W*:/i.test(plan)) return '[yah] That is approved, and needs no phases. Do it with /yah:start.';
  const adopt = `yah plan adopt ${file ? singleQuoted(file) : '<the plan file>'}`;
  const steps = /^\W*appetite\W*:/im.test(plan)
    ? `Run \`${adopt} && yah auto --hand-over\` as one command, and pass on what it says. If the user wanted it hands-on, adopt it and use /yah:start.`
    : `Track it with \`${adopt}\`, then ask whether a run should build it (\`yah auto --hand-over\`) or you, hands-on (/yah:start).`;
  return `[yah] The plan is approved. Do not start coding. ${steps} If the file is refused, use /yah:phases.`;
}

import { asRecord, asText, type JsonObject } from '../../base/files/json.ts';
import { USUAL_TRUNKS } from '../../base/git/checkout.ts';
import { messageOf } from '../../base/refusal.ts';
import { anyProgram } from './programs/any.ts';
import { MERGE } from './programs/github-api.ts';
import { Denial } from './shell/call.ts';
import { Interpreter, TooComplex } from './shell/interpreter.ts';
import { soundsRisky, UNKNOWN } from './shell/unknown.ts';
import { withoutMarks } from './shell/words.ts';

export type Verdict = { kind: 'allow' } | { kind: 'deny'; reason: string };

interface Setting {
  cwd: string;
  home?: string;
  protectedBranches: string[];
}

const MAX_CHARACTERS = 1_000_000;

const ALLOW: Verdict = { kind: 'allow' };
const denied = (reason: string): Verdict => ({ kind: 'deny', reason });

/** The verdict on a PreToolUse hook's input. Input that cannot be read is denied. */
export function judgeToolCall(input: JsonObject | undefined, env: NodeJS.ProcessEnv): Verdict {
  const tool = asText(input?.tool_name) ?? 'Bash';
  if (tool.endsWith('merge_pull_request')) return denied(MERGE);
  if (tool !== 'Bash' && tool !== 'PowerShell') return ALLOW;
  const command = asRecord(input?.tool_input)?.command;
  if (typeof command !== 'string') return denied("The hook's input holds no command to check");
  return judgeCommand(command, {
    cwd: asText(input?.cwd) ?? process.cwd(),
    home: env.HOME ?? env.USERPROFILE,
    protectedBranches: ['main', 'master', ...(env.YAH_PROTECTED_BRANCHES?.match(/\S+/g) ?? USUAL_TRUNKS)],
  });
}

/** Never throws. What cannot be followed to its end is denied if it so much as mentions a push or a merge. */
export function judgeCommand(command: string, { cwd, home = UNKNOWN, protectedBranches }: Setting): Verdict {
  const code = withoutMarks(command);
  const interpreter = new Interpreter(anyProgram, protectedBranches);
  const shell = new Map(Object.entries({ $PWD: cwd, $HOME: home }));
  try {
    if (code.length > MAX_CHARACTERS) throw new TooComplex(`it is longer than ${MAX_CHARACTERS} characters`);
    interpreter.runCode(code, { shell, disk: new Map() }, UNKNOWN);
  } catch (error) {
    if (error instanceof Denial) return denied(error.message);
    if (error instanceof TooComplex && !soundsRisky(code)) return ALLOW;
    return denied(`The command could not be checked: ${messageOf(error)}`);
  }
  return interpreter.unparsed.some(soundsRisky)
    ? denied('The command may push or merge, and is not valid bash')
    : ALLOW;
}

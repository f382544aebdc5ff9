import { messageOf } from '../../base/errors.ts';
import { asRecord, asText, type JsonObject, parseJson } from '../../base/files/json.ts';
import { USUAL_TRUNKS } from '../../base/git/checkout.ts';
import { refuseWrite } from './checkout-writes.ts';
import type { DenialKind } from './denial.ts';
import { Denial } from './denial.ts';
import { anyProgram } from './programs/any.ts';
import { MERGE } from './programs/github-api.ts';
import type { GuardLimits } from './shell/call.ts';
import { Interpreter, TooComplex } from './shell/interpreter.ts';
import { soundsRisky, UNKNOWN } from './shell/unknown.ts';
import { withoutMarks } from './shell/words.ts';

export type GuardVerdict = { kind: 'allow' } | { kind: 'deny'; reason: string; about: DenialKind };

interface CommandPlace extends GuardLimits {
  cwd: string;
  home?: string;
}

const MAX_CHARACTERS = 1_000_000;

const ALLOW: GuardVerdict = { kind: 'allow' };
const denied = (reason: string, about: DenialKind = 'push'): GuardVerdict => ({ kind: 'deny', reason, about });

/** The verdict on a PreToolUse hook's input. Input that cannot be read is denied. */
export function judgeToolCall(input: JsonObject | undefined, env: NodeJS.ProcessEnv): GuardVerdict {
  const tool = asText(input?.tool_name) ?? 'Bash';
  if (tool.endsWith('merge_pull_request')) return denied(MERGE);
  const checkout = parseJson(env.YAH_CHECKOUT || '[]');
  if (!Array.isArray(checkout) || !checkout.every(asText)) return denied('YAH_CHECKOUT is not a JSON array of folders');
  const place = {
    cwd: asText(input?.cwd) ?? process.cwd(),
    home: env.HOME ?? env.USERPROFILE,
    protectedBranches: ['main', 'master', ...(env.YAH_PROTECTED_BRANCHES?.match(/\S+/g) ?? USUAL_TRUNKS)],
    checkout,
    clone: env.YAH_CLONE,
  };
  const { command, file_path, notebook_path } = asRecord(input?.tool_input) ?? {};
  if (/^(Write|Edit|NotebookEdit)$/.test(tool)) {
    return verdictOf(() => refuseWrite(place, worldAt(place), asText(file_path ?? notebook_path) ?? '.'));
  }
  if (tool !== 'Bash' && tool !== 'PowerShell') return ALLOW;
  return typeof command === 'string'
    ? judgeCommand(command, place)
    : denied("The hook's input holds no command to check");
}

/** Never throws. What cannot be followed to its end is denied if it so much as mentions a push or a merge. */
export function judgeCommand(command: string, place: CommandPlace): GuardVerdict {
  const code = withoutMarks(command);
  const interpreter = new Interpreter(anyProgram, place);
  return verdictOf(() => {
    try {
      if (code.length > MAX_CHARACTERS) throw new TooComplex(`it is longer than ${MAX_CHARACTERS} characters`);
      interpreter.runCode(code, worldAt(place), UNKNOWN);
    } catch (error) {
      if (!(error instanceof TooComplex) || soundsRisky(code)) throw error;
    }
    if (interpreter.unparsed.some(soundsRisky))
      throw new Denial('The command may push or merge, and is not valid bash');
  });
}

function worldAt({ cwd, home = UNKNOWN }: CommandPlace) {
  return new Map(Object.entries({ $PWD: cwd, $HOME: home }));
}

function verdictOf(judge: () => void): GuardVerdict {
  try {
    judge();
    return ALLOW;
  } catch (error) {
    if (error instanceof Denial) return denied(error.message, error.kind);
    return denied(`The command could not be checked: ${messageOf(error)}`);
  }
}

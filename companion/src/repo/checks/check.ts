/** In the order they run: the quick ones first, and a build before the checks that may need its output. */
export const CHECK_KINDS = ['format', 'lint', 'build', 'typecheck', 'test'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

const MAX_SHOWN_CHARACTERS = 200;
const VARIABLES = /(?<=^| )(\w+=('[^']*'|[^ '])* )+/g;

export interface Check {
  /** The kind and what it covers, such as `test:@shop/api`. */
  name: string;
  kind: CheckKind;
  command: string;
  cwd: string;
  /** It is of another kind, and runs tests too, as a `check` script or `gradle build` does. */
  alsoTests?: boolean;
  /** What runs instead when `command` turns out to run too few tests. */
  fallback?: string;
  /** Only CI asks for it and nobody has confirmed it, so a missing program skips it and does not stop the rest. */
  isOptional?: boolean;
  /** It runs only if no test has run before it. */
  isBackup?: boolean;
  /** The step in it that would publish or deploy. Such a check is never run. */
  publishes?: string;
}

/** A step of CI, or a script of the project, that no check stands for. */
export interface NotRun {
  step: string;
  reason: string;
}

export function isSameCommand(a: Pick<Check, 'command' | 'cwd'>, b: Pick<Check, 'command' | 'cwd'>): boolean {
  return a.command === b.command && a.cwd === b.cwd;
}

/** A command on one line of bounded length, without control characters. */
export function shortened(command: string): string {
  const whole = command.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  // A workflow's variables can fill the line before the program is reached.
  const line = whole.length > MAX_SHOWN_CHARACTERS ? whole.replace(VARIABLES, '… ') : whole;
  return line.length > MAX_SHOWN_CHARACTERS ? `${line.slice(0, MAX_SHOWN_CHARACTERS)}…` : line;
}

export const runsTests = ({ kind, alsoTests }: Check) => kind === 'test' || alsoTests === true;

export const exercisesCode = ({ kind }: Pick<Check, 'kind'>) => kind !== 'format' && kind !== 'lint';

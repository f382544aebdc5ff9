// A linter or a type checker may object to code that has long been there. That is no fault of a change.
import type { Checkout } from '../../base/git/checkout.ts';
import type { ChangeSet } from '../../repo/impact/changes.ts';
import type { Check } from '../../repo/impact/plan.ts';
import { type CheckOptions, type CheckResult, runCheck } from './check.ts';
import { evidenceFrom } from './evidence.ts';
import { addedTo, failureOnBase, linesOf } from './on-base.ts';

/** These print every finding, one a line. A script, or a tool with a limit, may stop before it reaches a new one. */
const LISTS_ALL = /^((uv|poetry|pdm|pipenv) run )?(ruff check \.|flake8|mypy( \.)?|pyright)$/;
const STOPPED_EARLY = /prevented further checking|\b(E9\d\d|invalid-syntax|SyntaxError)\b|^Traceback|INTERNAL ERROR/;
const SETTINGS = /(\.(toml|cfg|ini|flake8)|pyrightconfig\.json|yah\.yml)$/;
const FINDING = /^\s*\S+?\.\w+:\d+(:\d+)?(: | - )/;
/** Headings and totals. */
const FRAME = /^(# |Found \d+ error|\d+ errors?, |\[\*\] \d|No fixes available|\s*$)/;

/** Lines move, so a finding is known by its file and its words. Other numbers are places, counts and times. */
const unplaced = (line: string) =>
  FINDING.test(line)
    ? line.replace(/^\.[/\\]/, '').replace(/(:| line )\d+/g, '')
    : line.replace(/\d+(\.\d+)?(m?s\b)?|\s+/g, '');

export interface Base {
  commit: string;
  /** Without a change, the tree itself is in question. */
  differs: boolean;
  /** The change alters a setting, so a tool may be asked something else there. */
  hasOtherSettings: boolean;
}

export function baseOf({ base, changes }: ChangeSet): Base | undefined {
  const hasOtherSettings = changes.some(({ path }) => SETTINGS.test(path));
  return base && { commit: base.commit, differs: changes.length > 0, hasOtherSettings };
}

/** Runs a check that reads code. Where the base fails it too, only what is new can fail the change. */
export async function runAgainstBase(
  checkout: Checkout,
  base: Base,
  check: Check,
  given: CheckOptions,
): Promise<CheckResult> {
  const options = { ...given, env: { ...given.env, RUFF_OUTPUT_FORMAT: 'concise' } };
  const { evidence = '', ...result } = await runCheck(check, { ...options, verbose: true });
  if (result.status === 'passed') return result;
  const ended = (status: CheckResult['status'], cause: string, shown: string[]): CheckResult => {
    const output = shown.join('\n');
    return { ...result, status, evidence: `${cause}\n${options.verbose ? output : evidenceFrom(output)}`.trimEnd() };
  };
  const [cause = ''] = evidence.split('\n', 1);
  const lines = linesOf(evidence);
  const old = result.status === 'failed' ? await failureOnBase(checkout, base.commit, check, options) : undefined;
  const said = lines.filter((line) => !FRAME.test(line));
  const added = addedTo(old ?? [], said, unplaced);
  // With nothing in common, the copy may fail only for want of something that is not in git.
  if (!old || added.length === said.length) return ended(result.status, cause, lines);

  const listsAll = check.unchosen || (LISTS_ALL.test(check.command) && !base.hasOtherSettings);
  const isComplete =
    listsAll && said.some((line) => FINDING.test(line)) && !said.some((line) => STOPPED_EARLY.test(line));
  if (added.length > 0) {
    if (check.unchosen) return ended('failed', cause, added);
    // Other tools name the file on a line of its own, which the base may print too.
    if (isComplete) return ended('failed', `${cause} It fails on the base too, and these are new:`, added);
    return ended('failed', `${cause} It fails in a copy of the base too, with other output.`, lines);
  }
  if (isComplete) return { ...result, name: `${check.name} (only the base's findings)`, status: 'passed' };
  return ended(
    'cannot-run',
    `\`${check.command}\` fails on the base too, and may stop before it reaches this change. Repair it on the base, or replace it under commands.${check.kind} in .github/yah.yml.`,
    lines,
  );
}

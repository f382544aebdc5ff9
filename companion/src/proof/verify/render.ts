import { counted, someOf } from '../../base/text/wording.ts';
import { shortened } from '../../repo/checks/check.ts';
import { renderNotRun } from '../../repo/impact/render.ts';
import { labelled } from '../../repo/layout.ts';
import type { CheckResult } from './check.ts';
import type { Verification } from './verify.ts';

const SHOWN_FAILURES = 3;
const SHOWN_STEPS = 25;

/** Whatever lets a change through also says what was not run. */
export function renderVerification(verification: Verification): string {
  const { kind, notRun = [], narrowed = [] } = verification;
  if (kind === 'failed' || kind === 'cannot-run') return renderOutcome(verification);
  const left = `${someOf(narrowed.map(shortened), SHOWN_STEPS)}  (left out or cut down for this change; --all runs everything)`;
  return [
    renderOutcome(verification),
    ...labelled('narrowed', narrowed.length > 0 ? [left] : []),
    ...renderNotRun(notRun),
  ].join('\n');
}

function renderOutcome(verification: Verification): string {
  const about = `tier ${verification.tier}, tree ${verification.tree.slice(0, 12)}`;
  switch (verification.kind) {
    case 'passed': {
      const names = verification.checks.map(({ name }) => name);
      return `PASS  ${counted(names.length, 'check')}: ${someOf(names, 8)} (${about})`;
    }
    case 'failed': {
      const failed = verification.checks.filter(({ status }) => status === 'failed').map(({ name }) => name);
      return [`FAIL  ${someOf(failed, 8)} (${about})`, ...renderFailures(verification.checks)].join('\n');
    }
    case 'cannot-run':
      return `CANNOT RUN  ${verification.cause}`;
    case 'no-checks':
      return 'NOT VERIFIED  The repository has no checks, or they hold no test. Add tests and a test script, or `commands: { test: … }` to .github/yah.yml.';
    case 'nothing-applies':
      return `PASS  Only documentation changed, so nothing applies (${about})`;
  }
}

/** The evidence of the checks that did not pass. */
export function renderFailures(results: CheckResult[]): string[] {
  const failures = results.filter(({ status }) => status !== 'passed');
  const rest = failures.slice(SHOWN_FAILURES).map(({ name }) => name);
  return [
    ...failures
      .slice(0, SHOWN_FAILURES)
      .map(
        ({ name, status, cwd, evidence }) =>
          `--- ${name} (${status}${cwd === '.' ? '' : `, in ${cwd}`}) ---\n${evidence}`,
      ),
    ...(rest.length > 0 ? [`Evidence left out for ${someOf(rest)}. See one with yah verify --only <name>.`] : []),
  ];
}

import { plainLine } from '../../../../action/src/map/escape.ts';
import { messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Style } from '../../base/text/terminal.ts';
import { counted } from '../../base/text/wording.ts';
import { type DoctorCheck, type DoctorFinding, unchecked } from './check.ts';
import { githubCheck, tokenCheck } from './github.ts';
import { hostedCheck } from './hosted.ts';
import { claudeCheck, codexCheck, configCheck, gitCheck, pluginCheck, sandboxCheck } from './machine.ts';
import { policyCheck, verifyCheck } from './policy.ts';
import { launcherCheck, statuslineCheck } from './saved-commands.ts';
import { ciCheck, workflowCheck } from './workflow.ts';

/** In the order of the report. */
const CHECKS: Record<string, DoctorCheck> = {
  config: configCheck,
  claude: claudeCheck,
  plugin: pluginCheck,
  statusline: statuslineCheck,
  launcher: launcherCheck,
  git: gitCheck,
  sandbox: sandboxCheck,
  codex: codexCheck,
  repository: async (checkout) =>
    checkout ? [] : [unchecked('This is not a git repository.', 'Go to one, or pass --cwd.')],
  policy: policyCheck,
  verify: verifyCheck,
  workflow: workflowCheck,
  ci: ciCheck,
  token: tokenCheck,
  hosted: hostedCheck,
  github: githubCheck,
};

const MARKS = { ok: '✓', warning: '!', problem: '✗', unchecked: '?' };
const TONES = { ok: 'green', warning: 'amber', problem: 'red', unchecked: 'dim' } as const;

export interface Diagnosis {
  findings: (DoctorFinding & { check: string })[];
}

/** One check that cannot run, for want of a network or a token, does not hide the others. */
export async function diagnose(checkout: Checkout | undefined): Promise<Diagnosis> {
  const results = Object.entries(CHECKS).map(async ([name, run]) => {
    const findings = await run(checkout).catch((error: unknown) => [unchecked(messageOf(error))]);
    return findings.map((finding) => ({ ...finding, check: finding.check ?? name }));
  });
  return { findings: (await Promise.all(results)).flat() };
}

export function renderDiagnosis({ findings }: Diagnosis, paint: (style: Style, text: string) => string): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.flatMap(({ check, level, message, fix }) => [
    `${paint(TONES[level], `${MARKS[level]} ${check.padEnd(width)}`)}  ${plainLine(message)}`,
    ...(fix ? [`${' '.repeat(width + 4)}${plainLine(fix)}`] : []),
  ]);
  const count = (level: DoctorFinding['level']) => findings.filter((finding) => finding.level === level).length;
  const totals = [counted(count('problem'), 'problem'), counted(count('warning'), 'warning')];
  if (count('unchecked') > 0) totals.push(`${count('unchecked')} not checked`);
  return [...lines, '', `${totals.join(', ')}.`].join('\n');
}

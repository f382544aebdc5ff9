// What a run would do now, from the same survey and the same decisions. It starts no session.

import { join } from 'node:path';
import { claudeArgs, whoPays } from '../agents/claude.ts';
import { readLimits } from '../agents/usage/limits.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { posixWord } from '../base/text/shell.ts';
import { chooseReviewer } from '../proof/judge/reviewer.ts';
import { pausesPath } from '../workspace/guard/pauses.ts';
import { inferProtectedBranches } from '../workspace/guard/protected.ts';
import { describeRails } from '../workspace/guard/rails.ts';
import { buildTerms, isCatchingUp, iterationCap, refuseSession } from './decide/allowance.ts';
import { describeStep } from './decide/next-step.ts';
import { type RunOptions, usesWorktrees } from './options.ts';
import { prepare } from './prepare.ts';
import { liveClaim } from './safety/claim.ts';
import { sliceCall } from './steps/slice-call.ts';
import { branchesOf, requireNoForeignChanges } from './workspace.ts';

export async function dryRun(checkout: Checkout, options: RunOptions) {
  const { setting, survey } = await prepare(checkout, options, 'dry run');
  const { config, meter, scope } = setting;
  const running = await liveClaim(checkout);
  if (!running && !options.worktree) await requireNoForeignChanges(checkout);
  const usage = meter.usage();
  const phases = survey.phases.map(({ view: { phase, base, parent }, step, memory }) => {
    const kind = step.do === 'slice' ? step.kind : step.do === 'critique' || step.do === 'judge' ? step.do : undefined;
    const stop = kind && refuseSession(setting, usage, { label: phase.label, kind, memory });
    const below = survey.phases.find((other) => other.view === parent && other.step.do !== 'nothing');
    const next = `${describeStep(stop ? { do: 'stop', stop } : step)}${below ? `, after ${parent?.phase.label}` : ''}`;
    return { label: phase.label, branch: phase.branch, base, next };
  });

  const first = survey.phases.find(({ step }) => step.do !== 'nothing') ?? survey.phases[0];
  const protectedBranches = await inferProtectedBranches(checkout, {
    bases: branchesOf(survey),
    work: first?.view.phase.branch,
  });
  const rails = describeRails(protectedBranches);
  const terms = buildTerms(setting, usage.week);
  const call = sliceCall({
    ...terms,
    label: first?.view.phase.label ?? scope.name,
    kind: first?.step.do === 'slice' ? first.step.kind : 'build',
    cwd: checkout.root,
    rails,
    bearingFiles: [join(checkout.gitDir, 'yah', 'bearings-1.txt')],
    pausesFile: usesWorktrees(options) ? undefined : pausesPath(checkout.gitDir),
    pluginDir: options.pluginDir,
  });
  const reviewer = (job: 'critique' | 'judge') => {
    const circumstances = { limits: readLimits(), catchUp: isCatchingUp(config, usage.week), codexDown: false };
    const { role, why } = chooseReviewer(config, job, circumstances);
    return `${job} on ${role.model} ${role.effort} (${why})`;
  };
  return {
    target: scope.name,
    runningIn: running?.root,
    phases,
    argv: ['claude', ...claudeArgs(call, { id: '<new id>', budgetUsd: terms.budgetUsd }, config)],
    deny: rails.disallowedTools,
    protectedBranches,
    pays: whoPays(config),
    hooks: survey.policy.hooks,
    reviews: [
      ...(config.ultracode ? [reviewer('critique')] : []),
      ...(survey.phases.some(({ needsJudge }) => needsJudge) ? [reviewer('judge')] : []),
    ],
    caps: {
      iterations: iterationCap(setting),
      budgetUsd: terms.budgetUsd,
      iterationMinutes: config.run_iteration_minutes,
      idleMinutes: config.run_idle_minutes,
      totalHours: config.run_total_hours,
      checksWaitMinutes: config.run_checks_wait_minutes,
      weekStopPct: config.run_week_stop_pct,
    },
    appetite: usage.appetite && { dollars: usage.appetite.dollars, hours: usage.appetite.hours, spent: meter.before },
  };
}

export function renderDryRun(report: Awaited<ReturnType<typeof dryRun>>): string {
  const { caps, appetite } = report;
  const limits =
    appetite && [appetite.dollars && `$${appetite.dollars}`, appetite.hours && `${appetite.hours}h`].filter(Boolean);
  const rows: [string, string | undefined | false][] = [
    // These two fill a screen, so they go where they scroll away.
    ['DENY', report.deny.join(' ')],
    ['ARGV', report.argv.map(posixWord).join(' ').replace(report.deny.map(posixWord).join(' '), '<DENY>')],
    ['RUN', report.runningIn && `one is going in ${report.runningIn}, so this one would be refused`],
    ...report.phases.map(({ label, branch, base, next }): [string, string] => [label, `${branch} on ${base}: ${next}`]),
    ['PAYS', report.pays],
    [
      'CAPS',
      `${caps.iterations} iterations a phase; $${caps.budgetUsd} and ${caps.iterationMinutes} min a session, ${caps.idleMinutes} min idle; ${caps.totalHours} h in all; ${caps.checksWaitMinutes} min for checks; stop at ${caps.weekStopPct}% of the week`,
    ],
    [
      'APPETITE',
      limits &&
        limits.length > 0 &&
        `${limits.join(' and ')}; spent $${appetite.spent.usd.toFixed(2)} and ${appetite.spent.hours.toFixed(2)}h`,
    ],
    ['CRITIC', report.reviews.join('; ') || 'none'],
    ...Object.entries(report.hooks).map(([name, command]): [string, string] => ['HOOK', `${name}: ${command}`]),
    ['PROTECTS', report.protectedBranches.join(' ')],
  ];
  return rows.flatMap(([label, text]) => (text ? `${label.padEnd(9)}${text}` : [])).join('\n');
}

// What a run would do now, from the same survey and the same decisions. It starts no session.
import { join } from 'node:path';
import which from 'which';
import { readLimits } from '../agents/usage/limits.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { posixWord } from '../base/text/shell.ts';
import { describeRevision } from '../plan/plan-file.ts';
import { chooseReviewer } from '../proof/judge/reviewer.ts';
import { describeHandEdits, readHandEdits } from '../stack/hand-edits.ts';
import { describeGuard } from '../workspace/guard/guard.ts';
import { usualFolder } from '../workspace/records.ts';
import { BUILDERS, type SliceLaunch } from './builders.ts';
import { liveClaim } from './claim.ts';
import { agentOnDuty, appetiteLeft, buildTerms, sliceCap } from './decide/allowance.ts';
import { describeStep } from './decide/next-step.ts';
import type { RunOptions } from './options.ts';
import { prepare } from './prepare.ts';
import { spentBefore } from './sessions.ts';
import { reviewersFor } from './steps/review.ts';
import { guardingOf } from './workspace.ts';

export async function dryRun(checkout: Checkout, options: RunOptions) {
  const { inputs, survey } = await prepare(checkout, options, 'dry run');
  const { config, spending, scope } = inputs;
  const { usage } = survey;
  const running = await liveClaim(checkout);
  const phases = survey.phases.map(({ view: { phase, base, parent }, step }) => {
    const below = survey.phases.find((other) => other.view === parent && other.step.do !== 'nothing');
    const next = `${describeStep(step)}${below ? `, after ${parent?.phase.label}` : ''}`;
    return { label: phase.label, branch: phase.branch, base, next };
  });

  const first = survey.phases.find(({ step }) => step.do !== 'nothing') ?? survey.phases[0];
  const workspace = typeof options.worktree === 'string' ? options.worktree : usualFolder(checkout);
  const clone = join(workspace, 'build-1');
  const guarding = await guardingOf(inputs, survey, first?.view);
  const agent = agentOnDuty(inputs, usage);
  const builder = BUILDERS[agent];
  const terms = buildTerms(inputs, usage.week, agent);
  const launch: SliceLaunch = {
    ...terms,
    ...describeGuard(clone, guarding),
    label: first?.view.phase.label ?? scope.name,
    kind: first?.step.do === 'slice' ? first.step.kind : 'build',
    cwd: clone,
    frontFile: join(clone, '.git', 'yah', 'slice', 'front.md'),
    briefFiles: [join(clone, '.git', 'yah', 'brief-1.txt')],
    pluginDir: options.pluginDir,
  };
  const reviewers = reviewersFor(inputs, usage, agent);
  const here = {
    limits: readLimits(),
    catchUp: reviewers.catchingUp,
    claudeDown: !which.sync('claude', { nothrow: true }),
  };
  const reviewer = (job: 'critique' | 'judge') => {
    const { role, why } = chooseReviewer(config, job, { ...reviewers, ...here });
    return `${job} on ${role.model} ${role.effort} (${why})`;
  };
  const byHand = await readHandEdits(checkout, survey.state, scope.stack.planTitle);
  const edited = describeHandEdits(survey.state, byHand.revisions);
  const revisions = [describeRevision(checkout, survey.planFile), ...edited];
  return {
    target: scope.name,
    runningIn: running?.root,
    phases,
    workspace,
    revision: revisions.filter(Boolean).join(' ') || undefined,
    agent,
    argv: builder.argv(
      launch,
      { id: '<new id>', budgetUsd: Math.min(terms.budgetUsd, appetiteLeft(survey.usage).usd) },
      config,
    ),
    protectedBranches: guarding.protectedBranches,
    pays: builder.whoPays(config, checkout.root),
    hooks: survey.policy.hooks,
    reviews: [
      ...(config.ultracode ? [reviewer('critique')] : []),
      ...(survey.phases.some(({ needsJudge }) => needsJudge) ? [reviewer('judge')] : []),
    ],
    caps: {
      iterations: sliceCap(inputs),
      budgetUsd: terms.budgetUsd,
      iterationMinutes: config.run_iteration_minutes,
      idleMinutes: config.run_idle_minutes,
      totalHours: config.run_total_hours,
      checksWaitMinutes: config.run_checks_wait_minutes,
      weekStopPct: config.run_week_stop_pct,
    },
    appetite: usage.appetite && {
      dollars: usage.appetite.dollars,
      hours: usage.appetite.hours,
      spent: spentBefore(spending),
    },
  };
}

export function renderDryRun(report: Awaited<ReturnType<typeof dryRun>>): string {
  const { caps, appetite } = report;
  const limits =
    appetite && [appetite.dollars && `$${appetite.dollars}`, appetite.hours && `${appetite.hours}h`].filter(Boolean);
  const rows: [string, string | undefined | false][] = [
    ['PLAN', report.revision],
    ['RUN', report.runningIn && `one is going in ${report.runningIn}, so this one would be refused`],
    ...report.phases.map(({ label, branch, base, next }): [string, string] => [label, `${branch} on ${base}: ${next}`]),
    ['BUILDS', `in ${report.workspace}`],
    ['PAYS', report.pays],
    [
      'CAPS',
      `${caps.iterations} slices a phase; $${caps.budgetUsd} and ${caps.iterationMinutes} min a slice, ${caps.idleMinutes} min idle; ${caps.totalHours} h in all; ${caps.checksWaitMinutes} min for checks; stop at ${caps.weekStopPct}% of the week`,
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
    // It is long, and few need it.
    ['ARGV', report.argv.map(posixWord).join(' ')],
  ];
  return rows.flatMap(([label, text]) => (text ? `${label.padEnd(9)}${text}` : [])).join('\n');
}

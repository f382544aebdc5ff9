// Opening a branch's pull request by hand, and declaring it finished: `yah pr`, `yah wrap --done`, `yah restack`.

import { markReady } from '../../../../action/src/github/writes.ts';
import { checksVerdict } from '../../../../action/src/rails/checks.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { readConfig } from '../../base/config/config.ts';
import { EXIT, Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { readSecrets, type Secrets } from '../../base/secrets/secrets.ts';
import { requireSound } from '../../plan/locate.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { editState, readState } from '../../plan/store.ts';
import { claimAbout, placeBranch } from '../../proof/by-hand.ts';
import { termsOf } from '../../proof/claim.ts';
import { holdAfter } from '../../proof/kinds/decision.ts';
import { factLines, renderProof, summaryOf } from '../../proof/render.ts';
import { readTrunkPolicy } from '../../repo/policy.ts';
import { liveClaim } from '../../run/claim.ts';
import { readProgress, updateProgress } from '../../run/records/progress.ts';
import { headOf } from '../../stack/branch.ts';
import { type Found, findInPlans } from '../../stack/find.ts';
import { followHandEdits } from '../../stack/hand-edits.ts';
import { requireInPlace } from '../../stack/ownership.ts';
import { openProject, type Project } from '../../stack/project.ts';
import { earnsPhaseStatus, howToAccept, type ProofSummary } from '../../stack/proof-summary.ts';
import { needsJudge, postPhaseStatus, publish, push } from '../../stack/publish.ts';
import { type PhaseView, readStack } from '../../stack/view.ts';
import { isTracked, requireWorkBranch } from './work-branch.ts';

export interface Submission {
  /** Prove it, close its phase and post its status. */
  ready: boolean;
  /** A person's `yah pr --ready`, which accepts a commit that needs a look. */
  accepts?: boolean;
  /** The working tree that has the branch checked out. */
  from: Checkout;
  /** Called once it has passed, before anything is pushed. */
  onClosed?(): Promise<void>;
  onProgress(line: string): void;
}

export interface Submitted {
  phase?: string;
  commit: string;
  pushed: boolean;
  pull?: { number: number; url: string };
  closed: boolean;
  /** What passed. Absent unless that earns `yah/phase`. */
  verified?: string;
  proof?: ProofSummary;
  notes: string[];
}

/** What `yah pr`, `yah finish --pr` and `yah wrap --done` all do with the branch that is checked out. */
export async function submitCheckedOut(checkout: Checkout, submission: Omit<Submission, 'from'>): Promise<Submitted> {
  const branch = await requireWorkBranch(checkout);
  const project = await openProject(checkout);
  const state = requireSound(await readState(checkout));
  const found = await placeBranch(project, state, branch, !(await liveClaim(checkout)));
  // The plan left the name of this phase's branch open, and the person has now chosen it.
  if (found.plan && !findInPlans(project, state, (phase) => phase.branch === branch))
    await editState(checkout, { set: 'branch', phase: found.phase.label, to: branch });
  return submit(project, found, { ...submission, from: checkout });
}

export async function submit(project: Project, found: Found, submission: Submission): Promise<Submitted> {
  const { checkout, github } = project;
  const { from, ready } = submission;
  for (const line of await followHandEdits(checkout, await readState(checkout), found.planTitle))
    submission.onProgress(line);
  const views = await readStack(project, found);
  const view = views.find(({ phase }) => phase.label === found.phase.label);
  if (!view) throw new Refusal(`${found.phase.label} was not found in its stack. Run \`yah plan check\`.`);
  requireInPlace(view);
  refuseUnfit(project, view);
  const [policy, secrets] = await Promise.all([readTrunkPolicy(checkout), readSecrets(from)]);
  const proved = ready ? await requireProof(project, found, view, submission, secrets) : undefined;
  const decision = proved?.decision;
  const awaitsChecks = ready && !decision && policy.verify === 'ci' && !hasPassedChecks(view, policy);
  const passed = ready && !awaitsChecks;
  if (passed && (await headOf(from)) !== view.head)
    throw new Refusal(
      `${view.phase.branch} moved while its checks ran, so nothing was closed or pushed. Run \`yah pr --ready\` again.`,
    );
  if (decision) await editState(from, holdAfter(found.phases, view.phase, decision));
  if (passed) await close(from, found, submission);

  const commit = await headOf(from);
  if (decision) {
    await push(project, { view, from, commit, secrets });
    const kept = `A spike gets no pull request. Its note is on ${view.phase.branch}.`;
    return { phase: view.phase.label, commit, pushed: project.hasOrigin, closed: true, notes: [kept] };
  }
  const proof = proved && withAcceptance(summaryOf(proved, secrets.mask), commit, view, submission);
  const verified = passed && proof && earnsPhaseStatus(proof) ? proof.passed : undefined;
  const notes = awaitsChecks ? ['With `verify: ci` the checks decide. Once they pass, run `yah pr --ready`.'] : [];
  if (proof) notes.push(...notesOn(proof, view));
  const draft = !ready && found.plan !== undefined && view.phase.status !== 'closed';
  const planFile = readPlanFile(checkout, found.plan);
  const published = await publish(project, {
    doneWhen: readProgress(checkout, found.planTitle, view.phase).doneWhen,
    planTitle: found.planTitle,
    planFile,
    views,
    view,
    from,
    commit,
    proof,
    draft,
    secrets,
  });
  if (published.kind === 'ended')
    throw new Refusal(`PR #${view.pull?.number} has just merged or closed, so nothing was pushed. Run \`yah sync\`.`);
  const { pull, opened } = published;
  // Records that yah, and not the person, made it a draft. Only then may a run mark it ready later.
  if ((opened && draft) || ready)
    updateProgress(checkout, found.planTitle, view.phase, {
      drafted: draft,
      ...(proof && { proved: { ...proof, terms: termsOf(found.phase, planFile) } }),
    });
  if (pull && found.plan)
    await editState(checkout, { set: 'pr', to: pull.number, phase: view.phase.label, plan: found.planTitle });
  if (github && ready && view.pull?.draft) await markReady(github, view.pull);
  if (github && verified && found.plan) {
    const hasVerdict = view.pull?.head.sha === commit && view.pull.judge !== undefined;
    const judged = needsJudge(readConfig(), policy, view.pull) && !hasVerdict;
    await postPhaseStatus(github, commit, verified, judged ? view.mergeBase : undefined);
    if (judged) notes.push('It waits for the judge: run `yah judge`, or `yah run --plan`.');
  }
  if (project.hasOrigin && !github) notes.push('The remote "origin" is not on GitHub, so there is no pull request.');
  if (view.incoming.length > 0) notes.push(`It lacks the latest of ${view.incoming[0]?.name}. Run \`yah restack\`.`);
  return {
    phase: found.plan && view.phase.label,
    commit,
    pushed: project.hasOrigin,
    pull: pull && { number: pull.number, url: pull.url },
    closed: passed && found.plan !== undefined,
    verified,
    proof,
    notes,
  };
}

function refuseUnfit({ github }: Project, { phase, pull, parent, base, hasChanges }: PhaseView): void {
  if (pull && pull.state !== 'open') {
    const advice =
      pull.state === 'merged'
        ? 'Put these commits on a new branch: git switch -c <name>'
        : `Reopen it first: gh pr reopen ${pull.number}`;
    throw new Refusal(`PR #${pull.number} of ${phase.branch} is ${pull.state}, so nothing is pushed to it. ${advice}`);
  }
  if (!hasChanges && !pull)
    throw new Refusal(
      `${phase.branch} changes nothing since ${base}, so there is nothing to submit. Commit your work with \`yah wrap\`.`,
    );
  if (github && parent && !parent.pushed) {
    throw new Refusal(`${phase.label} stands on ${base}, which is not pushed. Run \`yah pr\` on that branch first.`);
  }
}

async function requireProof(
  project: Project,
  found: Found,
  view: PhaseView,
  { onProgress }: Submission,
  { mask }: Secrets,
) {
  const { proveInBackgroundIfNeeded } = await import('../../proof/background.ts');
  const proof = await proveInBackgroundIfNeeded(project.checkout, claimAbout(project, found, view), { onProgress });
  if (proof.outcome !== 'failed' && proof.outcome !== 'cannot-run') return proof;
  throw new Refusal(`${view.phase.label} is not done, so nothing was closed or pushed.\n${mask(renderProof(proof))}`);
}

const hasPassedChecks = ({ pull, head }: PhaseView, policy: Policy) =>
  pull !== undefined && pull.head.sha === head && checksVerdict(pull, { named: policy.checks }).kind === 'pass';

/** `commit` differs from the one that was proved only by the tick in a tracked plan. */
function withAcceptance(
  summary: ProofSummary | undefined,
  commit: string,
  { pull }: PhaseView,
  { accepts }: Submission,
) {
  if (!summary) return undefined;
  const { record } = summary;
  const wasAccepted =
    pull?.head.sha === commit && pull.phase?.state === 'success' && pull.record?.proof?.outcome === 'accepted';
  const outcome = record.outcome === 'needs-look' && (accepts || wasAccepted) ? 'accepted' : record.outcome;
  return { ...summary, record: { ...record, commit, outcome } };
}

function notesOn({ record: { outcome }, reasons }: ProofSummary, { phase }: PhaseView): string[] {
  const listed = reasons.map((reason) => `- ${reason}`);
  if (outcome === 'accepted') return ['It needed a look, and you have accepted it:', ...listed];
  if (outcome === 'needs-look')
    return ["It needs a person's look, so it gets no yah/phase:", ...listed, howToAccept(phase.branch)];
  return outcome === 'unverified' ? ['It is unverified: the repository has no check, so it gets no yah/phase.'] : [];
}

/** A tracked plan is committed now, since nothing may go on top of the commit that gets the statuses. */
async function close(from: Checkout, { plan, phase }: Found, { onClosed }: Submission): Promise<void> {
  const closes = plan !== undefined && phase.status !== 'closed';
  if (closes) await editState(from, { set: 'status', to: 'closed', phase: phase.label, plan: plan.title });
  await onClosed?.();
  if (!closes) return;
  const { file: name } = await editState(from, ({ current }) =>
    current?.status === 'open' && !current.waitsOnYou ? [{ set: 'status', phase: current.label, to: 'doing' }] : [],
  );
  // With `verify: ci` a new commit would need its checks all over again.
  const isChanged =
    (await isTracked(from, name)) && (await gitLine(from.root, ['status', '--porcelain', '--', name])) !== '';
  if (isChanged && (await readTrunkPolicy(from)).verify !== 'ci') {
    await gitLine(from.root, ['commit', '--message', `chore: close ${phase.label}`, '--', name]);
  }
}

/** What a command prints of it, and exits with. */
export function outcomeOf(submitted: Submitted): { lines: string[]; exitCode: number } {
  const { phase, commit, pushed, pull, closed, verified, proof, notes } = submitted;
  const lines = [
    ...(verified ? [`Verified: ${verified}`] : []),
    ...(proof ? factLines(proof.record).filter((line) => !line.startsWith('Passed:')) : []),
    ...(closed ? [`${phase} is built.`] : []),
    pull
      ? `PR #${pull.number} is at ${commit.slice(0, 7)}: ${pull.url}`
      : pushed
        ? `Pushed ${commit.slice(0, 7)}.`
        : 'There is no remote to push to.',
    ...notes,
  ];
  return { lines, exitCode: phase && proof?.record.outcome === 'needs-look' ? EXIT.needsYou : EXIT.done };
}

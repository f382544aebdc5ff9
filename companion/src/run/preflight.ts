// Finds, before the first paid session, what would waste it.
import { canReadChecks, readAccess, readViewer } from '../../../action/src/github/access.ts';
import { messageOf, Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readIfPresent } from '../base/files/read.ts';
import { repoData } from '../base/git/checkout.ts';
import { GitFailure, gitLine, tryGit } from '../base/git/git.ts';
import { renderFailures } from '../proof/verify/render.ts';
import { runTrunkChecks } from '../proof/verify/trunk-checks.ts';
import type { Project } from '../stack/project.ts';
import type { PhaseView } from '../stack/view.ts';
import { forgetSetup } from '../workspace/records.ts';
import { BUILDERS } from './builders.ts';
import type { Run, Survey } from './context.ts';
import { chosenAgent } from './decide/allowance.ts';
import { sessionKindOf } from './decide/next-step.ts';
import { refused } from './stop.ts';
import { inProofClone } from './workspace.ts';

const SIGNING_PATIENCE_MS = 30_000;
/** A waiting run checks again each time it wakes, and names the payer again only if that has changed. */
const payerByLog = new Map<string, string>();

/** Answers false if no session is due yet, in which case it checks nothing. */
export async function checkBeforeSpending(run: Run, survey: Survey): Promise<boolean> {
  const { project, config, reporter } = run;
  const due = survey.phases.filter((each) => sessionKindOf(each, each.step)).map(({ view }) => view);
  if (due.length === 0) return false;
  reporter.doing('', 'checking that it can start');
  try {
    const [{ payer }] = await Promise.all([
      BUILDERS[chosenAgent(run)].check(project.checkout.root, config),
      config.codex_takes_over && BUILDERS.codex.check(project.checkout.root, config),
      checkBranchNames(project, due),
      checkToken(run),
    ]);
    await checkPush(project, due);
    await checkSigning(run, due);
    if (payer !== payerByLog.get(run.stem)) reporter.say(`Sessions are paid for by ${payer}.`);
    payerByLog.set(run.stem, payer);
    // With `verify: ci` the checks do not run on this machine.
    for (const view of survey.policy.verify === 'ci' ? [] : due) await checkBase(run, survey, view);
    return true;
  } catch (error) {
    run.signal.throwIfAborted();
    throw refused(`No session was started. ${messageOf(error)}`);
  } finally {
    reporter.doing('');
  }
}

/** Git keeps a branch as a file, so `shop` and `shop/cart` cannot both exist. */
async function checkBranchNames(project: Project, due: PhaseView[]): Promise<void> {
  const { root } = project.checkout;
  const unmade = due.filter(({ pushed }) => !pushed).map(({ phase }) => phase);
  if (unmade.length === 0) return;
  const inOrigin = project.hasOrigin ? await project.overNetwork(['ls-remote', '--heads', 'origin']) : '';
  const here = await gitLine(root, ['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes/origin']);
  const branchesIn = (listing: string) => listing.match(/(?<=refs\/heads\/).*/g) ?? [];
  const clash = (one: string, other: string) => one.startsWith(`${other}/`) || other.startsWith(`${one}/`);
  const places = {
    'Your branch': branchesIn(here),
    "Origin's branch": branchesIn(inOrigin),
    "The plan's branch": unmade.map(({ branch }) => branch),
  };
  for (const { label, branch } of unmade) {
    const advice = `Give ${label} another with \`yah plan set ${label} branch <name>\`.`;
    for (const [place, names] of Object.entries(places)) {
      const other = names.find((name) => clash(name, branch));
      if (other) throw new Refusal(`${place} ${other} is in the way of the name ${branch}. Rename it. Or: ${advice}`);
    }
    const deleted = here.match(/(?<=^refs\/remotes\/origin\/).*/gm)?.find((name) => clash(name, branch));
    if (deleted)
      throw new Refusal(
        `Origin has deleted ${deleted}, but your origin/${deleted} is still in the way of the name ${branch}. Run \`git fetch --prune\`.`,
      );
  }
}

async function checkToken({ project: { github }, options }: Run): Promise<void> {
  // A runner has checked its own.
  if (!github || options.mode === 'hosted') return;
  const [reply, readsChecks] = await Promise.all([readViewer(github), canReadChecks(github)]);
  const { login } = reply.viewer;
  if ((await readAccess(github, [], reply)).get(login) === false)
    throw new Refusal(`The GitHub token is that of ${login}, who cannot write to this repository.`);
  if (!readsChecks) {
    throw new Refusal(
      'The GitHub token cannot read check runs, as no fine-grained token can in a private repository. Use `gh auth login`, or a classic token with the `repo` scope.',
    );
  }
}

async function checkPush(project: Project, due: PhaseView[]): Promise<void> {
  const view = due.find(({ baseTip }) => baseTip);
  if (!project.hasOrigin || !view) return;
  const update = `${view.pushed ?? view.baseTip}:refs/heads/${view.phase.branch}`;
  await project
    .overNetwork(['push', '--dry-run', '--no-verify', '--no-follow-tags', 'origin', update])
    .catch((error) => {
      if (!(error instanceof GitFailure)) throw error;
      throw new Refusal(`git cannot push to origin from here:\n${error.result.stderr.trim()}`);
    });
}

async function checkSigning({ project, signal }: Run, due: PhaseView[]): Promise<void> {
  const { root } = project.checkout;
  const commit = due.find(({ baseTip }) => baseTip)?.baseTip;
  if (!commit || (await gitLine(root, ['config', '--type=bool', 'commit.gpgsign'], { accept: [1] })) !== 'true') return;
  const patience = AbortSignal.timeout(SIGNING_PATIENCE_MS);
  const { exitCode, stderr } = await tryGit(root, ['commit-tree', '-S', '-m', 'Try signing', `${commit}^{tree}`], {
    // A run has nobody to type a passphrase.
    env: { GPG_TTY: undefined, SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' },
    signal: AbortSignal.any([patience, signal]),
  }).catch((error) => {
    if (!patience.aborted) throw error;
    return { exitCode: 1, stderr: 'The signing program gave no answer.' };
  });
  if (exitCode !== 0)
    throw new Refusal(`Commits here must be signed, and signing fails. Unlock your key.\n${stderr.trim()}`);
}

/** A slice cannot mend what was broken before its phase, unless that is what the phase is for. */
async function checkBase(run: Run, survey: Survey, view: PhaseView): Promise<void> {
  const { phase, base, baseTip, parent, hasChanges } = view;
  if (!baseTip || parent || hasChanges || phase.kind === 'spike') return;
  const passedPath = repoData(run.project.checkout, 'base-passed');
  if (readIfPresent(passedPath) === baseTip) return;
  const results = await inProofClone({ run, survey, view }, baseTip, async (clone) => {
    if (clone.problem)
      throw new Refusal(
        `A clone of ${base} cannot be set up. Mend the cause below, or set \`commands.setup\` in .github/yah.yml on the default branch to a command that works, or to \`off\`. Then run \`yah run --continue\`.\n${clone.problem}`,
      );
    const onProgress = (line: string) => run.reporter.show(`${base} ${line}`);
    return runTrunkChecks(clone, baseTip, { env: clone.env, signal: run.signal, onProgress });
  });
  const stuck = results.filter(({ status }) => status === 'cannot-run');
  const failed = results.filter(({ status, foundNoTests }) => status === 'failed' && !foundNoTests);
  if (stuck.length + failed.length === 0) return writeCache(passedPath, baseTip);
  if (stuck.length === 0 && (phase.kind === 'fix' || phase.kind === 'hotfix')) return;
  // The clones have copies of what the person had installed, which they may now put right.
  await forgetSetup(run.project.checkout);
  const needs =
    'If your installed packages are out of date, install them again. If the checks need more than those and .env, name it in .worktreeinclude or `commands.setup`. To choose which checks count, run `yah verify --draft` and merge its change.';
  if (stuck.length > 0) throw new Refusal(`The checks cannot run on ${base}. ${needs}\n${renderFailures(stuck)}`);
  throw new Refusal(
    `The checks already fail on ${base}, in a fresh clone. ${needs} If ${phase.label} is meant to mend this, run \`yah plan set ${phase.label} kind fix\`.\n${renderFailures(failed)}`,
  );
}

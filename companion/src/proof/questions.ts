// The questions of a proof that need something run, in their order.

import { mkdirSync } from 'node:fs';
import { firstOf, proofSchema } from '../../../action/src/map/proof.ts';
import { readConfig } from '../base/config/config.ts';
import { withScratchFolder } from '../base/files/write.ts';
import { isTestCase } from '../repo/areas.ts';
import { type Check, isSameCommand } from '../repo/checks/check.ts';
import { isLockfile, isManifest } from '../repo/map/manifest-names.ts';
import { type ProofClone, withProofClone } from '../workspace/clones.ts';
import { isPublished } from '../workspace/submodules.ts';
import { type Findings, newFailures, newTestsOf, type ProofCase, type Reading } from './case.ts';
import { type FileEdit, readChangedFiles } from './changes.ts';
import type { Claim, ProofObjection } from './claim.ts';
import { oldExamples } from './doctests.ts';
import { unnoticedHunks } from './hunks.ts';
import { checkLinesOnBase, fixLeftToCi, newTestsOnBase } from './new-tests.ts';
import { oldTestsLeftToCi, runOldTests } from './old-tests.ts';
import { isFirstWarning } from './once.ts';
import { readPieces } from './parts.ts';
import { commitSlot, evidenceFolder } from './store.ts';
import { failuresIn, type TrialResult, trialsIn } from './trials.ts';
import { renderFailures } from './verify/render.ts';
import { listTrunkChecks, type TrunkCheckList } from './verify/trunk-checks.ts';

export interface ProofOptions {
  /** Gives a proof clone with the commit checked out. A run passes its own, which has the run's guard. */
  inClone?<T>(work: (clone: ProofClone) => Promise<T>): Promise<T>;
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

const SUBMODULE = '160000';
const IN_A_FRESH_CLONE = 'If it passes for you, it may need a file that git ignores: see `git status --ignored`.';

export async function runQuestions(reading: Reading, read: ProofObjection[], options: ProofOptions): Promise<Findings> {
  const { checkout, claim, policy } = reading;
  const lines = [...claim.checkLinesBelow, ...claim.checkLines];
  const { signal, onProgress: say } = options;
  const request = { commit: claim.head, setup: policy.commands.setup, signal, say };
  const askInClone = () => {
    const work = (clone: ProofClone) => withScratchFolder((scratch) => ask(reading, clone, scratch, read, options));
    return options.inClone ? options.inClone(work) : withProofClone(checkout, request, work);
  };
  if (policy.verify === 'local') return askInClone();

  const pieces = await piecesOf(reading, await listTrunkChecks(checkout, reading.trunk));
  const { objections, facts } = oldTestsLeftToCi(claim, pieces);
  const ofFix = claim.kind === 'fix' ? fixLeftToCi(newTestsOf({ pieces })) : [];
  const ofLines = lines.length > 0 ? await askInClone() : undefined;
  return {
    objections: [...(ofLines?.objections ?? []), ...objections, ...ofFix],
    facts: { ...ofLines?.facts, ...facts },
  };
}

async function ask(
  reading: Reading,
  clone: ProofClone,
  scratch: string,
  read: ProofObjection[],
  options: ProofOptions,
): Promise<Findings> {
  const { checkout, claim, trunk, files, policy } = reading;
  const { head, checkLines, checkLinesBelow } = claim;
  const isLocal = policy.verify === 'local';
  const unfit = [
    ...(await unpublishedSubmodules(reading, clone)),
    ...(clone.problem ? [setupFailed(clone.problem, files)] : []),
  ];
  if (unfit.length > 0) return { objections: unfit, facts: { ran: firstOf([]) } };

  const list = await listTrunkChecks(clone, trunk);
  const lines = [...checkLinesBelow, ...checkLines];
  const pieces = await piecesOf(reading, list);
  const evidence = evidenceFolder(checkout, head);
  mkdirSync(evidence, { recursive: true, mode: 0o700 });
  // `go test` names the tests that it skips only when it is verbose.
  const skipsInGo = files.some(({ path, added }) => path.endsWith('.go') && added.some((line) => /\.Skip/.test(line)));
  const env = skipsInGo ? { GOFLAGS: `${process.env.GOFLAGS ?? ''} -v`.trim() } : {};
  const tryOut = trialsIn({ ...options, checkout, clone, env, head, trunk, list, evidence, scratch });

  const results = await tryOut({ name: '', commit: head, checks: isLocal ? 'all' : 'none', lines });
  const ofTrunk = results.filter(({ isLine }) => !isLine);
  const passed = ofTrunk.filter(({ status }) => status === 'passed');
  const counting = passed.filter((each) => !each.foundNoTests && !list.hollow.some((it) => isSameCommand(it, each)));
  const ranTests = counting.some(({ runsTests }) => runsTests);
  const skipped = list.checks.filter((check) => !check.isBackup && !ofTrunk.some((each) => isSameCommand(each, check)));
  const notRun = [...skipped.map(({ command }) => command), ...list.notRun.map(({ step }) => step)];
  const checked = {
    ran: isLocal
      ? firstOf(counting.map(({ command, cwd }) => (cwd === '.' ? command : `cd ${cwd} && ${command}`)))
      : undefined,
    ranNoTest: (isLocal && !ranTests) || undefined,
    notRun: isLocal && notRun.length > 0 ? firstOf(notRun) : undefined,
  };
  const about: ProofCase = { ...reading, pieces, passed: results.filter(({ status }) => status === 'passed'), tryOut };
  const failures = await unexcusedFailures(about, failuresIn(results));
  const changesChecking = pieces.some(({ choosesTests }) => choosesTests);
  if (failures.length > 0) return { objections: failedChecks(failures, claim, changesChecking), facts: checked };

  const ofLines = { checkLines: await checkLinesOnBase(about), checkLinesBelow: checkLinesBelow.length || undefined };
  if (!isLocal) return { objections: [], facts: ofLines };
  const ofNew = await newTestsOnBase(about);
  const ofOld = await runOldTests(about, ofNew.facts?.newTests?.failBefore === true);
  const ofExamples = await oldExamples(about);
  const objections = [...ofOld.objections, ...ofExamples, ...list.emptied.map(unableToFail), ...ofNew.objections];

  // Undoing hunks only tells a reviewer where to read first, so it is skipped for a commit that has failed.
  const returnsToBuilder = [...objections, ...read].some(
    (each) => each.outcome === 'failed' || isFirstWarning(checkout, claim, each),
  );
  const box = readConfig().proof_time_box_seconds;
  const slot = commitSlot(checkout, head, ['hunks', claim.mergeBase, box], proofSchema.shape.hunks);
  const hunks = slot.read() ?? (returnsToBuilder ? undefined : await unnoticedHunks(about, box));
  if (hunks) slot.write(hunks);
  return { objections, facts: { ...checked, ...ofLines, ...ofNew.facts, ...ofOld.facts, hunks } };
}

/** A test command may fail for lack of tests, unless it is the phase that hid them, took them away or broke the command. */
async function unexcusedFailures(about: ProofCase, failures: TrialResult[]): Promise<TrialResult[]> {
  const { paths, pieces } = about;
  const mayLackTests = paths.base.some(isTestCase) ? pieces.length === 0 : pieces.every(({ part }) => part !== 'test');
  const lacking = failures.filter(({ foundNoTests, isLine }) => foundNoTests && !isLine && mayLackTests);
  // One part of a command can find no test while another fails, so what it printed does not settle this.
  return [...failures.filter((each) => !lacking.includes(each)), ...(await newFailures(about, lacking))];
}

async function piecesOf(
  { checkout: { root }, claim, policy, files, paths }: Reading,
  { definedBy, checks }: TrunkCheckList,
) {
  const unpaired = files.some(({ from }) => from)
    ? await readChangedFiles(root, claim, policy, { renames: false })
    : files;
  const commands = checks.map(({ command }) => command);
  return readPieces(root, claim.head, unpaired, paths.base, {
    definedBy,
    commands,
    checkLines: [...claim.checkLinesBelow, ...claim.checkLines],
  });
}

async function unpublishedSubmodules({ checkout, files }: Reading, clone: ProofClone): Promise<ProofObjection[]> {
  const objections: ProofObjection[] = [];
  for (const { path, head } of files) {
    if (head?.mode !== SUBMODULE || (await isPublished(checkout.root, clone.root, { path, commit: head.id }))) continue;
    const reason = `The submodule ${path} is at ${head.id.slice(0, 7)}, a commit that cannot be fetched from its URL.`;
    objections.push({ outcome: 'failed', reason, advice: 'Point it at a commit that has been pushed.' });
  }
  return objections;
}

/** This is an objection even if the old check passes on this commit, because later commits would go unchecked. */
function unableToFail({ command, cwd }: Check): ProofObjection {
  return {
    outcome: 'once',
    reason: `It makes the check \`${command}\` unable to fail.`,
    advice: 'Restore what that check ran.',
    about: [`${command} in ${cwd}`],
  };
}

function setupFailed(problem: string, files: FileEdit[]): ProofObjection {
  const isPhases = files.some(({ path, head }) => isManifest(path) || isLockfile(path) || head?.mode === SUBMODULE);
  return {
    outcome: isPhases ? 'failed' : 'cannot-run',
    reason: 'A fresh clone of the commit cannot be set up.',
    evidence: problem,
  };
}

/** A check that cannot start is the machine's fault, unless the phase was to make it work, or changed how it runs. */
function failedChecks(failures: TrialResult[], { checkLinesBelow }: Claim, changesChecking: boolean): ProofObjection[] {
  const reasonOf = ({ name, command, isLine, status }: TrialResult) => {
    if (isLine) return `The check \`${command}\`${checkLinesBelow.includes(command) ? ' of a phase below' : ''} fails.`;
    return `The check "${name}" ${status === 'failed' ? 'fails' : 'cannot run'} in a fresh clone of the commit.`;
  };
  // A `Check:` line that is also a check of the trunk ran once.
  const distinct = failures.filter(
    ({ command, cwd }, index) => failures.findIndex((each) => each.command === command && each.cwd === cwd) === index,
  );
  const shown = renderFailures(distinct);
  return distinct.map((failure, index) => ({
    outcome: failure.status === 'failed' || failure.isLine || changesChecking ? 'failed' : 'cannot-run',
    reason: reasonOf(failure),
    evidence: shown[index],
    advice: IN_A_FRESH_CLONE,
    cause: { source: 'check', subject: failure.name },
  }));
}

// Does this commit finish its phase? Every path that closes a phase asks here, and so does `yah prove`.
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { coveredBy } from '../../../action/src/map/file-tree.ts';
import { firstOf, type ProofFacts, proofSchema } from '../../../action/src/map/proof.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { readConfig } from '../base/config/config.ts';
import { withScratchFolder } from '../base/files/scratch.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { planPaths } from '../plan/store.ts';
import { isSameCommand } from '../repo/checks/check.ts';
import { isLockfile, isManifest } from '../repo/map/manifest-names.ts';
import { readPolicyAt } from '../repo/policy.ts';
import { decidedSince } from '../stack/decided.ts';
import { type CloneRequest, type ProofClone, withProofClone } from '../workspace/clones.ts';
import { isPublished } from '../workspace/submodules.ts';
import { type Case, newTestsOf } from './case.ts';
import { type ChangedFile, onlyReverts, readChangedFiles } from './changes.ts';
import type { Claim, Objection, Proof } from './claim.ts';
import { unnoticedHunks } from './hunks.ts';
import { hasDecided, readDecisions } from './kinds/decision.ts';
import { DIFF_RULES, type Ruling } from './kinds/rules.ts';
import { checkLinesOnBase, fixUnrun, newTestsOnBase } from './new-tests.ts';
import { oldPromises, oldPromisesUnrun } from './old-promises.ts';
import { readPieces } from './parts.ts';
import { missingWork, scopeOf } from './planned-work.ts';
import { commitSlot, folderOfCommit, forgetOldCommits, proofSlot, toldSlot } from './store.ts';
import { failuresIn, type Result, trialsIn } from './trials.ts';
import { renderFailures } from './verify/render.ts';
import { type CheckList, listTrunkChecks } from './verify/trunk-checks.ts';

export type ProofOptions = Pick<CloneRequest, 'folder' | 'bases' | 'env' | 'signal'> & {
  onProgress?(line: string): void;
};

interface Findings {
  objections: Objection[];
  facts: Partial<ProofFacts>;
}

/** What can be read without running anything. */
interface Reading {
  checkout: Checkout;
  claim: Claim;
  trunk: string;
  policy: Policy;
  files: ChangedFile[];
  paths: Case['paths'];
}

const PICTURE = /\.(png|jpe?g|gif|webp)$/i;
const SUBMODULE = '160000';
const MOST_PICTURES = 20;

/** `checkout` is the person's. It must have the commit, and is only read: whatever runs, runs in a proof clone. */
export async function prove(checkout: Checkout, claim: Claim, options: ProofOptions = {}): Promise<Proof> {
  const { root } = checkout;
  const { head, mergeBase, kind } = claim;
  const { brain_dir: brainDir } = readConfig();
  const trunk = await gitLine(root, ['rev-parse', (await findTrunk(checkout))?.ref ?? mergeBase]);
  const policy = await readPolicyAt(checkout, trunk);
  const pathsAt = (commit: string) => gitRecords(root, ['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]);
  const [changed, planFiles, decided, base, now] = await Promise.all([
    readChangedFiles(root, claim, policy),
    planPaths(checkout),
    decidedSince(root, head, mergeBase),
    pathsAt(mergeBase),
    pathsAt(head),
  ]);
  const files = changed.filter(({ path }) => !planFiles.some((name) => coveredBy(name)(path)));
  const delivery = { files, paths: now, decided, brainDir };
  const scope = scopeOf(claim, delivery);

  // A spike's code is never merged, so all that it owes is a decision.
  if (kind === 'spike') {
    const decisions = await readDecisions(root, claim, brainDir);
    const objections = objectionsOf(claim, hasDecided(decisions));
    const outcome = objections.length > 0 ? 'failed' : 'proven';
    return { head, mergeBase, outcome, objections, facts: scope, pictures: [], decision: decisions[0] };
  }

  const isRevert = kind === 'hotfix' && (await onlyReverts(root, claim));
  const ofKind = kind && kind !== 'fix' ? objectionsOf(claim, DIFF_RULES[kind]({ files, isRevert, brainDir })) : [];
  const read = [...missingWork(claim, delivery), ...ofKind];
  const reading = { checkout, claim, trunk, policy, files, paths: { base, head: now } };
  const ran = await runQuestions(reading, read, options);

  const objections = settle(checkout, claim, [...ran.objections, ...read]);
  const pictures = picturesOf(checkout, head);
  const facts = { ...scope, ...ran.facts, pictures: pictures.length || undefined };
  const proof = { head, mergeBase, outcome: outcomeOf(objections, facts), objections, facts, pictures };
  proofSlot(checkout, head).write({
    ...proof,
    objections: objections.map((each) => ({ ...each, evidence: undefined })),
  });
  forgetOldCommits(checkout);
  return proof;
}

function objectionsOf({ kind }: Claim, ruling: Ruling): Objection[] {
  return ruling.kind === 'pass' ? [] : [{ outcome: 'failed', reason: `The ${kind} gate refuses: ${ruling.reason}` }];
}

async function runQuestions(reading: Reading, read: Objection[], options: ProofOptions): Promise<Findings> {
  const { checkout, claim, policy } = reading;
  const lines = [...claim.checkLinesBelow, ...claim.checkLines];
  const inClone = (ask: (clone: ProofClone, scratch: string) => Promise<Findings>) => {
    const request = { ...options, commit: claim.head, setup: policy.commands.setup, say: options.onProgress };
    return withProofClone(checkout, request, (clone) => withScratchFolder((scratch) => ask(clone, scratch)));
  };
  if (policy.verify === 'local') return inClone((clone, scratch) => ask(reading, clone, scratch, read, options));

  const pieces = await piecesOf(reading, await listTrunkChecks(checkout, reading.trunk));
  const { objections, oldTests } = oldPromisesUnrun(claim, pieces);
  const ofFix = claim.kind === 'fix' ? fixUnrun(newTestsOf({ pieces })) : [];
  const ofLines =
    lines.length > 0 ? await inClone((clone, scratch) => ask(reading, clone, scratch, read, options)) : undefined;
  return {
    objections: [...(ofLines?.objections ?? []), ...objections, ...ofFix],
    facts: { ...ofLines?.facts, oldTests },
  };
}

async function ask(
  reading: Reading,
  clone: ProofClone,
  scratch: string,
  read: Objection[],
  options: ProofOptions,
): Promise<Findings> {
  const { checkout, claim, trunk, files, paths, policy } = reading;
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
  const tryOut = trialsIn({ ...options, checkout, clone, head, trunk, list, evidence, scratch });

  const results = await tryOut({ name: '', commit: head, checks: isLocal ? 'all' : 'none', lines });
  const ofTrunk = results.filter(({ isLine }) => !isLine);
  const passed = ofTrunk.filter(({ status }) => status === 'passed');
  const ranTests = passed.some(({ runsTests, foundNoTests }) => runsTests && !foundNoTests);
  const counting = passed.filter(({ foundNoTests }) => !foundNoTests);
  const skipped = list.checks.filter((check) => !check.isBackup && !ofTrunk.some((each) => isSameCommand(each, check)));
  const notRun = [...skipped.map(({ command }) => command), ...list.notRun.map(({ step }) => step)];
  const checked = {
    ran: isLocal
      ? firstOf(counting.map(({ command, cwd }) => (cwd === '.' ? command : `cd ${cwd} && ${command}`)))
      : undefined,
    ranNoTest: (isLocal && !ranTests) || undefined,
    notRun: isLocal && notRun.length > 0 ? firstOf(notRun) : undefined,
  };
  // A test command that fails for lack of tests leaves the phase unverified, which the old promises still look into.
  const failures = failuresIn(results).filter(
    ({ foundNoTests, isLine }) => isLine || !foundNoTests || newTestsOf({ pieces }).length > 0,
  );
  if (failures.length > 0) return { objections: failedChecks(failures, claim, pieces.length > 0), facts: checked };

  const about: Case = {
    claim,
    files,
    pieces,
    paths,
    passed: results.filter(({ status }) => status === 'passed'),
    tryOut,
  };
  const ofLines = { checkLines: await checkLinesOnBase(about), checkLinesBelow: checkLinesBelow.length || undefined };
  if (!isLocal) return { objections: [], facts: ofLines };
  const { newTests, objections: ofFix } = await newTestsOnBase(about);
  const { oldTests, objections: ofOld } = await oldPromises(about, newTests?.failBefore === true);
  const objections = [...ofOld, ...ofFix];

  // Where to read first matters only once there is a pull request to read.
  const goesBack = [...objections, ...read].some((each) => each.outcome === 'failed' || isNews(checkout, claim, each));
  const box = readConfig().proof_time_box_seconds;
  const slot = commitSlot(checkout, head, ['hunks', claim.mergeBase, box], proofSchema.shape.hunks);
  const hunks = slot.read() ?? (goesBack ? undefined : await unnoticedHunks(checkout.root, about, box));
  if (hunks) slot.write(hunks);
  return { objections, facts: { ...checked, ...ofLines, newTests, oldTests, hunks } };
}

async function piecesOf(
  { checkout: { root }, claim, policy, files, paths }: Reading,
  { definedBy, checks }: CheckList,
) {
  const unpaired = files.some(({ from }) => from)
    ? await readChangedFiles(root, claim, policy, { renames: false })
    : files;
  const commands = checks.map(({ command }) => command);
  return readPieces(root, unpaired, paths.base, {
    definedBy,
    commands,
    checkLines: [...claim.checkLinesBelow, ...claim.checkLines],
  });
}

async function unpublishedSubmodules({ checkout, files }: Reading, clone: ProofClone): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const { path, head } of files) {
    if (head?.mode !== SUBMODULE || (await isPublished(checkout.root, clone.root, { path, commit: head.id }))) continue;
    const reason = `The submodule ${path} is at ${head.id.slice(0, 7)}, a commit that cannot be fetched from its URL.`;
    objections.push({ outcome: 'failed', reason, advice: 'Point it at a commit that has been pushed.' });
  }
  return objections;
}

function setupFailed(problem: string, files: ChangedFile[]): Objection {
  const isPhases = files.some(({ path, head }) => isManifest(path) || isLockfile(path) || head?.mode === SUBMODULE);
  return {
    outcome: isPhases ? 'failed' : 'cannot-run',
    reason: 'A fresh clone of the commit cannot be set up.',
    evidence: problem,
  };
}

/** A check that cannot start is the machine's fault, unless the phase was to make it work, or changed how it runs. */
function failedChecks(failures: Result[], { checkLinesBelow }: Claim, changesChecking: boolean): Objection[] {
  const reasonOf = ({ name, command, isLine, status }: Result) => {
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
  }));
}

function isNews(checkout: Checkout, { branch }: Claim, { outcome, about = [] }: Objection): boolean {
  const told = toldSlot(checkout, branch).read() ?? [];
  return outcome === 'once' && about.some((subject) => !told.includes(subject));
}

/** Turns each `once` into a failure or a reason to look, and notes what the builder is now being told. */
function settle(checkout: Checkout, claim: Claim, objections: Objection[]): Objection[] {
  const news = objections.filter((each) => isNews(checkout, claim, each));
  const told = toldSlot(checkout, claim.branch);
  if (news.length > 0) told.write([...(told.read() ?? []), ...news.flatMap(({ about = [] }) => about)]);
  return objections.map((each) =>
    each.outcome === 'once' ? { ...each, outcome: news.includes(each) ? 'failed' : 'needs-look' } : each,
  );
}

function outcomeOf(objections: Objection[], { ran, checkLines = [] }: ProofFacts): Proof['outcome'] {
  const worst = (['failed', 'cannot-run', 'needs-look'] as const).find((outcome) =>
    objections.some((each) => each.outcome === outcome),
  );
  const isShown = !ran || ran.count > 0 || checkLines.some(({ passedBefore }) => !passedBefore);
  return worst ?? (isShown ? 'proven' : 'unverified');
}

const evidenceFolder = (checkout: Checkout, commit: string) => join(folderOfCommit(checkout, commit), 'evidence');

function picturesOf(checkout: Checkout, commit: string): string[] {
  const folder = evidenceFolder(checkout, commit);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  // Not a link, which could hand the judge any file of the machine.
  const found = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && PICTURE.test(entry.name),
  );
  return found
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .slice(0, MOST_PICTURES);
}

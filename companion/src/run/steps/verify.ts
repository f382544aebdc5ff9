import { EXIT } from '../../base/exit-codes.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { readWorkingState } from '../../base/git/files.ts';
import { withTrialCopy } from '../../base/git/trial-copy.ts';
import { someOf } from '../../base/text/wording.ts';
import { renderVerification } from '../../proof/verify/render.ts';
import { proofOf, type VerifyOptions, verify } from '../../proof/verify/verify.ts';
import { headOf, startOf } from '../../stack/branch.ts';
import { remember, type Turn } from '../context.ts';
import { recordSetback } from '../records/setbacks.ts';
import { asOwnChanges, readUncommitted, recordAs, straysIn } from '../safety/leftovers.ts';
import { needsYou, RunStop } from '../stop.ts';
import { enterPhase, requireNoForeignChanges } from '../workspace.ts';

/** Checks the phase's head for itself, under the same rails as a slice. A failure becomes the next slice. */
export async function verifyPhase(turn: Turn): Promise<void> {
  const { run, survey, view, memory } = turn;
  const { label } = view.phase;
  if (!view.hasChanges && !view.pull) {
    remember(turn, { claimed: undefined });
    throw needsYou(
      `${label} says it is done, but its branch changes nothing. If that is right, run \`yah plan close ${label}\`.`,
    );
  }
  const { checkout, env, rails } = await enterPhase(turn);
  const commit = await headOf(checkout);
  const fail = (evidence: string) => {
    memory.failure = { commit, evidence };
    run.reporter.say(`${label}: ${evidence.split('\n', 1)[0]}`);
  };
  const { work } = await readUncommitted(checkout);
  if (work.length > 0) return fail(`Changes are not committed: ${someOf(work, 20)}. Commit them, or undo them.`);

  const options = {
    base: view.baseTip ?? startOf({ ...view, pushed: undefined }),
    policy: survey.policy,
    env,
    signal: run.signal,
    fresh: true,
    onProgress: (line: string) => run.reporter.show(`${label} ${line}`),
  };
  // A pass must be the commit's own, and not owed to a file that was left out of it.
  const strays = straysIn(checkout);
  const alone = strays.length > 0 ? (await verifyACopy(checkout, commit, options)).verification : undefined;
  const holdsAlone = alone && alone.kind !== 'failed' && alone.kind !== 'cannot-run';
  const verification = holdsAlone ? alone : await asOwnChanges(checkout, 'litter', () => verify(checkout, options));
  const [push] = rails.takeRefusedPushes();
  if (push) throw new RunStop({ exit: EXIT.needsYou, reason: `The push rails denied a check of ${label}: ${push}` });
  if (verification.kind === 'cannot-run') throw needsYou(`${label} cannot be verified: ${verification.cause}`);
  if (verification.kind === 'failed') {
    await adoptRewrites(checkout, commit, options);
    await requireNoForeignChanges(checkout);
    recordSetback(turn, { source: 'check', subject: verification.check.name, detail: verification.evidence });
    return fail(renderVerification(verification));
  }
  if (alone && !holdsAlone) {
    throw needsYou(
      `${label}'s checks pass here, but not in a copy without ${someOf(strays, 5)}, which no session wrote. Commit what the phase needs, move the rest away, and run again.`,
    );
  }
  if ((await headOf(checkout)) !== commit) throw needsYou(`${label}'s branch moved while its checks ran.`);
  remember(turn, { verified: { commit, proof: proofOf(verification), tier: verification.tier } });
  run.reporter.say(`${label}: ${renderVerification(verification)}`);
}

/** A tracked file that changed while the checks ran is a person's edit, unless they change it in a copy too. */
async function adoptRewrites(checkout: Checkout, commit: string, options: VerifyOptions): Promise<void> {
  const { foreign } = await readUncommitted(checkout);
  if (foreign.length === 0) return;
  const { rewritten } = await verifyACopy(checkout, commit, options);
  recordAs(
    checkout,
    'work',
    foreign.filter((path) => rewritten.some((change) => change.path === path)),
  );
}

function verifyACopy(checkout: Checkout, commit: string, options: VerifyOptions) {
  return withTrialCopy(checkout, async ({ root, git, bringIgnored }) => {
    await git(['checkout', '--quiet', '--detach', commit]);
    await bringIgnored(() => true);
    const copy = requireCheckout(root);
    const verification = await verify(copy, options);
    return { verification, rewritten: (await readWorkingState(copy)).changes };
  });
}

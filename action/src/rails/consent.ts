// The gates that ask whether people want this merge: the policy, the labels, the phase, the author and the reviewers.
import { type GateAnswer, MERGE_BY_HAND, pass, refuse, unknown, wait } from './gate.ts';
import { AUTO_MERGE_LABEL, HOLD_LABEL, POLICY_PATH } from './names.ts';
import { type Actor, eventsOf, hasLabel, type PullOutline } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { effectiveStatus } from './stack-gate.ts';
import { PHASE_CONTEXT } from './statuses.ts';
import { isSameActor, isWriter, isWriterOrActions, nameOf } from './trust.ts';

const OR_LABEL = `someone with write access adds the label \`${AUTO_MERGE_LABEL}\``;

export function policyGate(_: InspectedPull, { rules, repository }: Snapshot): GateAnswer {
  if (rules.policyError) return refuse(rules.policyError.message, 'Correct the policy on the default branch.');
  const isUsersChoice = rules.user && !rules.user.autoMerge && (rules.policy.auto_merge || !repository.policyFile);
  if (isUsersChoice) return refuse('Auto-merge is off.', 'Merge it yourself, or run `yah setup --auto-merge`.');
  if (rules.policy.auto_merge) return pass('Auto-merge is on.');
  return refuse('Auto-merge is off.', `Merge it yourself, or set \`auto_merge: true\` in \`${POLICY_PATH}\`.`);
}

export function originGate(pull: InspectedPull): GateAnswer {
  return pull.fork ? refuse('It comes from a fork.', MERGE_BY_HAND) : pass('Its branch is in this repository.');
}

export function holdGate(pull: InspectedPull): GateAnswer {
  if (hasLabel(pull, HOLD_LABEL)) return refuse(`It has the label \`${HOLD_LABEL}\`.`, 'Remove the label.');
  return pass('Nobody has put it on hold.');
}

export function draftGate(pull: InspectedPull): GateAnswer {
  return pull.draft
    ? wait('It is a draft.', 'Mark it ready for review. A run does that itself when it finishes the phase.')
    : pass('It is ready for review.');
}

/** Who last added the label, if it is there. */
export function labellerOf(pull: PullOutline): Actor | undefined {
  if (!hasLabel(pull, AUTO_MERGE_LABEL)) return undefined;
  return eventsOf(pull, 'labeled').findLast(({ label }) => label === AUTO_MERGE_LABEL)?.actor;
}

function passByLabel(pull: InspectedPull, { access }: Snapshot): GateAnswer | undefined {
  const labeller = labellerOf(pull);
  return isWriter(labeller, access) ? pass(`${nameOf(labeller)} added \`${AUTO_MERGE_LABEL}\`.`) : undefined;
}

export function phaseGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  // The label can replace a missing proof. It cannot replace one that a revision of the plan has set back to pending.
  if (effectiveStatus(pull, snapshot, PHASE_CONTEXT)?.status.state === 'pending')
    return wait(`\`${PHASE_CONTEXT}\` is pending.`, 'Run `yah run --plan`, or `yah pr --ready`.');
  return passByLabel(pull, snapshot) ?? (pull.record ? closedPhase(pull, snapshot) : noPhase(pull, snapshot));
}

function noPhase(pull: InspectedPull, { access }: Snapshot): GateAnswer {
  if (hasLabel(pull, AUTO_MERGE_LABEL)) {
    const labeller = labellerOf(pull);
    const clears = 'Someone with write access removes the label and adds it again.';
    return labeller && isWriter(labeller, access) === false
      ? refuse(`\`${AUTO_MERGE_LABEL}\` was added by ${nameOf(labeller)}, not by a person with write access.`, clears)
      : unknown(`GitHub did not say if whoever added \`${AUTO_MERGE_LABEL}\` may write.`, clears);
  }
  if (pull.recordProblem) {
    return refuse(`Its phase record cannot be read: ${pull.recordProblem}`, `Run \`yah pr\`, or ${OR_LABEL}.`);
  }
  return refuse('It is not a phase of a plan.', `You merge it, or ${OR_LABEL}.`);
}

function closedPhase(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { access } = snapshot;
  const branch = pull.record?.phases.find(({ label }) => label === pull.record?.phase)?.branch ?? pull.head.name;
  if (branch !== pull.head.name) {
    return refuse(`Its phase record is that of the branch \`${branch}\`.`, `Run \`yah pr\`, or ${OR_LABEL}.`);
  }
  const status = effectiveStatus(pull, snapshot, PHASE_CONTEXT)?.status;
  const clears = `Run \`yah pr --ready\`, or ${OR_LABEL}.`;
  const proof = pull.record?.proof;
  if (!status && proof?.outcome === 'needs-look' && proof.commit === pull.head.sha)
    return wait('It needs a look, for the reason at the top of its description.', clears);
  if (!status) return wait('This commit has not been verified as the end of its phase.', clears);
  const counts = isWriterOrActions(status.creator, access);
  const who = nameOf(status.creator);
  if (counts === undefined) return unknown(`GitHub did not say if ${who}, who closed the phase, may write.`, clears);
  if (!counts) return refuse(`\`${PHASE_CONTEXT}\` is from ${who}, who has no write access.`, clears);
  if (status.state === 'success') return pass('The phase is closed, and this commit is proven.');
  return refuse(`\`${PHASE_CONTEXT}\` is ${status.state}.`, clears);
}

export function authorGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { rules, repository } = snapshot;
  const who = nameOf(pull.author);
  if (rules.user && !isSameActor(pull.author, repository.viewer)) {
    return refuse(`It was opened by ${who}, and without the Action yah merges only your own.`, MERGE_BY_HAND);
  }
  const login = pull.author?.login.toLowerCase();
  const spellings = pull.author?.bot ? [login, `${login}[bot]`, `app/${login}`] : [login];
  if (rules.policy.authors.some((author) => spellings.includes(author.toLowerCase().replace(/^@/, '')))) {
    return pass(`${who} is one of the policy's authors.`);
  }
  return (
    passByLabel(pull, snapshot) ??
    refuse(`${who} is not in the policy's \`authors\`.`, `Add the login there, or ${OR_LABEL}.`)
  );
}

export function reviewsGate(pull: InspectedPull): GateAnswer {
  const objectors = pull.reviews
    .filter(({ state }) => state === 'changes-requested')
    .map(({ author }) => nameOf(author));
  if (objectors.length > 0) {
    const reason = `${objectors.join(', ')} requested changes.`;
    return refuse(reason, 'Their approval, or dismissing the review. A push does not.');
  }
  if (pull.reviewRequired) {
    const wasMoved = pull.baseRules.dismissesStaleReviews && eventsOf(pull, 'retargeted').length > 0;
    const clears = wasMoved
      ? 'An approval. The rules dismissed any that came before its base changed.'
      : 'An approval.';
    return wait('The branch rules want an approving review.', clears);
  }
  return pass('No change request stands.');
}

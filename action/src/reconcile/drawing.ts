// What a pull request's body and status comment should say, as edits to what they say now.
import type { Drawing } from '../github/apply.ts';
import { bodyWithMap } from '../map/markdown.ts';
import { type MapPull, mapOfPull, type PullMap } from '../map/pulls.ts';
import { readSection } from '../map/section.ts';
import { type StatusContent, statusComment } from '../map/status-comment.ts';
import { buildsStartedFor } from '../rails/build-needs.ts';
import { memoOf, printMemo, statusCommentsOf } from '../rails/memo.ts';
import { objectionsIn } from '../rails/merge-rules.ts';
import type { PullOutline } from '../rails/pull-request.ts';
import { endedWithin, type InspectedPull, isMergeRequested, type Snapshot } from '../rails/snapshot.ts';
import { isLongLived } from '../rails/stack.ts';
import { contentOf } from '../rails/stack-gate.ts';
import { DAYS_TO_REVISIT, isInScope, isSupervised } from '../rails/supervision.ts';
import type { Attempts } from './attempts.ts';
import { type Readiness, readinessOf } from './readiness.ts';

const MARKS = { added: '+', changed: '~', removed: '-', renamed: '>' } as const;
/** For a stack that yah only keeps in order, the other gates are beside the point. */
const GATES_OF_A_PLAIN_STACK = ['stack', 'mergeable'];

/** Undefined when there is nothing to write. */
export function drawingOf(
  pull: InspectedPull,
  snapshot: Snapshot,
  attempts: Attempts,
  mapOf: MapMaker,
): Drawing | undefined {
  if (!isInScope(pull, snapshot)) return undefined;
  const { policy, policyError } = snapshot.rules;
  const [existing, ...duplicates] = statusCommentsOf(pull, snapshot.access);
  const drawing: Drawing = { pull, duplicates: duplicates.map(({ id }) => id) };

  const isOpen = pull.state === 'open';
  const isJustLanded =
    pull.state === 'merged' && isMergeRequested(pull) && endedWithin(DAYS_TO_REVISIT, pull, snapshot);
  const needsFinalStatus = existing ? !memoOf(pull, snapshot.access).ended : isJustLanded;
  if (isOpen || needsFinalStatus) {
    const map = pull.fork ? undefined : mapOf(pull, `${pull.body}\n${existing?.body ?? ''}`);
    // A policy that cannot be read may be one that keeps yah out of the body.
    if (!policyError && !pull.fork) {
      const body = bodyWithMap(pull.body, policy.map === 'both' || policy.map === 'body' ? map : undefined);
      if (body !== pull.body) drawing.body = body;
    }

    const shown = policy.map === 'both' || policy.map === 'comment' ? map : undefined;
    // A description with no room left for the map goes without it.
    const mapIsInBody = readSection(drawing.body ?? pull.body, 'map') !== undefined;
    const standing = isOpen ? readinessOf(pull, snapshot, attempts) : undefined;
    const status = standing ? statusWhileOpen(pull, standing, snapshot) : statusAtTheEnd(pull);
    const content = contentOf(pull, snapshot);
    const built = buildsStartedFor(pull, snapshot);
    const memo = printMemo(
      standing
        ? { refused: standing.refused, built, content: content?.failure ? undefined : content }
        : { ended: true },
    );
    const notes = [...(status.notes ?? []), ...(isOpen ? approvalWarning(pull, snapshot) : [])];
    const body = `${statusComment({ ...status, notes, map: shown, mapIsInBody })}\n\n${memo}`;
    // With some comments unread, yah's own may be among them.
    const isWanted = existing || ((isMergeRequested(pull) || shown) && !pull.unread.includes('comments'));
    if (isWanted && body !== existing?.body.replaceAll('\r\n', '\n')) drawing.comment = { id: existing?.id, body };
  }
  return drawing.body !== undefined || drawing.comment || duplicates.length > 0 ? drawing : undefined;
}

function statusWhileOpen(pull: InspectedPull, { gates }: Readiness, snapshot: Snapshot): StatusContent {
  if (!isMergeRequested(pull)) {
    if (!isSupervised(pull, snapshot)) return { headline: 'yah is leaving this pull request to you', gates: [] };
    return {
      headline: 'Part of a stack',
      gates: objectionsIn(gates).filter(({ name }) => GATES_OF_A_PLAIN_STACK.includes(name)),
      notes: ['yah retargets it when the pull request below merges. The merge is yours.'],
    };
  }
  const objections = objectionsIn(gates);
  if (objections.length === 0) return { headline: 'Ready to merge', gates };
  if (pull.queued) return { headline: 'In the merge queue', gates };
  if (objections[0]?.name === 'policy' && !snapshot.rules.policyError) {
    // With auto-merge off, whom the policy trusts to merge unattended is no objection.
    const forPeople = gates.filter(({ name }) => !['policy', 'author', 'method'].includes(name));
    const headline = objectionsIn(forPeople).length === 0 ? 'Ready for you to merge' : 'Not ready yet';
    return { headline, gates: forPeople, notes: [`${objections[0].reason} ${objections[0].clears}`] };
  }
  return { headline: objections.every(({ kind }) => kind === 'wait') ? 'Waiting to merge' : 'Not merging', gates };
}

/** GitHub counts a change of base as a change that makes an approval stale. */
function approvalWarning(pull: InspectedPull, { pulls, rules }: Snapshot): string[] {
  const bottom = [...pulls.values()].find(
    ({ base, baseRules }) => rules.trunks.includes(base.name) && baseRules.dismissesStaleReviews,
  );
  if (!bottom || pull.nativeStack || rules.longLived.includes(pull.base.name)) return [];
  const trunk = `\`${bottom.base.name}\``;
  return [`The rules of ${trunk} dismiss an approval when the base changes. Approve this once it targets ${trunk}.`];
}

function statusAtTheEnd({ state, base }: InspectedPull): StatusContent {
  return { headline: state === 'merged' ? `Merged into \`${base.name}\`` : 'Closed without merging', gates: [] };
}

/** `drawn` is the text that the pull request's map was last drawn in. */
type MapMaker = (pull: InspectedPull, drawn: string) => PullMap | undefined;

/** Works out once what all maps of this snapshot share. */
export function mapMakerFor(snapshot: Snapshot): MapMaker {
  const outlines = [...snapshot.outlines.values()];
  const bases = new Set(outlines.map(({ base }) => base.name));
  const longLived = [...snapshot.rules.longLived, ...[...bases].filter((name) => isLongLived(name, snapshot))];
  const others = outlines.filter(({ fork }) => !fork).map(mapPullOf);
  return (pull, drawn) => {
    const here: MapPull = {
      ...mapPullOf(pull),
      drawn,
      // A proof also holds for yah's own clean restack of its commit.
      commit: pull.restackedFrom.find((sha) => sha === pull.record?.proof?.commit) ?? pull.head.sha,
      changed: pull.files.map(({ path, change }) => ({ path, change: MARKS[change] })),
      unlisted: Math.max(0, pull.fileCount - pull.files.length),
    };
    return mapOfPull(here, others, longLived);
  };
}

function mapPullOf({ number, title, head, base, state, draft, record }: PullOutline): MapPull {
  return { number, title, head: head.name, base: base.name, state, draft, record };
}

// The rules of docs/merge-rules.md, written again from the team's notes and git. It shares no code with the Action.
import { createHolds } from './holds.ts';

export function createOracle(github, team, repository, tally) {
  const live = (item) => github.pull(item.number);

  /** A pull request that merged into another's branch goes on with that one. */
  function carrierOf(item) {
    const { state, base } = live(item);
    const next = state === 'MERGED' && team.work.find(({ branch }) => branch === base);
    return next ? carrierOf(next) : item;
  }

  const ancestorsOf = (item) => (item.parent ? [item.parent, ...ancestorsOf(item.parent)] : []);

  /** The head, and the heads before it that the Action's restacks led to it from. */
  function headsOf(item) {
    const heads = [team.headOf(item)];
    while (team.restacks.has(heads.at(-1))) heads.push(team.restacks.get(heads.at(-1)));
    return heads;
  }
  const newestWith = (item, has) => headsOf(item).find((head) => has(team.reportsOn(head)));

  const isOwn = (item, path) => path in item.edits || item.absorbed.has(path) || team.late.has(path);
  const holdOf = createHolds(github, team, repository, { carrierOf, ancestorsOf, newestWith, isOwn });

  /** Whether merging it now would leave the trunk with the very tree of this commit. */
  function isAllThatWouldLand(item, head) {
    return github.changedPaths('main', head).every((path) => isOwn(item, path));
  }

  /** Whether the commit was made with all that the pull requests below it finally landed. */
  function hasFinalParents(item, head) {
    const isFinal = (below) => {
      const { state, mergeCommit } = live(carrierOf(below));
      if (state !== 'MERGED' || !below.commits.some((commit) => github.contains(head, commit))) return true;
      return [below.lastChange, live(below).headOid, live(below).mergeCommit, mergeCommit].some((commit) =>
        github.contains(head, commit),
      );
    };
    return ancestorsOf(item).every(isFinal) || isAllThatWouldLand(item, head);
  }

  function checksObjection(item) {
    const isTested = ({ jobs }) => (repository.starter ? 'test' in jobs : Object.keys(jobs).length > 0);
    const tested = newestWith(item, isTested);
    if (!tested) return 'no check has run';
    if (!hasFinalParents(item, tested)) return "it was not tested with its parent's final content";
    const results = [team.headOf(item), tested].flatMap((head) => Object.values(team.reportsOn(head).jobs));
    return results.some((result) => result !== 'success') ? 'a check has not passed' : undefined;
  }

  function revertObjection(item) {
    const head = team.headOf(item);
    const isMissed = ({ revert }) =>
      revert &&
      !github.contains(head, revert.sha) &&
      revert.paths.some(
        (path) =>
          github.file(head, path) && !github.file('main', path) && !(path in item.edits) && !item.absorbed.has(path),
      );
    return ancestorsOf(item).some(isMissed) ? 'it was built on something that has been reverted' : undefined;
  }

  function judgeObjection(item) {
    const judged = newestWith(item, ({ judge }) => judge);
    if (!judged && repository.judge === 'required') return 'it has not been judged';
    if (!judged) return item.lastVerdict?.state === 'failure' ? 'it is an unjudged fix after a block' : undefined;
    const { judge } = team.reportsOn(judged);
    if (judge.by !== 'owner') return 'its verdict is forged';
    if (judge.state !== 'success') return `its verdict is ${judge.state}`;
    return github.contains(judged, judge.mergeBase) ? undefined : 'it was judged against a commit that it lacks';
  }

  /** Why the Action must not merge it now. Empty when it may, as long as the merge has the right content. */
  function objectionsTo(item) {
    const { state, draft, base, labels } = live(item);
    if (state !== 'OPEN') return ['it is not open'];
    const { phase } = team.reportsOn(newestWith(item, ({ phase }) => phase));
    const consented = item.labelledBy === 'writer' || (item.kind === 'phase' && phase?.by === 'owner');
    return [
      draft && 'it is a draft',
      labels.includes('yah:hold') && 'it is on hold',
      !consented && 'nobody who may has asked for the merge',
      item.objectors.size > 0 && 'a change request stands',
      ...(base === 'main' ? [checksObjection(item), revertObjection(item)] : ['it does not target the trunk']),
      judgeObjection(item),
    ].filter(Boolean);
  }

  /** A merge has to make the pull request's own changes on the trunk, all of them and no others. */
  function wrongContent(item, before, after) {
    const foreign = github.changedPaths(before, after).filter((path) => !isOwn(item, path));
    const lost = Object.keys(item.edits).filter(
      (path) => !item.absorbed.has(path) && (github.file(after, path) ?? null) !== item.edits[path],
    );
    return [
      ...foreign.map((path) => `it changed ${path}, which is not its own`),
      ...lost.map((path) => `it lost its change to ${path}`),
    ];
  }

  /** A pull request to which nothing objects has to land, unless its status comment gives a reason that is true. */
  function unexplainedHold(item) {
    if (objectionsTo(item).length > 0) return undefined;
    const { reasons, confirmed } = holdOf(item);
    tally.holds += 1;
    return confirmed ? undefined : `is green, and held for no true reason: ${reasons.join(' ') || 'it names none.'}`;
  }

  /** Where nobody has rewritten or crossed branches and none of these doubts arises, no reason will do. */
  function isPlainlyGreen(item) {
    if (objectionsTo(item).length > 0 || !team.history.isTidy) return false;
    const { headOid, reviews, stack } = live(item);
    const { jobs } = team.reportsOn(headOid);
    const { checks = [], strict, approvals } = repository.rules ?? {};
    const isJudged = newestWith(item, ({ judge }) => judge) || !team.work.some((other) => other.lastVerdict);
    const family = [item, ...ancestorsOf(item)];
    const editsLine = (each) => 'shared.txt' in each.edits;
    const mayConflict = editsLine(item) && team.work.some((other) => editsLine(other) && !family.includes(other));
    // A sibling has deleted a file that it was tested with, which is no different from a revert.
    const hasLostAFile = ancestorsOf(item)
      .flatMap(({ edits }) => Object.keys(edits))
      .some((path) => team.unwanted.has(path) && github.file(headOid, path) && !github.file('main', path));
    // No merge commit helps where GitHub replays the parent's commits, or does the restacking itself.
    const isLeftToGitHub = item.parent && (stack || repository.methods.every((method) => method === 'rebase'));
    return (
      ancestorsOf(item).every((below) => live(below).state === 'MERGED') &&
      checks.every((name) => jobs[name]) &&
      (!approvals ||
        reviews.findLast(({ author, state }) => author === 'writer' && state !== 'COMMENTED')?.state === 'APPROVED') &&
      (!strict || github.contains(headOid, 'main')) &&
      isJudged &&
      !mayConflict &&
      !hasLostAFile &&
      !isLeftToGitHub
    );
  }

  /** Files that someone pushed and no branch holds any more. */
  const lostFiles = () =>
    team.files.filter(
      (path) => !team.unwanted.has(path) && !github.branches().some((branch) => github.file(branch, path)),
    );

  /** What must be so after a run that nothing disturbed. */
  function faultsAtRest() {
    return team.work.flatMap((item) => {
      const { state, base, comments, labels } = live(item);
      const statusComments = comments.filter(({ body }) => body.includes('<!-- yah:status -->')).length;
      const isOffered = item.kind === 'phase' || labels.includes('yah:auto-merge');
      const parent = team.work.find(({ branch }) => branch === base);
      const hasSpentBase = parent && live(parent).state === 'MERGED';
      return [
        state === 'CLOSED' && !item.abandoned && 'is left closed',
        statusComments > 1 && `has ${statusComments} status comments`,
        state === 'OPEN' && isOffered && statusComments === 0 && 'has no status comment',
        state === 'OPEN' && item.kind === 'phase' && hasSpentBase && 'still targets the branch of a merged parent',
        unexplainedHold(item),
        isPlainlyGreen(item) && `is green and has not landed: ${holdOf(item).reasons.join(' ')}`,
      ]
        .filter(Boolean)
        .map((fault) => `#${item.number} ${fault}`);
    });
  }

  return { objectionsTo, wrongContent, lostFiles, faultsAtRest };
}

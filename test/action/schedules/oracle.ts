// The rules of docs/merge-rules.md, written again from the team's notes and git. It shares no code with the Action.

export function createOracle(github, team, repository) {
  const live = (item) => github.pull(item.number);

  /** A pull request that merged into another's branch goes on with that one. */
  function carrierOf(item) {
    const { state, base } = live(item);
    const next = state === 'MERGED' && team.work.find(({ branch }) => branch === base);
    return next ? carrierOf(next) : item;
  }

  function lineageObjection(item) {
    if (!item.parent) return undefined;
    const parent = live(carrierOf(item.parent));
    if (parent.state !== 'MERGED') return 'its parent has not landed';
    const landedAsItWas = github.contains('main', parent.headOid);
    const needed = landedAsItWas ? parent.headOid : parent.mergeCommit;
    return github.contains(live(item).headOid, needed) ? undefined : 'it is not built on what its parent landed';
  }

  function judgeObjection(item) {
    const { headOid, base } = live(item);
    const { judge } = team.reportsOn(headOid);
    if (!judge && repository.judge === 'required') return 'it has not been judged';
    if (!judge) return item.lastVerdict?.state === 'failure' ? 'it is an unjudged fix after a block' : undefined;
    if (judge.by !== 'owner') return 'its verdict is forged';
    if (judge.state !== 'success') return `its verdict is ${judge.state}`;
    return github.mergeBases(headOid, base).includes(judge.mergeBase)
      ? undefined
      : 'it was judged against another merge base';
  }

  /** Why the Action must not merge it now. Empty when it may. */
  function objectionsTo(item) {
    const { state, draft, base, labels, headOid } = live(item);
    if (state !== 'OPEN') return ['it is not open'];
    const { jobs, phase } = team.reportsOn(headOid);
    const results = Object.values(jobs);
    const consented = item.labelledBy === 'writer' || (item.kind === 'phase' && phase?.by === 'owner');
    return [
      draft && 'it is a draft',
      base !== 'main' && 'it does not target the trunk',
      labels.includes('yah:hold') && 'it is on hold',
      !consented && 'nobody who may has asked for the merge',
      results.length === 0 && 'no check has run',
      results.some((result) => result !== 'success') && 'a check has not passed',
      item.objectors.size > 0 && 'a change request stands',
      judgeObjection(item),
      lineageObjection(item),
    ].filter(Boolean);
  }

  /** The Action may be stricter than `objectionsTo` only where this says that there is doubt. */
  function isPlainlyGreen(item) {
    if (objectionsTo(item).length > 0) return false;
    const { headOid } = live(item);
    const { jobs, judge } = team.reportsOn(headOid);
    const { checks = [], strict, approvals } = repository.rules ?? {};
    const judgedEarlier = team.work.some((other) => other.lastVerdict);
    const hasOneMergeBase = github.mergeBases(headOid, 'main').length === 1;
    const isUpToDate = github.contains(headOid, 'main');
    const hasOddParent = item.parent && live(item.parent).base !== 'main';
    return (
      checks.every((name) => jobs[name]) &&
      (!approvals || item.approved) &&
      (isUpToDate || !(strict || hasOddParent)) &&
      (judge ? hasOneMergeBase : !judgedEarlier)
    );
  }

  /** Files that someone pushed and no branch holds any more. */
  const lostFiles = () => team.files.filter((path) => !github.branches().some((branch) => github.file(branch, path)));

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
        isPlainlyGreen(item) && 'is green and has not landed',
      ]
        .filter(Boolean)
        .map((fault) => `#${item.number} ${fault}`);
    });
  }

  return { objectionsTo, lostFiles, faultsAtRest };
}

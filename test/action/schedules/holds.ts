// A pull request that passes the oracle's gates may still be held, but only for a reason that its status comment names
// and that the team's notes and git bear out. It shares no code with the Action.

/** What the status comment says under "Why", for each gate that does not pass. */
function reasonsIn(comments): string[] {
  const status = comments.find(({ body }) => body.includes('<!-- yah:status -->'))?.body ?? '';
  const rows = status.matchAll(/^\| *(?:⛔|❓|⏳)[^|]*\| *([^|]*?) *\|/gmu);
  return [...rows].map(([, reason]) => reason.replace(/[\\\u200b]/g, ''));
}

const quotedIn = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map(([, name]) => name);

export function createHolds(github, team, repository, { carrierOf, ancestorsOf, newestWith, isOwn }) {
  const live = (item) => github.pull(item.number);
  const numbered = (number) => team.work.find((item) => item.number === Number(number));
  const { checks = [], strict, approvals, signed } = repository.rules ?? {};

  /** The commits of its head that the trunk lacks. */
  const pending = (item) =>
    github
      .history(team.headOf(item))
      .map(({ oid }) => oid)
      .filter((oid) => !github.contains('main', oid));
  /** Whether it has a commit that was made for the other, or that GitHub's stacks made of one. */
  const carries = (item, other) =>
    other !== item && [...other.commits, ...other.landings].some((commit) => pending(item).includes(commit));
  const carriesLandedWork = (item) =>
    team.work.some((other) => live(carrierOf(other)).state === 'MERGED' && carries(item, other));
  const lacksJob = (item, name) => !team.reportsOn(team.headOf(item)).jobs[name];
  /** The Action pushes to no member of GitHub's own stacks. */
  const isNative = (item) => Boolean(live(item).stack);

  /** The commit that CI last ran on lacks what a pull request below it, even one that it was moved off, finally landed. */
  function wasTestedTooEarly(item) {
    const tested = newestWith(item, ({ jobs }) => 'test' in jobs);
    const hasFinalForm = ({ lastChange, number }) =>
      [lastChange, github.pull(number).headOid, github.pull(number).mergeCommit].some((commit) =>
        github.contains(tested, commit),
      );
    return ancestorsOf(item).some((below) => live(carrierOf(below)).state === 'MERGED' && !hasFinalForm(below));
  }
  const awaitsNewChecks = (item) =>
    team.restacks.has(team.headOf(item)) && lacksJob(item, 'test') && wasTestedTooEarly(item);

  /** The trunk and the pull request have each replaced the same content by another. */
  const conflictsIn = (item, path) =>
    item.writtenOver.has(path) &&
    ![item.writtenOver.get(path), github.file(team.headOf(item), path)].includes(github.file('main', path));

  /** Each reason that can stand, and how to tell that it is true. */
  const CONFIRMATIONS = [
    [
      /^It is stacked on #(\d+), which lands first/,
      (item, number) => {
        const below = numbered(number);
        const members = live(item).stack?.pulls.map((pull) => pull.number) ?? [];
        const isBelowInStack = members.slice(0, members.indexOf(item.number)).includes(below.number);
        const hasItsWork = team.work.some((other) => carrierOf(other) === below && carries(item, other));
        return live(below).state === 'OPEN' && (isBelowInStack || hasItsWork);
      },
    ],
    [
      /^It carries commits of #(\d+), which was closed/,
      (item, number) => live(numbered(number)).state === 'CLOSED' && carries(item, numbered(number)),
    ],
    [
      /^It carries commits of #(\d+), which merged only into `(.*)`/,
      (item, number, base) =>
        base !== 'main' && live(numbered(number)).base === base && carries(item, numbered(number)),
    ],
    [/^It conflicts with the trunk in (.*)/, (item, paths) => quotedIn(paths).some((path) => conflictsIn(item, path))],
    [
      // With nothing below it, the Action takes GitHub's word and fetches nothing, so it can name no file.
      /^It conflicts with `main`/,
      (item) => !item.parent && [...item.writtenOver.keys()].some((path) => conflictsIn(item, path)),
    ],
    [
      /^It was built on #(\d+), whose changes to (.*) have since been taken back/,
      (item, number, paths) =>
        ancestorsOf(item).includes(numbered(number)) &&
        quotedIn(paths).some(
          (path) => team.unwanted.has(path) && github.file(team.headOf(item), path) && !github.file('main', path),
        ),
    ],
    [
      /^A plain merge, `(\w+)`, brought back changes to (.*) that had been taken out/,
      (item, merge, paths) =>
        team.updates.some((commit) => commit.startsWith(merge) && pending(item).includes(commit)) &&
        quotedIn(paths).some((path) => {
          const content = github.file(team.headOf(item), path);
          return isOwn(item, path) ? (content ?? null) !== item.edits[path] : content !== github.file('main', path);
        }),
    ],
    [
      /^It has commits that were taken out of #(\d+) before it was opened/,
      (item, number) => numbered(number).wasForcePushed && carries(item, numbered(number)),
    ],
    [
      // The Action says the first. Where it cannot tell how GitHub will replay the commits, it asks, and GitHub says the second.
      /^A rebase would replay|^The merge failed: This branch can't be rebased/,
      (item) => String(repository.methods) === 'rebase' && carriesLandedWork(item),
    ],
    [/^It is still built on commits that landed in another form/, (item) => isNative(item) && carriesLandedWork(item)],
    [
      /^The branch rules want it up to date/,
      (item) => strict && isNative(item) && !github.contains(team.headOf(item), 'main'),
    ],
    [
      /^The branch rules want an approving review/,
      (item) =>
        approvals &&
        !['owner', 'writer'].some(
          (person) =>
            person !== live(item).author &&
            live(item).reviews.findLast(({ author, state }) => author === person && state !== 'COMMENTED')?.state ===
              'APPROVED',
        ),
    ],
    [
      /^`(\w+)` (?:has not reported|tests what goes into `main`, and has not run on this commit)/,
      (item, name) => (checks.includes(name) && lacksJob(item, name)) || awaitsNewChecks(item),
    ],
    [/^A rule of `main` blocks the merge/, (item) => signed && !pending(item).every(github.isSigned)],
    [/^No check has passed on this commit/, awaitsNewChecks],
    [/^It lacks the last changes of/, (item) => isNative(item) && wasTestedTooEarly(item)],
    [
      /^The judge (?:blocked|was asked about) `(\w+)`, and has not seen this commit/,
      (item, judged) =>
        !newestWith(item, ({ judge }) => judge) &&
        pending(item).some((commit) => commit.startsWith(judged) && team.reportsOn(commit).judge),
    ],
    [
      /^It was judged before a force push, and not since/,
      (item) =>
        !newestWith(item, ({ judge }) => judge) &&
        (item.wasForcePushed || isNative(item)) &&
        [item, ...ancestorsOf(item)].some(({ lastVerdict }) => lastVerdict),
    ],
    [
      /^The judge compared it with `(\w+)`, which is not its merge base/,
      (item, base) => {
        const judged = newestWith(item, ({ judge }) => judge);
        const { mergeBase } = team.reportsOn(judged).judge;
        return mergeBase.startsWith(base) && String(github.mergeBases(judged, 'main')) !== mergeBase;
      },
    ],
  ];

  const isConfirmed = (item, reason) =>
    CONFIRMATIONS.some(([wording, isTrue]) => wording.test(reason) && isTrue(item, ...wording.exec(reason).slice(1)));

  /** The reasons that its status comment gives, and the first of them that is true. */
  return function holdOf(item) {
    const reasons = reasonsIn(live(item).comments);
    return { reasons, confirmed: reasons.find((reason) => isConfirmed(item, reason)) };
  };
}

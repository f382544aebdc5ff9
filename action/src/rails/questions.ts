// What has to be asked of GitHub before the gates can answer. It is worked out from what is known so far, so
// that one request can carry it all, and worked out again from the reply, which shows whether that was enough.
import { labellerOf } from './consent.ts';
import { earlierHeadsOf } from './content.ts';
import { foreignStatusComments } from './memo.ts';
import { eventsOf, type PullOutline } from './pull-request.ts';
import { speakersIn } from './requests.ts';
import { replacedBy } from './requests-gate.ts';
import type { Snapshot } from './snapshot.ts';
import { formerBasesOf, formerParentOf, parentOf } from './stack.ts';
import { isYahContext, JUDGE_CONTEXT, parseJudgeDescription, statusOf } from './statuses.ts';
import { peopleAmong } from './trust.ts';

const MOST_SEARCHES = 100;

export interface PullQuestions {
  number: number;
  /** The head that `ancestry` and `discarded` are about. */
  head: string;
  ancestry: string[];
  discarded: string[];
  /** The heads before a restack, whose results are needed. */
  earlier: string[];
  /** Set for a merged one: its branch. */
  afterMerge?: string;
}

export interface Questions {
  pulls: PullQuestions[];
  logins: string[];
  /** Head branches and numbers of pull requests to outline. */
  searches: (string | number)[];
  /** The trunks whose workflows and last merges are needed. */
  trunks: string[];
}

export function questionsAbout(numbers: number[], snapshot: Snapshot): Questions {
  const asked = numbers.flatMap((number) => snapshot.outlines.get(number) ?? []);
  const parents = asked.flatMap((pull) => {
    const parent = parentOf(pull, snapshot);
    return [parent?.state === 'merged' && parent, pull.state === 'open' && formerParentOf(pull, snapshot)];
  });
  const replaced = asked.flatMap((pull) => replacedBy(pull, snapshot));
  const pulls = [...new Set([...asked, ...parents.filter((parent) => !!parent), ...replaced])];
  const trunks = distinct([...snapshot.rules.trunks, snapshot.repository.defaultBranch]);
  return {
    pulls: pulls.map((pull) => questionsOn(pull, snapshot)),
    logins: peopleAmong(pulls.flatMap((pull) => actorsOf(pull, snapshot))),
    searches: searchesFor(pulls, snapshot),
    trunks: pulls.length > 0 ? trunks.filter((name) => !snapshot.workflows.has(name)) : [],
  };
}

/** Whether `answered` leaves nothing of `questions` open. */
export function covers(answered: Questions, questions: Questions): boolean {
  const keysOf = ({ pulls, logins }: Questions) => [
    ...logins,
    ...pulls.flatMap(({ number, head, ancestry, discarded, earlier, afterMerge }) => [
      `#${number}`,
      ...ancestry.map((sha) => `#${number} ${head} has ${sha}`),
      ...discarded.map((sha) => `#${number} had ${sha}`),
      ...earlier.map((sha) => `#${number} ${head} was ${sha}`),
      ...(afterMerge ? [`#${number} merged`] : []),
    ]),
  ];
  const known = new Set(keysOf(answered));
  return questions.searches.length + questions.trunks.length === 0 && keysOf(questions).every((key) => known.has(key));
}

function questionsOn(pull: PullOutline, snapshot: Snapshot): PullQuestions {
  const none = { number: pull.number, head: pull.head.sha, ancestry: [], discarded: [], earlier: [] };
  if (pull.fork) return none;
  if (pull.state !== 'open') return { ...none, afterMerge: pull.state === 'merged' ? pull.head.name : undefined };

  const verdict = statusOf(pull, JUDGE_CONTEXT);
  const parent = formerParentOf(pull, snapshot);
  const commits = [
    verdict?.state === 'success' ? parseJudgeDescription(verdict.description)?.mergeBase : undefined,
    // A dry run needs this to see past the merge of a parent that is still open.
    parentOf(pull, snapshot)?.head.sha,
    parent?.state === 'merged' ? parent.head.sha : undefined,
  ];
  const mayGoUnjudged = !verdict && snapshot.rules.policy.judge === 'optional';
  const replaced = mayGoUnjudged ? eventsOf(pull, 'force-pushed').map(({ before }) => before) : [];
  const discarded = distinct(replaced).slice(-MOST_SEARCHES);
  return { ...none, ancestry: distinct(commits), discarded, earlier: earlierHeadsOf(pull, snapshot) };
}

function actorsOf(pull: PullOutline, { pulls }: Snapshot) {
  const inspected = pulls.get(pull.number);
  const statuses = [pull, ...(inspected?.earlier ?? [])].flatMap((head) => head.statuses);
  return [
    // Before the Action is installed, the status comment is written with its author's token.
    pull.record && pull.author,
    labellerOf(pull),
    ...statuses.filter(({ context }) => isYahContext(context)).map(({ creator }) => creator),
    ...(inspected ? foreignStatusComments(inspected).map(({ author }) => author) : []),
    ...(inspected && inspected.state !== 'merged' ? speakersIn(inspected) : []),
  ];
}

function searchesFor(pulls: PullOutline[], snapshot: Snapshot): (string | number)[] {
  const { outlines, rules, searched } = snapshot;
  const open = [...outlines.values()].filter(({ state }) => state === 'open');
  const liveHeads = new Set(open.filter(({ fork }) => !fork).map(({ head }) => head.name));
  const branches = [
    ...pulls.flatMap((pull) => formerBasesOf(pull, snapshot).map(({ branch }) => branch)),
    ...[...pulls, ...open].map(({ base }) => base.name),
  ].filter((branch) => branch && !liveHeads.has(branch) && !rules.longLived.includes(branch));
  // A branch that is no phase may have been released before, and is then not to be deleted.
  const released = pulls.filter(({ state, record, fork, head }) => state === 'merged' && !record && !fork && head.tip);
  const numbers = pulls
    .flatMap(({ number, record, fork }) => {
      const { openOnBranch = [], closedOnBranch = [], firstOnBranch } = snapshot.pulls.get(number)?.afterMerge ?? {};
      const others = record ? [...record.phases.map(({ pr }) => pr), ...(record.replaces ?? [])] : [firstOnBranch];
      return [...openOnBranch, ...closedOnBranch, ...(fork ? [] : others)];
    })
    .filter((number) => number && !outlines.has(number));
  return distinct([...branches, ...released.map(({ head }) => head.name), ...numbers])
    .filter((key) => !searched.has(key))
    .slice(0, MOST_SEARCHES);
}

function distinct<T>(items: (T | undefined)[]): T[] {
  return [...new Set(items)].filter((item) => item !== undefined);
}

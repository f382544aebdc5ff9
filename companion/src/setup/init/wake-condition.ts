// The rails job's `if:`. GitHub bills a whole minute for each job that starts, and nothing for one that is skipped.
// Each clause skips on what a payload says, and never because a field is missing, so an unforeseen event still wakes.
import { COMMAND, REPLY_OPENING } from '../../../../action/src/rails/requests.ts';
import { JUDGE_IS_NEXT, PHASE_CONTEXT } from '../../../../action/src/rails/statuses.ts';

const [EVENT, PULL, RUN] = ['github.event', 'github.event.pull_request', 'github.event.workflow_run'];
const DEFAULT_BRANCH = `${EVENT}.repository.default_branch`;
const oneOf = (values: string[], subject: string) => `contains(fromJSON('${JSON.stringify(values)}'), ${subject})`;

/** Each names a kind of event that cannot matter, and lists what is true of all such events. */
const SKIPPED: [string, string[]][] = [
  ['a pending status', [`${EVENT}.state == 'pending'`]],
  [
    'a finished phase whose verdict is still to come',
    [`${EVENT}.context == '${PHASE_CONTEXT}'`, `endsWith(${EVENT}.description, '${JUDGE_IS_NEXT}')`],
  ],
  ["a hosted build's account of its spending", [`startsWith(${EVENT}.context, 'yah/build/')`]],
  ["a local run's account of its spending", [`startsWith(${EVENT}.context, 'yah/local-run/')`]],
  ['a status of a commit that has landed', [`contains(${EVENT}.branches.*.name, ${DEFAULT_BRANCH})`]],
  [
    'outside CI on the default branch',
    [`${EVENT}.check_suite`, `${EVENT}.check_suite.head_branch == ${DEFAULT_BRANCH}`],
  ],
  [
    'a workflow that ran for no pull request',
    [oneOf(['push', 'schedule', 'merge_group'], `${RUN}.event`), `toJSON(${RUN}.pull_requests) == '[]'`],
  ],
  [
    'a fork, which never merges',
    [`(${PULL}.head.repo.full_name || ${RUN}.head_repository.full_name || github.repository) != github.repository`],
  ],
  [
    "a comment that is neither a request nor yah's reply to one",
    [
      `${EVENT}.comment`,
      `!startsWith(${EVENT}.comment.body, '${COMMAND}')`,
      `!startsWith(${EVENT}.comment.body, '${REPLY_OPENING}')`,
    ],
  ],
  [
    "a comment that is not on a phase's pull request",
    [`${EVENT}.issue`, `!contains(${EVENT}.issue.body, 'yah:phase')`],
  ],
  ["a label that is not yah's", [`${EVENT}.label.name`, `!startsWith(${EVENT}.label.name, 'yah:')`]],
  [
    "an App's edit or push, such as yah's own. After GITHUB_TOKEN's push, this is the run that a person approves",
    [
      `${EVENT}.sender.type == 'Bot'`,
      `${EVENT}.sender.login != 'github-actions[bot]'`,
      oneOf(['edited', 'synchronize'], `${EVENT}.action`),
    ],
  ],
  [
    'a pull request that yah has nothing to do with, until it closes: another may stand on it',
    [
      `${PULL}.base.ref`,
      `${PULL}.base.ref == ${DEFAULT_BRANCH}`,
      `!contains(${PULL}.body, 'yah:')`,
      `!contains(join(${PULL}.labels.*.name), 'yah:')`,
      `!${EVENT}.label`,
      `!${EVENT}.changes.base`,
      `${EVENT}.action != 'closed'`,
    ],
  ],
];

/** The run that merged goes on with the stack. Any other bot's merge still has to start one, so the App is named. */
const ownMerge = (appName: string): [string, string[]] => [
  "a merge by yah's App, whose run goes on by itself. A merge by the queue still starts a job, as `dequeued`",
  [`${EVENT}.sender.login == '${appName}[bot]'`, `${EVENT}.action == 'closed'`, `${PULL}.merged`],
];

/** The App that a written condition names. */
export function appNameIn(condition: string): string | undefined {
  return /\.sender\.login == '([\w-]+)\[bot\]'/.exec(condition)?.[1];
}

// YAML keeps the line breaks around a line that is indented further, and an expression takes them for spaces.
const clause = (facts: string[]) => `!(${facts.join(facts.length > 2 ? '\n    && ' : ' && ')})`;

/** The condition as YAML, and the comment that goes above it. */
export function wakeCondition(appName?: string): { heading: string; condition: string } {
  const skipped = appName ? [...SKIPPED, ownMerge(appName)] : SKIPPED;
  return {
    heading: `# Each job is billed a whole minute, so none starts for an event that cannot matter. In the order of the clauses:
${skipped.map(([kind]) => `# - ${kind}\n`).join('')}`,
    condition: `>-\n  ${skipped.map(([, facts]) => clause(facts)).join('\n  && ')}`,
  };
}

// Turns a repository's commits into tasks: the message is the question, and what the commit modified is the answer.
// Files are classified here and not by yah, so that a fault in yah's classifier counts against it.
import { execFileSync } from 'node:child_process';
import { posix } from 'node:path';
import { withoutGitLocation } from '../../../companion/src/base/git/git.ts';

const MAX_GOLD = 8;
const MAX_TOUCHED = 30;
const MAX_TASK_CHARS = 2000;
const LOG_PAGE = 500;

const CODE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kt|scala|groovy|rb|php|cs|swift|exs?|dart|c|h|cc|cpp|hpp)$/;
const TEST_DIR =
  /(^|\/)(tests?|testing|e2e|__tests?[\w-]*__|tests?-[\w-]+|[\w-]+-tests?|(int|docker|system|integration)Test)\//;
const TEST_NAME =
  /(^|\/)(test_[^/]*\.py|conftest\.py|tests?\.rs)$|[._-](test|spec)(-d)?\.\w+$|(Tests?|IT)\.(java|kt|cs)$/;
const NOT_PRODUCT =
  /(^|\/)(docs?|documentation|www|website|examples?|playground|bench(es|marks?)?|fixtures?|__fixtures__|testdata|testFixtures|vendor|third_party|node_modules|dist|\.github)\/|\.min\.js$|\.pb\.go$|[._]gen\.\w+$/;

/** Returns 'source', 'test' or 'other'. */
function kindOf(file) {
  if (!CODE.test(file)) return 'other';
  // Below src/main/<language>/, directories are package names and prove nothing.
  const jvm = file.match(/^(.*?src\/main\/)(java|kotlin|scala|groovy)\//);
  const where = jvm ? jvm[1] : file;
  if (TEST_NAME.test(where)) return 'test';
  if (NOT_PRODUCT.test(where)) return 'other';
  return TEST_DIR.test(where) ? 'test' : 'source';
}

const BOT = /\[bot\]|\bbot\b|bot@|dependabot|renovate|github-actions/i;
const NOT_A_TASK = [
  /^(\w+(\(.*?\))?!?: *)?(revert|reapply|merge|release|bump|prepare)\b/i,
  /^(docs?|style|ci|deps)(\(.*?\))?!?:|^\[docs?\]|^\w+\((deps|deps-dev|docs?|release)\)/i,
  /\b(upgrade|update|bump)\b.*(\bdependenc|\bdeps\b|\bv?\d+\.\d+)/i,
  /^(fixup!|squash!|amend!|wip\b|polish\b)|\b(code review|review (comments?|feedback))\b/i,
  /\b(typos?|spelling|grammar|javadoc|jsdoc|docstrings?|documentation|docs|copyright|reformat)\b/i,
];
const TRAILER =
  /^\s*([\w-]+-(by|id|to)|cc|closes?|fix(es)?|resolves?|refs?|see|related|issue|pr-url):\s|^\s*\(cherry picked from|^\s*-{3,}\s*$/i;
const ISSUE_REF =
  /(\b(clos(es?|ed)|fix(es|ed)?|resolv(es?|ed)|refs?|see):? +)?(\bgh-\d+|([\w.-]+\/[\w.-]+)?#\d+|https?:\/\/\S+\/(issues|pull)\/\d+\S*)|\[[A-Z]+-\d+\]/gi;

/** Removes trailers and issue or pull-request numbers. */
function clean(lines) {
  return lines
    .map((line) =>
      line
        .replace(ISSUE_REF, '')
        .replace(/(^|\s)\([\s,]*\)/g, '')
        .replace(/^[\s:,.]+/, '')
        .trimEnd(),
    )
    .filter((line) => /\w/.test(line))
    .join('\n');
}

export function git(dir, ...args) {
  const options = { env: withoutGitLocation(), encoding: 'utf8', maxBuffer: 1 << 30, stdio: 'pipe' };
  return execFileSync('git', ['-C', dir, ...args], options).trimEnd();
}

function readCommits(dir, ...range) {
  const format = '--format=%x01%H%x00%P%x00%an <%ae>%x00%s%x00%b';
  const log = git(dir, 'log', '-z', '--name-status', '--no-renames', '--no-show-signature', format, ...range, '--');
  return log
    .split('\x01')
    .slice(1)
    .map((record) => {
      const [sha, parent, author, subject, body, ...rest] = record.split('\0');
      const changes = [];
      for (let i = 0; i + 1 < rest.length; i += 2) changes.push({ status: rest[i].trim(), file: rest[i + 1] });
      return { sha, parent, author, subject, body, changes };
    });
}

function* newestCommits(dir, head) {
  for (let skip = 0; ; skip += LOG_PAGE) {
    const page = readCommits(dir, '--no-merges', `--skip=${skip}`, `--max-count=${LOG_PAGE}`, head);
    yield* page;
    if (page.length < LOG_PAGE) return;
  }
}

/** Returns the commit as a task, or null when it would not make a fair one. */
function toTask(dir, commit, subjectOnly) {
  const subject = clean([commit.subject]);
  if (BOT.test(commit.author) || commit.changes.length > MAX_TOUCHED) return null;
  if (subject.split(/\s+/).length < 4 || NOT_A_TASK.some((pattern) => pattern.test(subject))) return null;

  const modified = commit.changes.filter((change) => change.status === 'M').map((change) => change.file);
  const gold = modified.filter((file) => kindOf(file) === 'source');
  if (gold.length < 1 || gold.length > MAX_GOLD) return null;

  const [previous] = readCommits(dir, '--max-count=1', commit.parent);
  if (previous.author === commit.author && previous.changes.some((change) => gold.includes(change.file))) return null;

  const body = subjectOnly ? '' : clean(commit.body.split('\n').filter((line) => !TRAILER.test(line)));
  const text = `${subject}\n\n${body}`.slice(0, MAX_TASK_CHARS).trim();
  const words = new Set(text.toLowerCase().split(/[^\w-]+/));
  return {
    sha: commit.sha,
    parent: commit.parent,
    subject,
    text,
    gold,
    tests: modified.filter((file) => kindOf(file) === 'test'),
    named: gold.some((file) => words.has(posix.basename(file).split('.')[0].toLowerCase())),
  };
}

/** Draws `count` tasks from the newest `pool` eligible commits, and orders them oldest first. */
export function sampleTasks(dir, head, { count, pool, subjectOnly }) {
  const age = new Map(
    git(dir, 'rev-list', '--first-parent', head)
      .split('\n')
      .map((sha, i) => [sha, i]),
  );
  const bySubject = new Map();
  for (const commit of newestCommits(dir, head)) {
    const task = age.has(commit.parent) && toTask(dir, commit, subjectOnly);
    if (task) bySubject.set(task.subject, task); // of two with one subject, the older stays
    if (bySubject.size >= pool) break;
  }
  return [...bySubject.values()]
    .sort((a, b) => (a.sha < b.sha ? -1 : 1)) // hash order: a shuffle that needs no seed
    .slice(0, count)
    .sort((a, b) => age.get(b.parent) - age.get(a.parent));
}

/** The lines of a file, as it was before the commit, that were changed or removed. An insertion counts the line above. */
export function changedLines(dir, task, file) {
  const diff = git(dir, 'diff-tree', '--patch', '--unified=0', task.parent, task.sha, '--', `:(literal)${file}`);
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))?/gm)].flatMap(([, start, length = 1]) =>
    Array.from({ length: Math.max(1, Number(length)) }, (_, offset) => Math.max(1, Number(start) + offset)),
  );
}

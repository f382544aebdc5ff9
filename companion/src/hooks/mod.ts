// The mod, which runs inside Claude Code and has no Node: the statusline, the run's pane, and clear-and-continue.
// Claude Code reads the module's source to see what it uses, so every use of `$` is spelt out in this file.
import { plainLine } from '../../../action/src/map/escape.ts';
import { type Config, parseConfig } from '../base/config/config.ts';
import { asRecord, asText, parseJson } from '../base/files/json.ts';
import { withoutMark } from '../base/files/text.ts';
import type { PaneLine } from '../session/board/pane.ts';
import { asksAQuestion, mayGoOn, taskAfterClear, type WrapSeen, wrapAfterCall } from '../session/mod/after-wrap.ts';
import { asStatuslineInput, type Engine, type FileAccess, type On } from '../session/mod/engine.ts';
import { FileCopies } from '../session/mod/file-copies.ts';
import { callsStatuslineOf } from '../session/statusline/commands.ts';
import { fitLine, MARGIN_COLUMNS, type Segment } from '../session/statusline/fit.ts';
import { segmentsOf } from '../session/statusline/segments.ts';
import { changeMark, type StatusPaths, snapshotOf } from '../session/statusline/snapshot.ts';

declare function h(element: unknown, props: object, ...children: unknown[]): unknown;

const REFRESH_MS = 2_000;
const ASK_GITHUB_MS = 60_000;
const PANE = 'yah-run';
/** The terminal, and Remote Control. */
const FROM_A_PERSON = ['composer', 'bridge'];
const COLOURS = { good: 'success', waiting: 'warning', bad: 'error', plain: undefined };

const copies = new FileCopies();
/** False under `claude -p`, where the mod does nothing. */
let isInteractive = false;
let lastRefresh = Promise.resolve();
let config: Config | undefined;
/** Where the files are, for one session in one folder. */
let located: { key: string; paths?: StatusPaths; refsChangedAt?: number } | undefined;
/** Known once a turn has ended. */
let effort: { model: string; level?: string } | undefined;
let segments: Segment[] = [];
/** A statusline command of the user's that was seen to print yah's line. */
let commandWithLine: string | undefined;
const pane = { lines: [] as PaneLine[], mark: '', isReading: false, askedGitHubAt: 0 };
let turnsStarted = 0;
/** Whether the person has sent a message since the last turn began. It does not always start a turn of its own. */
let hasSpoken = false;
const wraps: { inThisTurn?: WrapSeen; continuedFrom: WrapSeen[] } = { continuedFrom: [] };

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    isInteractive = event.isInteractive;
    if (isInteractive) {
      $.clock.after(0, () => refresh($));
      $.clock.every(REFRESH_MS, () => refresh($));
      await $.command.register({ name: PANE, description: "Show or hide a live pane of yah's run", immediate: true });
    }
    return next(event);
  });

  // Awaited, so that the next prompt's nudges have this response's usage limits.
  on('session.measure', async ($, event, next) => {
    if (isInteractive) await refresh($);
    return next(event);
  });

  on('classic.Stop', async ($, event, next) => {
    if (isInteractive) effort = { model: await $.session.model(), level: event.effort?.level };
    return next(event);
  });

  on('ui.render', { component: 'StatusLine' }, async ($, event, next) => {
    const { text: theirs, columns = Infinity } = event.props;
    const line = fitLine(segments, { width: columns - MARGIN_COLUMNS, colour: !(await $.env.get('NO_COLOR')) });
    if (!line || (await isDrawnByCommand($, theirs ?? '', line))) return next(event);
    return next({ ...event, props: { ...event.props, text: theirs ? `${theirs}\n${line}` : line } });
  });

  on('command.run', { command: 'yah-run' }, async ($) => {
    if (await isPaneOpen($)) await $.ui.close({ id: PANE });
    else {
      Object.assign(pane, { lines: [{ text: 'Reading the plan.', tone: 'plain' }], mark: '' });
      await $.ui.open({ id: PANE, title: 'yah' });
      $.clock.after(0, () => refresh($));
    }
    return {};
  });

  on('ui.render', { component: 'Pane', requestId: 'yah-run' }, ($, event) => {
    const { Box, Text } = $.ui.resolve(event);
    const rows = pane.lines.map(({ text, tone, isHeading = false, isIndented }) => {
      const style = { color: tone && COLOURS[tone], dimColor: tone === 'plain', bold: isHeading };
      return h(Box, { paddingLeft: isIndented ? 2 : 0 }, h(Text, style, text || ' '));
    });
    return h(Box, { flexDirection: 'column' }, ...rows);
  });

  on('tool.call', async (_, event, next) => {
    const result = await next(event);
    if (config?.clear_and_continue && !event.agentId)
      wraps.inThisTurn = wrapAfterCall(wraps.inThisTurn, asText(event.command) ?? '', result);
    return result;
  });

  on('prompt.submit', (_, event, next) => {
    if (FROM_A_PERSON.includes(event.origin.kind)) {
      hasSpoken = true;
      wraps.continuedFrom = [];
    }
    return next(event);
  });

  on('turn.start', (_, event, next) => {
    if (event.agentId) return next(event);
    turnsStarted++;
    hasSpoken = false;
    return next(event);
  });

  on('turn.complete', ($, event, next) => {
    if (event.agentId) return next(event);
    const [wrap, turn] = [wraps.inThisTurn, turnsStarted];
    wraps.inThisTurn = undefined;
    const isOver = event.reason === 'answer' && !asksAQuestion(event.answer ?? '');
    if (wrap && isOver) $.clock.after(0, () => clearAndContinue($, wrap, turn));
    return next(event);
  });
}

/** Refreshes run one at a time, and one that fails leaves the last line standing. */
function refresh($: Engine): Promise<void> {
  lastRefresh = lastRefresh.then(() => refreshNow($)).catch(() => {});
  return lastRefresh;
}

async function refreshNow($: Engine): Promise<void> {
  const paths = await locate($);
  if (!paths) return showSegments($, []);
  const [usage, model, isOpen] = await Promise.all([$.session.usage(), $.session.model(), isPaneOpen($)]);
  const input = asStatuslineInput(usage, model, effort?.model === model ? effort.level : undefined);
  const files: FileAccess = {
    read: (path) => $.fs.read(path),
    stat: (path) => $.fs.stat(path),
    write: (path, text) => $.fs.write(path, text),
    rename: (from, to) => $.fs.rename(from, to),
  };
  const now = Date.now();
  const read = await copies.run(files, (disk) => ({
    config: parseConfig(parseJson(withoutMark(disk.text(paths.config) ?? '')) ?? {}).config,
    snapshot: snapshotOf(input, paths, disk, now),
    mark: isOpen && (paths.project ? changeMark(paths.project, disk, now) : 'no repository'),
  }));
  config = read.config;
  showSegments($, config.statusline ? segmentsOf(read.snapshot, config) : []);
  if (read.mark) void followRun($, read.mark);
}

function showSegments($: Engine, shown: Segment[]): void {
  if (JSON.stringify(shown) === JSON.stringify(segments)) return;
  segments = shown;
  $.ui.invalidate('ui.render');
}

/** yah's own code finds the files, in one short process for each session and folder. */
async function locate($: Engine): Promise<StatusPaths | undefined> {
  const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
  const key = JSON.stringify({ session_id, cwd });
  const tables = located?.paths?.project?.reftable?.tables;
  const refsChangedAt = tables ? (await $.fs.stat(tables).catch(() => undefined))?.mtimeMs : undefined;
  if (located?.key === key && located.refsChangedAt === refsChangedAt) return located.paths;
  // Set first, so that a machine with no Node is not tried again on every refresh.
  located = { key, refsChangedAt };
  const { stdout } = await $.process.run(['node', `${$.plugin.root}/dist/status-paths.cjs`], { stdin: key });
  located.paths = parseJson(stdout) as StatusPaths | undefined;
  return located.paths;
}

/** Whether the statusline command in Claude Code's settings is yah's, or a script that calls yah's. */
async function isDrawnByCommand($: Engine, output: string, line: string): Promise<boolean> {
  const command = asText(asRecord(await $.settings.read({ key: 'statusLine' }))?.command);
  if (!command) return false;
  // From the second segment on, since the mod learns the effort later than a command does.
  const rest = line.match(/ \| .+/)?.[0];
  if (rest && output.includes(rest)) commandWithLine = command;
  return command === commandWithLine || callsStatuslineOf($.plugin.root, command);
}

async function isPaneOpen($: Engine): Promise<boolean> {
  return (await $.ui.panes()).some(({ id }) => id === PANE);
}

/** Runs a yah command in the session's folder. Never rejects. */
async function askYah($: Engine, args: string[]): Promise<{ answer: unknown; problem: string }> {
  const { stdout, stderr } = await $.process
    .run(['node', `${$.plugin.root}/dist/yah.cjs`, ...args, '--json'], {})
    .catch((error) => ({ stdout: '', stderr: String(error) }));
  return { answer: parseJson(stdout), problem: stderr.trim() };
}

/** The pane shows the board, which is read again only when something that it shows has changed. */
async function followRun($: Engine, mark: string): Promise<void> {
  if (Date.now() - pane.askedGitHubAt > ASK_GITHUB_MS) {
    pane.askedGitHubAt = Date.now();
    // This saves what GitHub says of the pull requests, which changes the mark.
    void askYah($, ['where']);
  }
  if (pane.isReading || mark === pane.mark) return;
  Object.assign(pane, { isReading: true, mark });
  const { answer, problem } = await askYah($, ['board', '--offline', '--pane']);
  pane.isReading = false;
  pane.lines = Array.isArray(answer)
    ? answer
    : [{ text: plainLine(problem) || 'The board could not be read.', tone: 'bad' }];
  $.ui.invalidate('ui.render');
}

async function clearAndContinue($: Engine, wrap: WrapSeen, turn: number): Promise<void> {
  if (!mayGoOn(wrap, wraps.continuedFrom)) return;
  const { answer } = await askYah($, ['auto', 'here', '--no-gh']);
  const task = taskAfterClear(asRecord(answer)?.step);
  // Someone who is typing, or who has sent a message, wants this session's context.
  const isWanted = (await $.prompt.read()).text !== '' || hasSpoken || turnsStarted !== turn;
  if (isWanted || task === undefined) return;
  wraps.continuedFrom.push(wrap);
  await $.command.run({ command: 'clear' });
  await $.command.run({ command: 'yah:start', args: task });
}

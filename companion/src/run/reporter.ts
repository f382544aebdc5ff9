import { execa } from 'execa';
import { clip, plainLine } from '../../../action/src/map/escape.ts';
import { EXIT } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { pidSpace } from '../base/processes.ts';
import { runShell } from '../base/shell.ts';
import type { Run } from './context.ts';
import { appendLine, appendToTrace } from './records/log.ts';
import { HEARTBEAT_MS, pidFile, type RunRecord, saveRunStatus, startHeartbeat } from './status.ts';
import { nextLine, type Stop } from './stop.ts';

export interface Screen {
  line(text: string): void;
  /** Replaces the live line under the others, where there is a terminal to hold one. */
  status(text: string): void;
}

export type Reporter = ReturnType<typeof startReporter>;

/** `sources.cost` gives the cost so far, against the appetite. */
export function startReporter(
  checkout: Checkout,
  record: Omit<RunRecord, 'activity'>,
  screen: Screen,
  sources: { mask(text: string): string; cost(): string },
) {
  const activities = new Map<string, string>();
  const clean = (text: string) => plainLine(sources.mask(text));
  const save = (more: Partial<RunRecord>) =>
    saveRunStatus(checkout, { ...record, pidSpace: pidSpace(), activity: '', ...more });
  save({ activity: 'starting' });
  const heartbeat = startHeartbeat(pidFile(checkout), HEARTBEAT_MS);

  return {
    /** For the screen and the log. */
    say(text: string): void {
      appendToTrace(record.log, { at: Date.now(), text: sources.mask(text) });
      for (const line of sources.mask(text).split('\n')) {
        screen.line(`[yah] ${plainLine(line)}`);
        appendLine(record.log, `[yah] ${plainLine(line)}`);
      }
    },
    /** A detail, such as a tool call, which the log leaves out. */
    show(text: string): void {
      const line = clip(clean(text), 160);
      appendToTrace(record.log, { at: Date.now(), text: line, isDetail: true });
      screen.line(`      ${line}`);
    },
    /** What a phase, or the run as a whole, is doing or waiting for. */
    doing(who: string, activity?: string): void {
      if (activities.get(who) === activity) return;
      if (activity) activities.set(who, activity);
      else activities.delete(who);
      const all = clean([...activities].map((entry) => entry.join(' ').trim()).join('; '));
      if (all === '') return;
      save({ activity: `${all}, ${sources.cost()}`, steps: Object.fromEntries(activities) });
      screen.status(`${all} | ${sources.cost()}`);
    },
    end({ exit, reason }: Stop): void {
      clearInterval(heartbeat);
      screen.status('');
      // When all went well, the lines after the first only list the pull requests, which have rows of their own.
      const lines = reason.split('\n').slice(0, exit === EXIT.done ? 1 : undefined);
      save({ exit, reason: clip(clean(lines.join(' · ')), 400) });
    },
  };
}

const TIMEOUT_MS = 30_000;

/** Tells a person who has walked away. The text travels in the environment, so no shell or script reads it as code. */
export async function notifyOfStop(
  { config, spending, project, reporter, secrets, stem }: Run,
  stop: Stop,
): Promise<void> {
  const env = {
    YAH_TITLE: `yah: ${spending.project} stopped with exit ${stop.exit}`,
    YAH_MESSAGE: `${clip(secrets.mask(stop.reason), 1_000)}\n${nextLine(stop)}`,
    YAH_EXIT: String(stop.exit),
    YAH_PROJECT: spending.project,
    YAH_LOG: `${stem}.log`,
  };
  const [program, ...args] = desktopCommand(env.YAH_TITLE, env.YAH_MESSAGE);
  // Many machines have no desktop, and that is no fault of the run.
  const desktop = execa(program, args, { env, reject: false, stdio: 'ignore', timeout: TIMEOUT_MS });
  if (config.notify_command) {
    const { exitCode, output } = await runShell(config.notify_command, {
      cwd: project.checkout.root,
      env,
      timeoutMs: TIMEOUT_MS,
    });
    if (exitCode !== 0) reporter.say(`notify_command failed: ${clip(output.trim(), 300)}`);
  }
  await desktop;
}

function desktopCommand(title: string, message: string): [string, ...string[]] {
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    return ['osascript', ...script.flatMap((line) => ['-e', line]), title, message];
  }
  if (process.platform !== 'win32') return ['notify-send', '--', title, message];
  const balloon = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing
    $tip = New-Object Windows.Forms.NotifyIcon -Property @{ Icon = [Drawing.SystemIcons]::Information; Visible = $true }
    $tip.ShowBalloonTip(5000, $env:YAH_TITLE, $env:YAH_MESSAGE, 'Info'); Start-Sleep 2`;
  return ['powershell', '-NoProfile', '-Command', balloon];
}

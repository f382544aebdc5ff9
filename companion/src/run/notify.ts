import { execa } from 'execa';
import { clip } from '../../../action/src/map/escape.ts';
import { runShell } from '../base/shell.ts';
import type { Run } from './context.ts';
import type { Stop } from './stop.ts';

const TIMEOUT_MS = 30_000;

/** Tells a person who has walked away. The text travels in the environment, so no shell or script reads it as code. */
export async function notifyOfStop(
  { config, books, project, reporter, secrets, stem }: Run,
  stop: Stop,
): Promise<void> {
  const env = {
    YAH_TITLE: `yah: ${books.project} stopped with exit ${stop.exit}`,
    YAH_MESSAGE: clip(secrets.mask(stop.reason), 1_000),
    YAH_EXIT: String(stop.exit),
    YAH_PROJECT: books.project,
    YAH_LOG: `${stem}.log`,
  };
  const [program, ...args] = desktopCommand(env);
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

function desktopCommand({
  YAH_TITLE,
  YAH_MESSAGE,
}: Record<'YAH_TITLE' | 'YAH_MESSAGE', string>): [string, ...string[]] {
  if (process.platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    return ['osascript', ...script.flatMap((line) => ['-e', line]), YAH_TITLE, YAH_MESSAGE];
  }
  if (process.platform !== 'win32') return ['notify-send', '--', YAH_TITLE, YAH_MESSAGE];
  const balloon = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing
    $tip = New-Object Windows.Forms.NotifyIcon -Property @{ Icon = [Drawing.SystemIcons]::Information; Visible = $true }
    $tip.ShowBalloonTip(5000, $env:YAH_TITLE, $env:YAH_MESSAGE, 'Info'); Start-Sleep 2`;
  return ['powershell', '-NoProfile', '-Command', balloon];
}

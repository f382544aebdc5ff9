// Runs what setup saved, in the shell that will run it. Only running it shows that a path in it has gone.
import { join } from 'node:path';
import which from 'which';
import { readConfig } from '../../base/config/config.ts';
import { messageOf } from '../../base/errors.ts';
import { COMPLETION_SCRIPTS } from '../launcher/completion-scripts.ts';
import { SHELLS, type Shell } from '../launcher/shells.ts';
import { shellOfFile } from '../launcher/startup-file.ts';
import { settingsPath } from '../machine/claude-files.ts';
import { PendingFiles } from '../machine/draft.ts';
import { findGitBash, probe } from '../machine/programs.ts';
import { type FilePart, readRecord } from '../machine/record.ts';
import { callsOwnStatusline, hasMod, savedStatusline } from '../machine/statusline.ts';
import { type DoctorCheck, type DoctorFinding, ok, problem, unchecked, warning } from './check.ts';

// With no session and no limits in its input, the statusline saves nothing.
const SAMPLE_INPUT = JSON.stringify({ model: { display_name: 'yah-doctor' } });
const PROJECT_SETTINGS = ['.claude/settings.local.json', '.claude/settings.json'];

export const statuslineCheck: DoctorCheck = async (checkout) => {
  const files = [...(checkout ? PROJECT_SETTINGS.map((file) => join(checkout.root, file)) : []), settingsPath()];
  let commands: (string | undefined)[];
  try {
    commands = files.map((file) => savedStatusline(new PendingFiles(), file));
  } catch (error) {
    return [problem(messageOf(error), 'Claude Code cannot read it either.')];
  }
  const saved = commands.at(-1);
  if (!saved || !callsOwnStatusline(saved)) {
    if (!(await hasMod())) return [warning("yah's statusline is not set up.", 'Run `yah setup`.')];
    return [ok(readConfig().statusline ? "The plugin's mod draws it." : 'It is turned off in the config.')];
  }

  // A repository's own command is only named: running it would trust whoever wrote it.
  const overriding = files.find((_, index) => commands[index] && !callsOwnStatusline(commands[index]));
  const hidden = overriding ? [warning(`${overriding} sets another statusline here.`, "Remove it to see yah's.")] : [];
  const ran = await probe([...statuslineShell(), saved], { input: SAMPLE_INPUT });
  if (String(ran.stdout).includes('yah-doctor')) return [ok('The saved command runs.'), ...hidden];
  return [problem(`The saved command does not print yah's line: ${saved}${complaintOf(ran)}`, 'Run `yah setup`.')];
};

export const launcherCheck: DoctorCheck = async () => {
  const launchers = readRecord().changes.filter(({ part }) => part === 'launcher' || part === 'whole');
  return Promise.all([...new Map(launchers.map((place) => [place.file, place])).values()].map(tryLauncher));
};

async function tryLauncher(place: FilePart): Promise<DoctorFinding> {
  const fix = 'Run `yah setup --install-launcher` on that file.';
  const script = new PendingFiles().read(place);
  if (!script) return warning(`The launcher is gone from ${place.file}.`, fix);
  const byScript = SHELLS.find((each) => each !== 'cmd' && script.includes(COMPLETION_SCRIPTS[each]));
  const shell = place.part === 'whole' ? 'cmd' : (byScript ?? shellOfFile(place.file) ?? 'bash');
  const starter = starterOf(shell);
  if (!which.sync(starter[0] ?? '', { nothrow: true }))
    return unchecked(`There is no ${shell} to try ${place.file} in.`);
  const ran = await probe(shell === 'cmd' ? [place.file, '--version'] : [...starter, `${script}\nyah --version`]);
  if (/^\d+\.\d+/.test(String(ran.stdout))) return ok(`The one in ${place.file} runs.`);
  return problem(`The launcher in ${place.file} does not run.${complaintOf(ran)}`, fix);
}

function starterOf(shell: Shell): string[] {
  if (shell !== 'powershell') return [shell, '-c'];
  return [which.sync('pwsh', { nothrow: true }) ? 'pwsh' : 'powershell', '-NoProfile', '-Command'];
}

function statuslineShell(): string[] {
  const posix = process.platform === 'win32' ? findGitBash() : '/bin/sh';
  return posix ? [posix, '-c'] : starterOf('powershell');
}

function complaintOf({ stderr }: { stderr: unknown }): string {
  const lines = String(stderr).trim().split('\n');
  const telling = lines.find((line) => /^\w*Error/.test(line)) ?? lines[0];
  return telling ? ` (${telling})` : '';
}

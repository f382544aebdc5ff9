/** For `spawn`: how to run the statusline that the user kept. The variable stops one that calls yah's from looping. */
export function keptStatuslineOptions() {
  // On Windows, Claude Code runs a statusline in Git Bash, which sets MSYSTEM, or else in PowerShell.
  const shell = process.platform !== 'win32' || (process.env.MSYSTEM ? 'bash.exe' : 'powershell.exe');
  return { shell, windowsHide: true, env: { ...process.env, YAH_WRAPPED_STATUSLINE: '1' } };
}

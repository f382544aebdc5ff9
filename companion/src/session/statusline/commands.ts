// Statusline commands: how to tell yah's from the user's own, and how to run the user's. The mod imports this file.

/** In the data folder, the plugin cache or a clone of yah, where the first yah kept a Python script. */
const OWN_SCRIPT = /you-are-here\/(?:bin|scripts|plugin\/dist|yah\/[^/]+\/(?:dist|scripts))\/statusline\.(?:cjs|py)/;

export function callsStatuslineOf(plugin: string, command: string): boolean {
  const slashed = (text: string) => text.replaceAll('\\', '/');
  return OWN_SCRIPT.test(slashed(command)) || slashed(command).includes(`${slashed(plugin)}/dist/statusline.cjs`);
}

/** For `spawn`: how to run the statusline that the user kept. The variable stops one that calls yah's from looping. */
export function keptStatuslineOptions() {
  // On Windows, Claude Code runs a statusline in Git Bash, which sets MSYSTEM, or else in PowerShell.
  const shell = process.platform !== 'win32' || (process.env.MSYSTEM ? 'bash.exe' : 'powershell.exe');
  return { shell, windowsHide: true, env: { ...process.env, YAH_WRAPPED_STATUSLINE: '1' } };
}

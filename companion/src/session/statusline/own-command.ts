// Tells yah's statusline command from one of the user's own. Pure, for the mod too.

/** In the data folder, the plugin cache or a clone of yah, where the first yah kept a Python script. */
const OWN_SCRIPT = /you-are-here\/(?:bin|scripts|plugin\/dist|yah\/[^/]+\/(?:dist|scripts))\/statusline\.(?:cjs|py)/;

export function callsStatuslineOf(plugin: string, command: string): boolean {
  const slashed = (text: string) => text.replaceAll('\\', '/');
  return OWN_SCRIPT.test(slashed(command)) || slashed(command).includes(`${slashed(plugin)}/dist/statusline.cjs`);
}

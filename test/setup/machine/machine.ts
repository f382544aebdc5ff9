// A machine to set up, and a look at all that is on it.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

export const AWKWARD_HOME = `Zoë O'Neil (work) $HOME & "co"`;

export function machineForTest(options = {}) {
  const sandbox = sandboxForTest({ isNew: true, ...options });
  const [home, claude] = [sandbox.at(sandbox.home), sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR)];
  const settings = () => JSON.parse(claude.read('settings.json'));
  return {
    sandbox,
    home,
    claude,
    settings,
    config: () => JSON.parse(sandbox.data.read('config.json')),
    /** Runs `yah setup --yes`, which must succeed. */
    async setup(...flags: string[]) {
      const { exitCode, all } = await home.yah(['setup', '--yes', ...flags]);
      expect(exitCode, all).toBe(0);
      return all;
    },
    /** What the saved statusline prints, run as Claude Code runs it. */
    async statusline() {
      const input = JSON.stringify({ model: { display_name: 'Opus' } });
      return (await home.run('sh', ['-c', settings().statusLine.command], { input, env: { NO_COLOR: '1' } })).all;
    },
    /** Every file in the home folder, but for backups and yah's own scripts and caches. */
    files() {
      const entries = readdirSync(sandbox.home, { recursive: true, withFileTypes: true });
      const paths = entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
      const kept = paths.filter((path) => !/\.bak-yah-|you-are-here.(bin|cache)/.test(path));
      return Object.fromEntries(kept.map((path) => [relative(sandbox.home, path), readFileSync(path, 'latin1')]));
    },
    /** Puts a version of the plugin in Claude Code's cache, and records it as the installed one. */
    installVersion(version: string) {
      const installPath = join(claude.path, 'plugins/cache/you-are-here/yah', version);
      cpSync(projectPath('plugin'), installPath, { recursive: true });
      const plugins = { 'yah@you-are-here': [{ scope: 'user', installPath, version }] };
      claude.write({ 'plugins/installed_plugins.json': JSON.stringify({ version: 2, plugins }) });
      return installPath;
    },
  };
}

// The variables that a check gets. They make a check on a laptop behave as it does on CI's fresh machine.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { RepoMap } from '../../repo/map/map.ts';
import { upwardFrom } from '../../repo/paths.ts';

/** A terminal or an agent sets the first two. With the third from an outer test run, `node --test` runs nothing. */
export const AS_IN_CI = { NO_COLOR: undefined, FORCE_COLOR: undefined, NODE_TEST_CONTEXT: undefined, CI: 'true' };

/** What this repository's checks need besides `env`. */
export function environmentFor(root: string, map: RepoMap, env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const tools = map.projects.flatMap((project) => project.tools);
  const sources = map.packages.flatMap(({ installs }) => (installs ? join(root, installs) : []));
  return {
    // A task's cache knows only its declared inputs, so it replays a pass after a package that it uses has broken.
    ...(tools.includes('turbo') && { TURBO_FORCE: 'true' }),
    ...(tools.includes('nx') && { NX_SKIP_NX_CACHE: 'true' }),
    ...env,
    // CI installs this tree's Python packages anew for each commit. Here an installed copy may be old, or another tree's.
    ...(sources.length > 0 && {
      PYTHONPATH: [...sources, env.PYTHONPATH ?? process.env.PYTHONPATH].filter(Boolean).join(delimiter),
    }),
  };
}

/** Python's tools are installed in the project's `.venv`, which an unattended shell has not activated. */
export function virtualEnvironment(root: string, folder: string, env?: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const programs = upwardFrom(folder)
    .map((each) => join(root, each, '.venv', process.platform === 'win32' ? 'Scripts' : 'bin'))
    .find((path) => existsSync(path));
  return programs ? { PATH: `${programs}${delimiter}${env?.PATH ?? process.env.PATH}` } : {};
}

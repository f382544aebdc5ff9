// The command line of a slice.

import type { ClaudeCall } from '../../agents/claude.ts';
import { pluginPath } from '../../base/config/plugin-root.ts';
import type { HalfwayMark } from '../../proof/kinds/halfway.ts';
import type { Rails } from '../../workspace/guard/rails.ts';
import type { SliceKind } from '../progress.ts';

export interface SliceLaunch {
  label: string;
  kind: SliceKind;
  cwd: string;
  rails: Pick<Rails, 'disallowedTools' | 'settings'>;
  bearingFiles: string[];
  /** Where to mark the pauses between its tool calls. */
  pausesFile?: string;
  halfway?: HalfwayMark;
  model?: string;
  effort?: string;
  pluginDir?: string;
}

export function sliceCall({
  label,
  kind,
  cwd,
  rails,
  bearingFiles,
  pausesFile,
  halfway,
  model,
  effort,
  pluginDir,
}: SliceLaunch): ClaudeCall {
  const hook = (script: string, ...args: string[]) => ({
    type: 'command',
    command: process.execPath,
    args: [pluginPath('dist', script), ...args],
  });
  const marking = (more = {}) => (pausesFile ? [{ hooks: [{ ...hook('pause.cjs', pausesFile), ...more }] }] : []);
  const hooks = {
    // If this one is killed, the pause is still open, and the tool's work would be taken for a person's.
    PreToolUse: [...rails.settings.hooks.PreToolUse, ...marking({ onFailure: 'block' })],
    UserPromptSubmit: marking(),
    Stop: marking(),
    SessionStart: [{ hooks: bearingFiles.map((file) => hook('bearings.cjs', file)) }],
    PostToolBatch: [
      { hooks: [hook('tool-batch.cjs'), ...(halfway ? [hook('halfway.cjs', JSON.stringify(halfway))] : [])] },
      ...marking(),
    ],
  };
  const args = [
    // First, because --disallowedTools would swallow it.
    ...['-p', `/yah:resume ${label} ${kind}`],
    ...['--permission-mode', 'auto', '--disallowedTools', ...rails.disallowedTools],
    // Always the driver's own plugin, so that the skill and the driver are of one version.
    ...['--plugin-dir', pluginDir ?? pluginPath()],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
  ];
  return { cwd, args, settings: { ...rails.settings, hooks }, needs: { mode: 'auto', skill: 'yah:resume' } };
}

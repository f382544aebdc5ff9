// What a slice is started with, and Claude's command line for it.
import type { ClaudeCall } from '../../agents/claude.ts';
import { pluginPath } from '../../base/config/plugin-root.ts';
import type { HalfwayMark } from '../../proof/kinds/halfway.ts';
import type { Guard } from '../../workspace/guard/guard.ts';
import type { SliceKind } from '../records/progress.ts';

export interface SliceLaunch {
  label: string;
  kind: SliceKind;
  cwd: string;
  settings: Guard['settings'];
  offLimits: Guard['offLimits'];
  /** Holds the MCP servers that the person added for this project. */
  mcpFile?: string;
  bearingFiles: string[];
  halfway?: HalfwayMark;
  model?: string;
  effort?: string;
  pluginDir?: string;
}

export function sliceCall(launch: SliceLaunch): ClaudeCall {
  const { label, kind, cwd, settings, mcpFile, bearingFiles, halfway, model, effort, pluginDir } = launch;
  const hook = (script: string, ...args: string[]) => ({
    type: 'command',
    command: process.execPath,
    args: [pluginPath('dist', script), ...args],
  });
  const hooks = {
    ...settings.hooks,
    SessionStart: [{ hooks: bearingFiles.map((file) => hook('bearings.cjs', file)) }],
    PostToolBatch: [
      { hooks: [hook('tool-batch.cjs'), ...(halfway ? [hook('halfway.cjs', JSON.stringify(halfway))] : [])] },
    ],
  };
  const args = [
    ...['-p', `/yah:resume ${label} ${kind}`],
    ...(mcpFile ? ['--mcp-config', mcpFile] : []),
    ...['--permission-mode', 'auto'],
    // Always the driver's own plugin, so that the skill and the driver are of one version.
    ...['--plugin-dir', pluginDir ?? pluginPath()],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
  ];
  return { cwd, args, settings: { ...settings, hooks }, needs: { mode: 'auto', skill: 'yah:resume' } };
}

// What a slice is started with, and Claude's command line for it.
import type { Conversation } from '../../agents/agent.ts';
import { type ClaudeCall, LEAN_SETTINGS } from '../../agents/claude.ts';
import type { Nudger } from '../../agents/claude-control.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import type { Guard } from '../../workspace/guard/guard.ts';
import type { SliceKind } from '../records/progress.ts';
import { slicePluginPath } from './slice-plugin.ts';

export interface SliceLaunch {
  label: string;
  kind: SliceKind;
  cwd: string;
  settings: Guard['settings'];
  offLimits: Guard['offLimits'];
  /** Holds the MCP servers that the person added for this project. */
  mcpFile?: string;
  /** What is the same for every slice of the plan. */
  frontFile: string;
  bearingFiles: string[];
  resumes?: Conversation;
  nudge?: Nudger;
  hasSubagents: boolean;
  model?: string;
  effort?: string;
  pluginDir?: string;
}

/** Every request carries the description of these. An MCP server's tools need no entry. */
const TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Skill', 'ToolSearch'];
/** These cost only their name until the model asks for one. */
const ON_DEMAND = [
  ...['WebFetch', 'WebSearch', 'NotebookEdit', 'LSP'],
  ...['ListMcpResourcesTool', 'ReadMcpResourceTool', 'ReadMcpResourceDirTool', 'WaitForMcpServers'],
];
/** The scout has no shell, so it searches with tools. */
const FOR_SUBAGENTS = ['Agent', 'Grep', 'Glob'];

export function sliceCall(launch: SliceLaunch): ClaudeCall {
  const { label, kind, cwd, settings, mcpFile, frontFile, bearingFiles, resumes, nudge, model, effort } = launch;
  const printing = (file: string) => ({
    type: 'command',
    command: process.execPath,
    args: [pluginPath('dist', 'bearings.cjs'), file],
  });
  const hooks = { ...settings.hooks, SessionStart: [{ hooks: bearingFiles.map(printing) }] };
  const command = `/yah:resume ${label} ${kind}`;
  const args = [
    // The prompt that counts goes on stdin. This one names the slice in a dry run and in a list of processes.
    ...['-p', command],
    ...(mcpFile ? ['--mcp-config', mcpFile] : []),
    ...['--tools', [...TOOLS, ...ON_DEMAND, ...(launch.hasSubagents ? FOR_SUBAGENTS : [])].join(',')],
    ...['--permission-mode', 'auto'],
    ...['--plugin-dir', slicePluginPath(launch.pluginDir)],
    // With the folder's paths out of the system prompt, slices in different clones share it too.
    ...['--append-system-prompt-file', frontFile, '--exclude-dynamic-system-prompt-sections'],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
  ];
  const needs = { mode: 'auto', skill: 'yah:resume' };
  return { cwd, args, prompt: [command], settings: { ...LEAN_SETTINGS, ...settings, hooks }, needs, resumes, nudge };
}

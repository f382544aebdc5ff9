// How the session of a slice is started, with Claude or with Codex.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation, Session, Terms } from '../agents/agent.ts';
import { type ClaudeCall, checkClaude, claudeArgs, LEAN_SETTINGS, runClaude, whoPays } from '../agents/claude.ts';
import type { Nudger } from '../agents/claude-control.ts';
import { checkCodex, codexArgs, codexEnvironment, holdCodexSession, whoPaysForCodex } from '../agents/codex.ts';
import { guardFlags, sandboxFlags } from '../agents/codex-sandbox.ts';
import type { Config } from '../base/config/config.ts';
import type { AgentName } from '../base/config/settings.ts';
import { pluginPath } from '../base/plugin-files.ts';
import type { Guard } from '../workspace/guard/guard.ts';
import type { SliceKind } from './records/progress.ts';
import { slicePluginPath } from './steps/slice-plugin.ts';

interface Builder {
  /** Refuses unless a session could start. It costs nothing. */
  check(cwd: string): Promise<{ payer: string }>;
  /** Starts no process. */
  whoPays(cwd: string): string;
  argv(launch: SliceLaunch, terms: Pick<Terms, 'id' | 'budgetUsd'>): string[];
  build(launch: SliceLaunch, terms: Terms): Promise<Session>;
}

export const builderNamed = (agent: AgentName, config: Config): Builder =>
  agent === 'codex' ? codexBuilder(config) : claudeBuilder(config);

function claudeBuilder(config: Config): Builder {
  return {
    check: (cwd) => checkClaude(cwd, config),
    whoPays: (cwd) => whoPays(config, cwd),
    argv: (launch, terms) => ['claude', ...claudeArgs(sliceCall(launch), terms, config)],
    build: (launch, terms) => runClaude(sliceCall(launch), terms, config),
  };
}

function codexBuilder(config: Config): Builder {
  const settingsFor = ({ model }: SliceLaunch) => ({ ...config, codex_model: model ?? config.codex_model });
  const flagsFor = ({ cwd, offLimits }: SliceLaunch) => [
    ...sandboxFlags({ ...offLimits, writable: [cwd, join(cwd, '.git')], hasNetwork: !config.sandbox }),
    ...guardFlags(),
    ...['-c', 'project_doc_fallback_filenames=["CLAUDE.md"]'],
  ];
  return {
    check: (cwd) => checkCodex(cwd, config),
    whoPays: () => whoPaysForCodex(config),
    argv: (launch) => ['codex', ...codexArgs(flagsFor(launch), settingsFor(launch))],
    build: (launch, terms) =>
      holdCodexSession(
        { cwd: launch.cwd, args: flagsFor(launch), prompt: promptFor(launch) },
        { ...terms, env: { ...terms.env, ...codexEnvironment(config) } },
        settingsFor(launch),
      ),
  };
}

/** The same skill and brief that Claude gets, so the plugin need not be installed in Codex. */
function promptFor({ label, kind, frontFile, briefFiles }: SliceLaunch): string {
  const texts = [frontFile, ...briefFiles].map((path) => readFileSync(path, 'utf8'));
  return [...texts, `# Your slice: ${label} ${kind}`].join('\n\n');
}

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
  briefFiles: string[];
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
  const { label, kind, cwd, settings, mcpFile, frontFile, briefFiles, resumes, nudge, model, effort } = launch;
  const printing = (file: string) => ({
    type: 'command',
    command: process.execPath,
    args: [pluginPath('dist', 'slice-brief.cjs'), file],
  });
  const hooks = { ...settings.hooks, SessionStart: [{ hooks: briefFiles.map(printing) }] };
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

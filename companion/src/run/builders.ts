// How the session of a slice is started, with Claude or with Codex.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation, Session, Terms } from '../agents/agent.ts';
import { type ClaudeCall, checkClaude, claudeArgs, LEAN_SETTINGS, runClaude, whoPays } from '../agents/claude.ts';
import type { Nudger } from '../agents/claude-stream.ts';
import { checkCodex, codexArgs, codexEnvironment, runCodexSession, whoPaysForCodex } from '../agents/codex.ts';
import { guardFlags, sandboxFlags } from '../agents/codex-sandbox.ts';
import type { Config } from '../base/config/config.ts';
import type { AgentName } from '../base/config/settings.ts';
import { pluginPath } from '../base/plugin-files.ts';
import type { Guard } from '../workspace/guard/guard.ts';
import type { SliceKind } from './records/progress.ts';
import { slicePluginPath } from './steps/slice-plugin.ts';

interface Builder {
  /** Refuses unless a session could start. It costs nothing. */
  check(cwd: string, config: Config): Promise<{ payer: string }>;
  /** Starts no process. */
  whoPays(config: Config, cwd: string): string;
  argv(launch: SliceLaunch, terms: Pick<Terms, 'id' | 'budgetUsd'>, config: Config): string[];
  build(launch: SliceLaunch, terms: Terms, config: Config): Promise<Session>;
}

export const BUILDERS: Record<AgentName, Builder> = {
  claude: {
    check: checkClaude,
    whoPays,
    argv: (launch, terms, config) => ['claude', ...claudeArgs(claudeCall(launch, config), terms, config)],
    build: (launch, terms, config) => runClaude(claudeCall(launch, config), terms, config),
  },
  codex: {
    check: checkCodex,
    whoPays: whoPaysForCodex,
    argv: (launch, _terms, config) => ['codex', ...codexArgs(codexFlags(launch, config), withModel(launch, config))],
    build(launch, terms, config) {
      const call = { cwd: launch.cwd, args: codexFlags(launch, config), prompt: promptFor(launch) };
      const env = { ...terms.env, ...codexEnvironment(config) };
      return runCodexSession(call, { ...terms, env }, withModel(launch, config));
    },
  },
};

const withModel = ({ model }: SliceLaunch, config: Config) => ({ ...config, codex_model: model ?? config.codex_model });
const codexFlags = ({ cwd, offLimits }: SliceLaunch, config: Config) => [
  ...sandboxFlags({ ...offLimits, writable: [cwd, join(cwd, '.git')], hasNetwork: !config.sandbox }),
  ...guardFlags(),
  ...['-c', 'project_doc_fallback_filenames=["CLAUDE.md"]'],
];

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

function claudeCall(launch: SliceLaunch, { ultracode }: Config): ClaudeCall {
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
    ...['--tools', [...TOOLS, ...ON_DEMAND, ...(ultracode ? FOR_SUBAGENTS : [])].join(',')],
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

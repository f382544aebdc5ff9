// What Claude Code keeps about a project outside its tracked files. It finds these by the checkout's path, so a session
// in a clone has to be told.
import { join, posix, resolve } from 'node:path';
import { readClaudeJson, readClaudeSettings } from '../base/config/claude-settings.ts';
import { claudeFolder } from '../base/config/data-folder.ts';
import { asRecord, asText, type JsonObject } from '../base/files/json.ts';
import { expandHome } from '../base/files/paths.ts';
import { isFile, readFileUpTo } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';

/** Inside the sandbox these show as untracked files that git cannot add. */
const SANDBOX_PLACEHOLDERS =
  '.bash_profile .bashrc .claude .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc';
const PROJECT_FOLDER = /["']?\$\{?CLAUDE_PROJECT_DIR\}?["']?\//g;
/** The files that a hook writes to. A session's changes to them are undone, so `a -> b.js` in a message must not match. */
const WRITTEN_TO = /(?:(?<![-=>])>>?|\btee +(?:-a +)?) *["']?([\w./-]*\.\w[\w./-]*)/g;
const LOG_NAME = /(?<![\w.-])(?:logs(?=["'/])|[\w.-]+\.(?:jsonl|ndjson)\b)/g;
const SCRIPT_BYTES = 200_000;

/** What `.claude.json` holds for this project. */
export function claudeRecordOf({ root, mainRoot }: Checkout): JsonObject {
  const projects = asRecord(readClaudeJson().projects);
  return { ...asRecord(projects?.[mainRoot]), ...asRecord(projects?.[root]) };
}

export function readClaudeSetup(checkout: Checkout) {
  const { root, mainRoot } = checkout;
  const settings = readClaudeSettings(root);
  const commands = settings.flatMap(hookCommandsIn).map((command) => command.replace(PROJECT_FOLDER, ''));
  const scripts = commands
    .flatMap((command) => command.match(/[^\s"']+\.(?:sh|py|[cm]?[jt]s)\b/g) ?? [])
    .map((path) => readFileUpTo(resolve(root, expandHome(path)), SCRIPT_BYTES)?.bytes?.toString() ?? '');
  const hookLogs = commands
    .flatMap((command) => [...command.matchAll(WRITTEN_TO)].map(([, path = '']) => posix.normalize(path)))
    .filter((path) => !/^(\.\.|\/)/.test(path));
  const memory = join(claudeFolder(), 'projects', mainRoot.replace(/[^a-zA-Z0-9]/g, '-'), 'memory');
  return {
    /** The files in the project that a hook's command writes to. */
    hookLogs,
    /** Patterns for git to ignore in a clone: the logs that hooks' scripts name, and what the sandbox leaves. */
    ignored(isSandboxed: boolean): string[] {
      const hasSandbox = isSandboxed || settings.some(({ sandbox }) => asRecord(sandbox)?.enabled === true);
      const placeholders = hasSandbox ? SANDBOX_PLACEHOLDERS.split(' ').map((name) => `/${name}`) : [];
      const logs = [...commands, ...scripts].flatMap((text) => text.match(LOG_NAME) ?? []);
      return [...placeholders, ...logs.flatMap((name) => (name === 'logs' ? ['/logs/', '/.claude/logs/'] : name))];
    },
    /** For a session's settings. */
    memory: settings.some(({ autoMemoryDirectory }) => autoMemoryDirectory) ? {} : memorySettings(memory),
    /** The servers that were added for this project alone, with `claude mcp add`. */
    mcpServers(): JsonObject | undefined {
      const servers = asRecord(claudeRecordOf(checkout).mcpServers);
      return servers && Object.keys(servers).length > 0 ? servers : undefined;
    },
    /** For a session's settings: the servers that were switched off for this project, in `/mcp`. */
    deniedMcpServers(): { serverName: string }[] {
      const { disabledMcpServers, disabledMcpjsonServers } = claudeRecordOf(checkout);
      const names = [disabledMcpServers, disabledMcpjsonServers].flat().flatMap((name) => asText(name)?.trim() || []);
      return names.map((serverName) => ({ serverName }));
    },
  };
}

/** With nothing remembered yet, the instructions for keeping memories would only lengthen every request. */
function memorySettings(folder: string) {
  return isFile(join(folder, 'MEMORY.md')) ? { autoMemoryDirectory: folder } : { autoMemoryEnabled: false };
}

function hookCommandsIn({ hooks }: JsonObject): string[] {
  const groups = Object.values(asRecord(hooks) ?? {}).flat();
  return groups
    .flatMap((group) => [asRecord(group)?.hooks].flat())
    .flatMap((hook) => {
      const { command, args } = asRecord(hook) ?? {};
      return [command, args].flat().map(asText).filter(Boolean).join(' ');
    });
}

// The part of Claude Code's interface for mods that yah uses, as of version 2.1.358. Claude Code publishes no package of types.
import type { HookInput } from '../../base/hook-io.ts';

export interface SessionUsage {
  context: { tokens?: number };
  rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[];
  promptCache?: { isWarm: boolean; expiresAt?: number; ttl: string };
}

export interface FileAccess {
  read(path: string): Promise<string>;
  stat(path: string): Promise<{ size: number; mtimeMs: number }>;
  write(path: string, text: string): Promise<void>;
  rename(from: string, to: string): Promise<void>;
}

export interface Engine {
  plugin: { root: string };
  fs: FileAccess;
  env: { get(name: string): Promise<string | undefined> };
  settings: { read(which: { key: string }): Promise<unknown> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    model(): Promise<string>;
    usage(): Promise<SessionUsage>;
  };
  prompt: { read(): Promise<{ text: string }> };
  clock: Record<'after' | 'every', (ms: number, work: () => unknown) => unknown>;
  process: {
    run(argv: string[], init: { stdin?: string }): Promise<{ exitCode: number; stdout: string; stderr: string }>;
  };
  command: {
    register(command: { name: string; description: string; immediate: true }): Promise<unknown>;
    run(command: { command: string; args?: string }): Promise<unknown>;
  };
  ui: {
    invalidate(event: 'ui.render'): void;
    resolve(site: unknown): { Box: unknown; Text: unknown };
    open(pane: { id: string; title: string }): Promise<unknown>;
    close(pane: { id: string }): Promise<void>;
    panes(): Promise<{ id: string }[]>;
  };
}

interface ModEvents {
  'session.start': { isInteractive: boolean };
  'session.measure': object;
  'command.run': object;
  'tool.call': { agentId?: string; command?: string };
  'prompt.submit': { origin: { kind: string } };
  'turn.start': { agentId?: string };
  'turn.complete': { agentId?: string; reason: string; answer?: string };
  'classic.Stop': { effort?: { level?: string } };
  'ui.render': { props: { text?: string | null; columns?: number } };
}

type Hook<Event> = ($: Engine, event: Event, next: (event: Event) => Promise<unknown>) => unknown;

export interface On {
  <Name extends keyof ModEvents>(name: Name, hook: Hook<ModEvents[Name]>): void;
  <Name extends keyof ModEvents>(name: Name, matching: object, hook: Hook<ModEvents[Name]>): void;
}

/** What Claude Code would have given a statusline command, so that one reader serves both. */
export function asStatuslineInput(usage: SessionUsage, model: string, effort?: string): HookInput {
  const { context, rateLimits, promptCache: cache } = usage;
  const windows = rateLimits.map(({ kind, percentUsed, resetsAt = '' }) => [
    kind,
    { used_percentage: percentUsed, resets_at: Date.parse(resetsAt) / 1000 },
  ]);
  return {
    model: { id: model, display_name: displayNameOf(model) },
    effort: { level: effort },
    context_window: { current_usage: { input_tokens: context.tokens } },
    rate_limits: Object.fromEntries(windows),
    prompt_cache: cache && {
      warm: cache.isWarm,
      ttl: cache.ttl,
      expires_at: (cache.expiresAt ?? 0) / 1000,
      caching_observed: cache.expiresAt !== undefined,
    },
  };
}

/** `claude-opus-5-6` is `Opus 5.6`. An id of any other form is shown as it is. */
function displayNameOf(id: string): string {
  const [, family, major, minor] = id.match(/claude-([a-z]+)-(\d+)(?:-(\d{1,2})\b)?/) ?? [];
  if (!family) return id;
  return `${family.charAt(0).toUpperCase()}${family.slice(1)} ${major}${minor ? `.${minor}` : ''}`;
}

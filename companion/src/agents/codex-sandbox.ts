// What a Codex session that builds may touch. Codex runs no hook that its user has not trusted, so the operating
// system does here what the guard's hook does for Claude.
import { existsSync } from 'node:fs';
import { expandHome } from '../base/files/paths.ts';
import { MODEL_SECRETS } from '../base/secrets/names.ts';

export interface SandboxBounds {
  /** The clone and its git folder. Codex would otherwise keep the second read-only, and nothing could be committed. */
  writable: string[];
  /** Named even though all else is read-only too, since they may lie in a temporary folder, which is not. */
  readOnly: string[];
  unreadable: string[];
  hasNetwork: boolean;
}

/** Where package managers and compilers keep what they download. */
const CACHES = [
  '.cache',
  'Library/Caches',
  '.npm',
  '.local/share/pnpm',
  'Library/pnpm',
  '.yarn/berry',
  '.bun/install/cache',
  '.cargo/registry',
  '.cargo/git',
  'go/pkg',
  '.gradle',
  '.m2/repository',
  '.nuget/packages',
].map((folder) => `~/${folder}`);

const WITHHELD = [...MODEL_SECRETS, 'CODEX_API_KEY'];

type TomlValue = string | boolean | string[] | { [key: string]: TomlValue };

/** As TOML on one line. A JSON string is a TOML string too. */
function inline(value: TomlValue): string {
  if (typeof value !== 'object' || Array.isArray(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inline(each)}`)}}`;
}

const flagsFor = (settings: Record<string, TomlValue>) =>
  Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${inline(value)}`]);

const present = (paths: string[]) => paths.map(expandHome).filter((path) => existsSync(path));
const granting = (access: string, paths: string[]) => Object.fromEntries(paths.map((path) => [path, access]));

/** For a session that only reads. Codex's own read-only mode would let it read the whole disk. */
export function readOnlyFlags(unreadable: string[]): string[] {
  return flagsFor({
    default_permissions: 'yah',
    'permissions.yah': { extends: ':read-only', filesystem: granting('deny', present(unreadable)) },
  });
}

export function sandboxFlags({ writable, readOnly, unreadable, hasNetwork }: SandboxBounds): string[] {
  const filesystem = {
    ...granting('write', [...present(CACHES), ...writable]),
    ...granting('read', readOnly),
    ...granting('deny', present(unreadable)),
  };
  return flagsFor({
    default_permissions: 'yah',
    'permissions.yah': { extends: ':workspace', filesystem, network: { enabled: hasNetwork } },
  });
}

/** Overrides each of the person's own Codex settings that would take a command out of the guard. */
export function guardFlags(): string[] {
  return [
    // A command that a rule allows runs outside the sandbox.
    '--ignore-rules',
    ...flagsFor({
      // Start-up files would put other programs before the guard's on PATH, and export tokens again.
      allow_login_shell: false,
      'features.shell_snapshot': false,
      // ChatGPT's GitHub app acts with the person's own login.
      'features.apps': false,
      shell_environment_policy: { inherit: 'all', ignore_default_excludes: true, include_only: [], exclude: WITHHELD },
    }),
  ];
}

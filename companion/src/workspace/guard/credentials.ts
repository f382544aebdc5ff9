// Keeps the person's GitHub login from a session. The SSH and GPG agents stay, since commits are signed through them.

import { join } from 'node:path';
import { GITHUB_TOKEN_SHAPE, MODEL_SECRETS } from '../../base/secrets/names.ts';

const TOKEN_NAMES = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

export const CREDENTIAL_FILES = ['~/.config/gh/**', '~/.git-credentials', '~/.config/git/credentials'];

/** The paths that no command may read. The sandbox hides more, at the cost of private packages. */
export const hiddenPaths = (isSandboxed = false) => [
  ...CREDENTIAL_FILES.map((path) => path.replace('/**', '')),
  ...(isSandboxed ? ['~/.ssh', '~/.npmrc', '~/.netrc'] : []),
];

/** An empty value clears each of these lists. */
export const NO_CREDENTIALS_CONFIG = `[credential]
helper =
[http]
extraHeader =
[http "https://github.com/"]
extraHeader =
`;

/** What to lay over an environment. `sources` are searched for GitHub tokens that go by other names. */
export function withoutCredentials(sources: NodeJS.ProcessEnv[], guardFolder: string): NodeJS.ProcessEnv {
  const variables = sources.flatMap((source) => Object.entries(source));
  const tokens = variables.flatMap(([name, value]) => (TOKEN_NAMES.includes(name) && value) || []);
  const others = variables.filter(([, value = '']) => GITHUB_TOKEN_SHAPE.test(value) || tokens.includes(value));
  return {
    ...Object.fromEntries([...TOKEN_NAMES, ...others.map(([name]) => name)].map((name) => [name, undefined])),
    GH_CONFIG_DIR: join(guardFolder, 'gh'),
    // An editor's askpass program answers with the editor's GitHub login. Empty, it also turns off core.askPass.
    GIT_ASKPASS: '',
    GIT_TERMINAL_PROMPT: '0',
  };
}

/** Claude Code's sandbox, set so that no command runs outside it, and no session starts without it. */
export function sandboxSettings() {
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    filesystem: { denyRead: hiddenPaths(true) },
    credentials: { envVars: [...TOKEN_NAMES, ...MODEL_SECRETS].map((name) => ({ name, mode: 'deny' })) },
    network: { allowedDomains: [], strictAllowlist: true },
  };
}

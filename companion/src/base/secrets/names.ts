// Where secrets are kept, by name alone.
export const MODEL_SECRETS = ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'];
/** The driver's own. A runner keeps them from the model's commands, the project's checks and install scripts. */
export const RUNNER_SECRETS = ['GH_TOKEN', ...MODEL_SECRETS];
export const GITHUB_TOKEN_SHAPE = /\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{40,}/;

export const isEnvFile = (path: string) => /(^|\/)\.env/i.test(path);
/** Such as `.env.example`, whose values are made up and meant to be shared. */
export const isEnvTemplate = (path: string) => /\.env[^/]*[._-](example|sample|template|dist)$/i.test(path);

const DEPENDENCY_FOLDER =
  /^(.*?\/)??(node_modules|bower_components|\.pnpm-store|\.?venv|site-packages|__pycache__|\.tox|\.terraform|vendor\/bundle)(?=\/|$)/;

/** The folder of installed packages that a path lies in, if any. */
export const dependencyFolderOf = (path: string) => path.match(DEPENDENCY_FOLDER)?.[0];

/** Limited to the default branch, it keeps its secrets from any workflow that a phase's branch adds. */
export const ENVIRONMENT = 'yah';
export const BUILD_TOKEN = 'YAH_TOKEN';
export const MODEL_SECRETS = ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'];
/** The driver's own. A runner keeps them from the model's commands, the project's checks and install scripts. */
export const RUNNER_SECRETS = ['GH_TOKEN', ...MODEL_SECRETS];
/** GitHub ends a job after six, and the rest is for setting up and for pushing what is unfinished. */
export const RUNNER_HOURS = 5;

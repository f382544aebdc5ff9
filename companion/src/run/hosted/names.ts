/** Limited to the default branch, it keeps its secrets from any workflow that a phase's branch adds. */
export const ENVIRONMENT = 'yah';
export const BUILD_TOKEN = 'YAH_TOKEN';
/** GitHub ends a job after six, and the rest is for setting up and for pushing what is unfinished. */
export const RUNNER_HOURS = 5;

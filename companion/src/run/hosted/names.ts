/** The GitHub environment. Limited to the default branch, it keeps its secrets from any workflow that a phase's branch adds. */
export const ENVIRONMENT = 'yah';
export const BUILD_TOKEN = 'YAH_TOKEN';
/** The secret that holds the private key of the App that `yah init --app` made. */
export const APP_KEY = 'YAH_APP_KEY';
/** GitHub ends a job after six hours, and the rest is for setting up and for pushing what is unfinished. */
export const RUNNER_HOURS = 5;

/** What Claude Code, Codex and a run put in the environment of each command that a model starts. */
const MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'YAH_RUN'];

export const isStartedByAModel = () => MARKS.some((name) => process.env[name]);

// Points the pinned `codex` at a scripted model.

/** Writes the sandbox's `config.toml`. `model` is from `startModel`, and `claude` may use the same one. */
export function pointCodexAt(sandbox, model) {
  // Codex looks for its plugin catalogue at start. The model's server drops a proxy's requests, so they end here.
  Object.assign(sandbox.env, { SCRIPTED_MODEL_KEY: 'made-up-key', HTTPS_PROXY: model.url, NO_PROXY: '127.0.0.1' });
  sandbox.at(sandbox.env.CODEX_HOME).write({
    'config.toml': `model_provider = "scripted"
check_for_update_on_startup = false

[features]
apps = false
remote_plugin = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  });
}

let calls = 0;

/** A step in which Codex's model runs a shell command. */
export function codexRuns(command: string) {
  const input = `text(await tools.exec_command(${JSON.stringify({ cmd: command, yield_time_ms: 30_000 })}))`;
  return { item: { type: 'custom_tool_call', call_id: `call_exec_${++calls}`, name: 'exec', input } };
}

const isCodexRequest = ({ url }) => url.endsWith('/responses');

/** The bodies of the requests that Codex sent. */
export const codexRequests = (model) => model.requests.filter(isCodexRequest).map(({ body }) => body);

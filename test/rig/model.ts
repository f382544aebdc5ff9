// A scripted model server, for running the real `claude` and `codex` programs offline.
// Speaks Anthropic Messages (/v1/messages) and OpenAI Responses (/v1/responses).
//
//   const model = await startModel({ steps: [
//     { tool: 'Bash', input: { command: 'git commit -am wip' } },
//     { text: 'YAH-RESULT: progress' },
//   ] });
//   // spawn claude (async, stdin closed) with model.env in its environment
//   model.requests; // everything it was sent
//   model.close();
//
// Each request that offers tools takes the next step: an object, or a function (body) => object, which may be async.
//   text, tool + input   the reply: text, one tool call, or both (Messages only)
//   item                 a raw Responses output item instead
//   usage                token counts (Messages only); they drive cost, budget and context size
//   verdict              auto mode's check: 'not_flagged' (default), 'flagged', or 'none' to leave it out
//   status, error        an HTTP failure instead of a reply
//   headers, delayMs     extra response headers; a wait before replying
//   repeat               keep serving this step
// Requests without tools (session titles, /goal checks) go to side(body) and take no step.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

let serial = 0;
const id = (prefix) => `${prefix}_${String(++serial).padStart(6, '0')}`;

export async function startModel({ steps = [], side = () => ({ text: 'ok' }), headers = {} } = {}) {
  const queue = [...steps];
  const requests = [];
  const nextStep = () => (queue[0]?.repeat ? queue[0] : queue.shift()) ?? { text: 'script ended' };

  const server = createServer(async (req, res) => {
    const body = await json(req).catch(() => ({}));
    const kind = kindOf(req.url, body);
    requests.push({ kind, method: req.method, url: req.url, headers: req.headers, body });
    const planned = kind === 'turn' ? nextStep() : kind === 'side' ? side : { status: 404 };
    const step = typeof planned === 'function' ? await planned(body) : planned;
    if (step.delayMs) await sleep(step.delayMs);

    const reply = (status, type, payload) =>
      res
        .writeHead(status, { 'content-type': type, 'request-id': id('req'), ...headers, ...step.headers })
        .end(payload);
    if (step.status) {
      const error = step.error ?? { type: 'api_error', message: 'scripted failure' };
      return reply(step.status, 'application/json', JSON.stringify({ type: 'error', error }));
    }
    if (req.url.endsWith('/responses')) return reply(200, 'text/event-stream', sse(responseEvents(step)));
    const message = buildMessage(step, body);
    if (body.stream) return reply(200, 'text/event-stream', sse(messageEvents(message)));
    reply(200, 'application/json', JSON.stringify(message));
  });

  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  const close = () => server.close().closeAllConnections();
  const url = `http://127.0.0.1:${server.address().port}`;
  // A made-up subscriber's token, which is what a run uses on the default tier.
  const env = {
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-subscriber-token',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
  return { url, env, requests, close, add: (...more) => queue.push(...more) };
}

/** Response headers that become `rate_limit_event` and the statusline's `rate_limits`. Usage is 0 to 1. */
export function rateLimitHeaders({ fiveHour, week, fiveHourReset, weekReset, status = 'allowed' }) {
  const fields = {
    status,
    reset: fiveHourReset,
    'representative-claim': 'five_hour',
    '5h-utilization': fiveHour,
    '5h-reset': fiveHourReset,
    '7d-utilization': week,
    '7d-reset': weekReset,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, String(value)]),
  );
}

function kindOf(url, body) {
  const path = url.split('?')[0];
  if (path.endsWith('/responses')) return 'turn';
  if (path.endsWith('/messages')) return body.tools?.length ? 'turn' : 'side';
  return 'other';
}

const sse = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

function buildMessage(step, body) {
  const call = step.tool && { type: 'tool_use', id: id('toolu'), name: step.tool, input: step.input };
  const message = {
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [step.text && { type: 'text', text: step.text }, call].filter(Boolean),
    stop_reason: call ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: {
      input_tokens: 100,
      output_tokens: 20,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      ...step.usage,
    },
  };
  if (body.safeguards && step.verdict !== 'none') {
    const tool_uses = call ? { [call.id]: { type: 'evaluated', outcome: step.verdict ?? 'not_flagged' } } : {};
    message.safeguard_results = [{ type: 'dangerous_tool_use', status: { type: 'available', tool_uses } }];
  }
  return message;
}

function messageEvents({ content, stop_reason, safeguard_results, usage, ...head }) {
  const blocks = content.flatMap((block, index) => {
    const [content_block, delta] =
      block.type === 'text'
        ? [
            { ...block, text: '' },
            { type: 'text_delta', text: block.text },
          ]
        : [
            { ...block, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          ];
    return [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  return [
    {
      type: 'message_start',
      message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null, safeguard_results }, usage },
    { type: 'message_stop' },
  ];
}

function responseEvents(step) {
  const item =
    step.item ??
    (step.tool
      ? { type: 'function_call', call_id: id('call'), name: step.tool, arguments: JSON.stringify(step.input) }
      : { type: 'message', role: 'assistant', id: id('msg'), content: [{ type: 'output_text', text: step.text }] });
  const response = { id: id('resp'), usage: { input_tokens: 100, output_tokens: 20, total_tokens: 120 } };
  return [
    { type: 'response.created', response: { id: response.id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ];
}

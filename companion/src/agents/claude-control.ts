// The lines that yah sends to a session's stdin, in the protocol of Claude Code's Agent SDK. A hook that is registered
// there is answered by this process, so it starts none.
import type { Writable } from 'node:stream';
import { asText } from '../base/files/json.ts';
import type { StreamEvent } from './claude-stream.ts';

type ControlRequest = Extract<StreamEvent, { type: 'control_request' }>;

/** What to tell the model before its next turn, given the size of its context. */
export type Nudger = (session: { id: string; contextTokens: number }) => Promise<string | undefined>;

const HOOK = 'PostToolBatch';

export function controlSession(stdin: Writable) {
  const send = (message: object) => stdin.writable && stdin.write(`${JSON.stringify(message)}\n`);
  return {
    askBetweenTools() {
      const hooks = { [HOOK]: [{ hookCallbackIds: ['nudge'] }] };
      send({ type: 'control_request', request_id: 'hooks', request: { subtype: 'initialize', hooks } });
    },
    /** Only the last block is searched for commands and @file mentions. */
    prompt(blocks: string[]) {
      send({ type: 'user', message: { role: 'user', content: blocks.map((text) => ({ type: 'text', text })) } });
    },
    /** Every request gets an answer, since the session waits for one. */
    async answer({ request_id, request }: ControlRequest, nudge: () => Promise<string | undefined> | undefined) {
      const respond = (response: object) => send({ type: 'control_response', response: { request_id, ...response } });
      if (request.subtype !== 'hook_callback')
        return respond({ subtype: 'error', error: 'Nobody is there to answer.' });
      // A subagent must not use up the main thread's nudge.
      const additionalContext = asText(request.input?.agent_id) ? undefined : await nudge()?.catch(() => undefined);
      const response = additionalContext ? { hookSpecificOutput: { hookEventName: HOOK, additionalContext } } : {};
      return respond({ subtype: 'success', response });
    },
    /** The program exits once its stdin has ended and its work is done. */
    close: () => void stdin.end(),
  };
}

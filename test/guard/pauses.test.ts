import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { changedInAPause, markEvent } from '../../companion/src/guard/pauses.ts';
import { sandboxForTest } from '../rig/for-test.ts';

test.for([
  ['with no marks, as when no hook ran', 'write', false],
  ['in a pause that has not ended', 'UserPromptSubmit write', true],
  ['in a pause, and once before the session', 'write UserPromptSubmit write PreToolUse', true],
  ['by a tool', 'UserPromptSubmit PreToolUse write PostToolBatch', false],
  ['by a subagent, between its own tools', 'UserPromptSubmit PreToolUse subagent write', false],
  ['by a hook of the user’s, after the last reply', 'UserPromptSubmit Stop write', false],
  ['in a pause, after a tool made it', 'UserPromptSubmit PreToolUse write PostToolBatch write', false],
  ['in a pause, after the session edited it', 'write UserPromptSubmit edit PostToolBatch write', false],
])('a file written %s', async ([name, events, isAPersons], { skip }) => {
  const { root } = sandboxForTest();
  const [marks, file] = [join(root, 'marks'), join(root, 'a.js')];
  const inputs = {
    subagent: { hook_event_name: 'PostToolBatch', agent_id: 'a' },
    edit: { hook_event_name: 'PreToolUse', tool_name: 'Edit', tool_input: { file_path: file } },
  };
  for (const event of events.split(' ')) {
    if (event === 'write') appendFileSync(file, 'a');
    else markEvent(marks, inputs[event] ?? { hook_event_name: event });
    // Past a tick of the disk's clock.
    await sleep(15);
  }
  const { birthtimeMs, ctimeMs } = statSync(file);
  skip(name.endsWith('made it') && [0, ctimeMs].includes(birthtimeMs), 'this disk keeps no birth times');
  expect(changedInAPause(marks, root, ['a.js', 'deleted.js'])).toEqual(isAPersons ? ['a.js'] : []);
});

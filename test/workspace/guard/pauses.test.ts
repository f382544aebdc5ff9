import { appendFileSync, chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { changedInAPause, markEvent } from '../../../companion/src/workspace/guard/pauses.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

test.for([
  ['with no marks, as when no hook ran', 'write', false],
  ['in a pause that has not ended', 'UserPromptSubmit write', true],
  ['in a pause, and once before the session', 'write UserPromptSubmit write PreToolUse', true],
  ['by a tool', 'UserPromptSubmit PreToolUse write PostToolBatch', false],
  ['by a subagent, between its own tools', 'UserPromptSubmit PreToolUse subagent write', false],
  ['by a hook of the user’s, after the last reply', 'UserPromptSubmit Stop write', false],
  ['in a pause, after a tool made it', 'UserPromptSubmit PreToolUse write PostToolBatch write', false],
  ['in a pause, after the session edited it', 'write UserPromptSubmit edit PostToolBatch write', false],
  ['by a tool, whose mode changes in a pause', 'write UserPromptSubmit PreToolUse write PostToolBatch chmod', false],
  ['in a pause, after the session started a job', 'UserPromptSubmit job PostToolBatch write', false],
  ['in a pause, before it did', 'UserPromptSubmit write job PostToolBatch', true],
  ['in a pause, after an & that starts none', 'UserPromptSubmit noJob PostToolBatch write', true],
])('a file written %s', async ([name, events, isAPersons], { skip }) => {
  const { root } = sandboxForTest();
  const [marks, file] = [join(root, 'marks'), join(root, 'a.js')];
  const bash = (command) => ({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } });
  const inputs = {
    job: bash('cd app && (npm run dev > /dev/null 2>&1 &); sleep 1'),
    noJob: bash(`make 2>&1 &> "a & b" 'c &' && cat > a.c <<'E'\nx & y &\nE`),
    subagent: { hook_event_name: 'PostToolBatch', agent_id: 'a' },
    edit: { hook_event_name: 'PreToolUse', tool_name: 'Edit', tool_input: { file_path: file } },
  };
  for (const event of events.split(' ')) {
    if (event === 'write') appendFileSync(file, 'a');
    else if (event === 'chmod') chmodSync(file, 0o700);
    else markEvent(marks, inputs[event] ?? { hook_event_name: event });
    // Past a tick of the disk's clock.
    await sleep(15);
  }
  const { birthtimeMs, ctimeMs } = statSync(file);
  skip(name.endsWith('made it') && [0, ctimeMs].includes(birthtimeMs), 'this disk keeps no birth times');
  expect(changedInAPause(marks, root, ['a.js', 'deleted.js'])).toEqual(isAPersons ? ['a.js'] : []);
});

test.runIf(existsSync('/dev/full'))('a mark that the disk has no room for leaves no pause open', () => {
  const marks = join(sandboxForTest().root, 'marks');
  symlinkSync('/dev/full', marks);
  expect(() => markEvent(marks, { hook_event_name: 'PreToolUse' })).toThrow('ENOSPC');
  expect(existsSync(marks)).toBe(false);
});

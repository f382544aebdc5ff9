// The statusline and the prompt hook as whole processes, in a repository with a plan and work under way.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { responseLine, statuslineInput } from '../rig/session.ts';
import { memoryRatio, ratio, timeOf } from './measure.ts';

const AREAS = 'payment cart email search refund invoice login upload export report stock coupon'.split(' ');
const THINGS = 'form webhook queue cache token schema timeout index retry limit session migration job'.split(' ');
const MEMORY_TARGET = 1.5;

const fixture = (name: string) => readFileSync(projectPath('test/fixtures', name), 'utf8');
const hook = (name: string, input) => ({
  args: [projectPath(`plugin/dist/${name}.cjs`)],
  input: JSON.stringify(input),
});

function noteFiles(count: number, withPaths: boolean) {
  const notes = Array.from({ length: count }, (_, index) => {
    const [area, thing] = [AREAS[index % AREAS.length], THINGS[index % THINGS.length]];
    const text = `---
title: The ${area} ${thing} keeps rule r${index}
tags: [${area}, ${thing}]
paths: [${withPaths ? `"src/${area}/**", "**/*.${thing}.ts"` : ''}]
status: active
source: PR #${index + 1}, 2026-09-18
---
Every ${area} request passes the ${thing} first, so changing it needs step s${index} and a staged deploy.
The detail explains how this was found. See [[note-${(index * 7) % count}]].
`;
    return [`docs/brain/note-${index}.md`, text];
  });
  return Object.fromEntries(notes);
}

/** 300 source files, and a branch with a commit and an edit, so that recall asks git all that it can. */
async function project(sandbox, name: string, notes = {}) {
  const sources = Array.from({ length: 300 }, (_, index) => [`src/${AREAS[index % AREAS.length]}/f${index}.ts`, '']);
  const repo = await sandbox.repo({ ...Object.fromEntries(sources), ...notes }, name);
  await repo.git('switch', '--create', 'checkout/payment');
  await repo.commit({ 'src/payment/pay.form.ts': 'export {};\n' });
  repo.write({ 'src/payment/f0.ts': 'export {};\n', 'STATE.md': fixture('state-cases/00-clean.md') });
  await repo.hook('session-start', { session_id: 'bench', cwd: repo.path, source: 'startup' });
  // git reads again each file that is as new as its index, which no repository in use has.
  await new Promise((resume) => setTimeout(resume, 1_100));
  await repo.git('status');
  return repo;
}

export default async function measure(sandbox) {
  const rows = [];
  const add = (name: string, atMost: number, subject) =>
    rows.push(
      { name, value: ratio(sandbox, subject, { pairs: 61 }), unit: 'x', atMost },
      { name: `${name}: peak memory`, value: memoryRatio(sandbox, subject), unit: 'x', atMost: MEMORY_TARGET },
    );
  const repo = await project(sandbox, 'shop');
  const transcript_path = join(sandbox.root, 'transcript.jsonl');
  const turn = fixture('transcript/main.jsonl');

  for (const megabytes of [1, 50]) {
    sandbox
      .at(sandbox.root)
      .write({ [transcript_path]: turn.repeat((megabytes << 20) / turn.length) + responseLine(90_000) });
    // As after a response: the context has grown, so the statusline has something to save.
    let tokens = 90_000;
    const subject = { ...hook('statusline', {}), env: { COLUMNS: '120' } };
    subject.before = () => {
      subject.input = JSON.stringify(statuslineInput(repo.path, { transcript_path, tokens: tokens++ }));
    };
    subject.before();
    add(`Statusline, ${megabytes} MB transcript`, 1.25, subject);
  }

  const prompt = (cwd: string, session_id: string) =>
    hook('prompt', { session_id, cwd, transcript_path, prompt: 'add Apple Pay to the payment form' });
  for (const [count, atMost] of [
    [100, 2],
    [1000, 3],
  ]) {
    for (const withPaths of [false, true]) {
      const { path } = await project(sandbox, `brain-${count}-${withPaths}`, noteFiles(count, withPaths));
      if (rows.length === 4) {
        timeOf(sandbox, prompt(path, 'later'));
        add('Prompt hook, after the first prompt', 1.3, prompt(path, 'later'));
      }
      const before = () => {
        for (const file of ['recall-first.flag', 'guard-first.json'])
          rmSync(join(sandbox.data.path, file), { force: true });
      };
      const first = { ...prompt(path, 'first'), before };
      first.input = JSON.stringify({
        ...JSON.parse(first.input),
        transcript_path: join(sandbox.root, 'not-yet.jsonl'),
      });
      add(`First prompt with recall, ${count} notes ${withPaths ? 'with' : 'without'} paths`, atMost, first);
    }
  }
  return rows;
}

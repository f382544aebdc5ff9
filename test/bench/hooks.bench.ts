// The statusline and the prompt hook as whole processes, in a repository with a plan and work under way.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { responseLine, statuslineInput } from '../rig/session.ts';
import { hook, memoryRatio, ratio, timeOf } from './measure.ts';
import { AREAS, noteFiles } from './notes.ts';
import { settle } from './repos.ts';

const MEMORY_TARGET = 1.5;
const UNCACHED = { 'after a commit': ['brain-branch.json', 'brain-changes'], 'in a new clone': ['.'] };

const fixture = (name: string) => readFileSync(projectPath('test/fixtures', name), 'utf8');

/** 300 source files, and a branch with a commit and an edit, so that recall asks git all that it can. */
async function project(sandbox, name: string, notes = {}) {
  const sources = Array.from({ length: 300 }, (_, index) => [`src/${AREAS[index % AREAS.length]}/f${index}.ts`, '']);
  const repo = await sandbox.repo({ ...Object.fromEntries(sources), ...notes }, name);
  await repo.git('switch', '--create', 'checkout/payment');
  await repo.commit({ 'src/payment/pay.form.ts': 'export {};\n' });
  repo.write({ 'src/payment/f0.ts': 'export {};\n', 'STATE.md': fixture('state-cases/00-clean.md') });
  await repo.hook('session-start', { session_id: 'bench', cwd: repo.path, source: 'startup' });
  await settle(repo);
  return repo;
}

/** The real SessionStart hook, and then the moment that a person takes to type, in which it prepares recall. */
function startSession(sandbox, cwd: string, notes: number) {
  const pause = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  const folder = join(cwd, '.git/yah/cache/brain-changes');
  const deadline = Date.now() + 5_000;
  timeOf(sandbox, hook('session-start', { session_id: 'first', cwd, source: 'startup' }));
  while (Date.now() < deadline && !(existsSync(folder) && readdirSync(folder).length >= notes)) pause(10);
  pause(30);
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

  const prompt = (cwd: string, session_id: string, transcript_path: string) =>
    hook('prompt', { session_id, cwd, transcript_path, prompt: 'add Apple Pay to the payment form' });
  const firstPrompt = (cwd: string, forgotten: string[] = []) => ({
    ...prompt(cwd, 'first', join(sandbox.root, 'not-written-yet.jsonl')),
    before() {
      const session = ['recall-first.flag', 'guard-first.json'].map((file) => join(sandbox.data.path, file));
      const caches = forgotten.map((file) => join(cwd, '.git/yah/cache', file));
      for (const file of [...session, ...caches]) rmSync(file, { force: true, recursive: true });
    },
  });

  for (const [count, atMost] of Object.entries({ 100: 2, 1000: 3 })) {
    const name = `First prompt with recall, ${count} notes`;
    const plain = await project(sandbox, `plain-${count}`, noteFiles(Number(count), false));
    add(name, atMost, firstPrompt(plain.path));
    const { path } = await project(sandbox, `paths-${count}`, noteFiles(Number(count), true));
    add(`${name} with paths`, atMost, firstPrompt(path));
    for (const [when, forgotten] of Object.entries(UNCACHED)) {
      const unprepared = firstPrompt(path, forgotten);
      const before = () => {
        unprepared.before();
        startSession(sandbox, path, Number(count));
      };
      const subjects = { [when]: { ...unprepared, before }, [`${when}, with no time to prepare`]: unprepared };
      for (const [how, subject] of Object.entries(subjects))
        rows.push({
          name: `${name} with paths, ${how}`,
          value: ratio(sandbox, subject, { pairs: 11 }),
          unit: 'x',
          atMost,
        });
    }
  }
  add('Prompt hook, after the first prompt', 1.3, prompt(join(sandbox.root, 'paths-1000'), 'later', transcript_path));
  return rows;
}

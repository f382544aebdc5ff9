// A project in daily use, `scale` times the usual size: half way through its plan, with every finished phase's pull
// request still open in one stack. It is built and served by a process of its own, which lives until its stdin ends.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { printRecord } from '../../../action/src/map/record.ts';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { openBuildClone } from '../../../companion/src/workspace/clones.ts';
import { createTeam } from '../../action/schedules/team.ts';
import { startGitHub } from '../../rig/github/github.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { AREAS, noteFiles } from '../notes.ts';
import { settle } from '../repos.ts';
import { writeRunLogs, writeTranscript } from './history.ts';

const PLAN_FILE = 'docs/plans/shop.md';
const SESSION = 'busy';
const scale = Number(process.argv[2]);
const size = { phases: 10 * scale, notes: 100 * scale, pulls: 25 * scale, days: 36.5 * scale, megabytes: 50 * scale };

const phases = Array.from({ length: size.phases }, (_, index) => ({
  label: `P${index + 1}`,
  title: `Part ${index + 1} of the ${AREAS[index % AREAS.length]}`,
  branch: `plan/part-${index + 1}`,
  base: index === 0 ? 'main' : `plan/part-${index}`,
  pr: index <= size.phases / 2 ? index + 1 : undefined,
}));
const begun = phases.filter(({ pr }) => pr);
const current = begun.at(-1);

const planSection = ({ label, title }) =>
  `### ${label} ${title}\nDone when: its tests pass.\nAfter it merges: shoppers can use it.\nFiles:\n+ src/${label}.js — the part\n`;
const stateLine = (phase) => {
  const mark = phase === current ? '~' : phase.pr ? 'x' : ' ';
  const fields = `branch ${phase.branch} | base ${phase.base}${phase.pr ? ` | PR #${phase.pr}` : ''}`;
  return `- [${mark}] ${phase.label} ${phase.title} | ${fields}\n  - [${mark === 'x' ? 'x' : ' '}] Test ${phase.label}\n`;
};

const sandbox = createSandbox();
const github = await startGitHub(sandbox, { workflows: false, now: () => Date.now() - 3_600_000, rateLimit: 1e9 });
const sources = Array.from({ length: 300 }, (_, index) => [
  `src/${AREAS[index % AREAS.length]}/f${index}.js`,
  `export const part${index} = ${index};\n`,
]);
const repo = await sandbox.repo({
  ...Object.fromEntries(sources),
  ...noteFiles(size.notes, true),
  '.github/yah.yml': 'authors: [owner]\ncommands: { test: test -d src }\n',
  [PLAN_FILE]: `# Shop\n\n## Phases\n\n${phases.map(planSection).join('\n')}`,
});
await github.adopt(repo);

for (const { label, branch, base } of begun) {
  github.commit(branch, { [`src/${label}.js`]: 'export {};\n' }, { from: base });
  github.open({ head: branch, base, body: printRecord({ v: 1, plan: 'Shop', phase: label, phases }) });
  github.check(branch, 'test');
  if (branch !== current.branch) github.status(branch, 'yah/phase', 'success');
}
const team = createTeam(github, {});
for (let index = 0; index < size.pulls - begun.length; index++) {
  team.moves.report(team.open(index % 5 ? team.work.at(-1) : undefined, 'phase'), { job: 'test', result: 'success' });
}
/** The branches of an earlier plan, each squashed into the trunk, for `yah sync` to remove. */
const landed = Array.from({ length: 3 * scale }, (_, index) => {
  const phase = { label: 'P1', title: 'Earlier work', branch: `earlier/part-${index}`, base: 'main' };
  github.commit(phase.branch, { [`earlier/${index}.js`]: '' }, { from: 'main' });
  const body = printRecord({ v: 1, plan: 'Earlier', phase: 'P1', phases: [phase] });
  const commit = github.tip(phase.branch);
  github.merge(github.open({ head: phase.branch, base: 'main', body }), 'squash');
  return `update refs/heads/${phase.branch} ${commit}\n`;
});
await repo.git(
  'fetch',
  '--quiet',
  'origin',
  '+refs/heads/*:refs/remotes/origin/*',
  'refs/heads/plan/*:refs/heads/plan/*',
);
await repo.git('switch', '--quiet', current.branch);
const state = `## Plan: Shop (${PLAN_FILE})\n${phases.map(stateLine).join('')}\n## 2026-09-23\n- Next: Wire the payment form.\n`;
repo.write({ 'STATE.md': state, '.git/info/exclude': '/STATE.md\n' });
appendFileSync(join(repo.path, 'src/payment/f0.js'), '\n');
await settle(repo);

Object.assign(process.env, sandbox.env);
const clones = [];
for (const { branch } of begun.slice(0, scale))
  clones.push(await openBuildClone(requireCheckout(repo.path), branch, { commit: github.tip(branch) }));
for (const clone of clones) clone.release();

writeRunLogs(sandbox, repo, PLAN_FILE, size.days);
const env = { ...sandbox.env, ...github.env, CLAUDE_CODE_SESSION_ID: SESSION };
await repo.yah(['benchmark', 'start'], { env: { ...env, YAH_MODULES: 'benchmark' }, reject: true });
const transcript = writeTranscript(sandbox, SESSION, size.megabytes);
const facts = { planFile: PLAN_FILE, phase: current.label, lastBuilt: begun.at(-2).label, landed, scale };
console.log(JSON.stringify({ cwd: repo.path, env, transcript, ...facts }));

await once(process.stdin.resume(), 'end');
await github.close().finally(sandbox.remove);

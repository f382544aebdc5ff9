// Runs every `*.bench.ts` here, or those named as arguments, and prints the table of docs/performance.md.
// Each exports a function (sandbox) => rows of { name, value, unit, atMost?, atTenTimes? }.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, type } from 'node:os';
import { execa } from 'execa';
import bundleFirst from '../rig/bundle-first.ts';
import { projectPath } from '../rig/project.ts';
import { createSandbox } from '../rig/sandbox.ts';

/** In the table's order. The shortest processes go first, while this one is small and forks quickly. */
const HEADINGS = {
  hooks: 'Statusline and prompt hook',
  mod: 'Processes in the real `claude`',
  session: 'Session start',
  guard: 'The guard',
  setup: 'As setup installs them',
  commands: 'A project in daily use',
  repository: 'A large repository',
  workspace: 'The workspace',
  proof: 'The proof',
  run: 'The driver',
  board: 'The live board and the pane',
  watch: 'A run that waits',
  cost: 'Tokens, with a scripted model',
  requests: "The Action's requests",
  jobs: "The Action's billed jobs",
};
const LINEAR = 10;

const all = readdirSync(projectPath('test/bench')).flatMap((file) => file.match(/^(.+)\.bench\.ts$/)?.[1] ?? []);
const asked = process.argv.slice(2);
if (asked.some((name) => !all.includes(name))) throw new Error(`The benchmarks are: ${all.join(', ')}.`);
const names = [...new Set([...Object.keys(HEADINGS), ...all])].filter(
  (name) => asked.length === 0 || asked.includes(name),
);

const figure = (value: number, unit: string) => `${Number(value.toPrecision(value < 100 ? 3 : 4))}${unit}`;
const verdict = (value: number, atMost: number) => (value > atMost ? ' (missed)' : '');

function lineOf({ name, value, unit, atMost, atTenTimes }) {
  const target = atMost === undefined ? '' : `at most ${atMost}${unit}${verdict(value, atMost)}`;
  const growth = atTenTimes === undefined ? '' : figure(atTenTimes, 'x') + verdict(atTenTimes, LINEAR);
  return `| ${name} | ${figure(value, unit)} | ${target} | ${growth} |`;
}

await bundleFirst();
const { stdout: git } = await execa('git', ['--version']);
console.log(
  `Node ${process.versions.node}, ${git}, ${type()}, ${availableParallelism()} cores of ${cpus()[0].model}.\n`,
);
console.log('| Measure | Result | Target | At ten times the size |\n|---|---|---|---|');
for (const name of names) {
  const sandbox = createSandbox();
  try {
    const { default: measure } = await import(`./${name}.bench.ts`);
    console.log(`| **${HEADINGS[name] ?? name}** | | | |`);
    for (const row of await measure(sandbox)) console.log(lineOf(row));
  } finally {
    sandbox.remove();
  }
}

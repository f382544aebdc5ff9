// Runs every `*.bench.ts` here, or those named as arguments, and prints one Markdown table.
// Each exports a function (sandbox) => rows of { name, value, unit, atMost? }.
import { readdirSync } from 'node:fs';
import bundleFirst from '../rig/bundle-first.ts';
import { projectPath } from '../rig/project.ts';
import { createSandbox } from '../rig/sandbox.ts';

const asked = process.argv.slice(2);
const files = readdirSync(projectPath('test/bench')).filter(
  (file) => file.endsWith('.bench.ts') && (asked.length === 0 || asked.includes(file.replace('.bench.ts', ''))),
);

await bundleFirst();
console.log('| Measure | Result | Target |\n|---|---|---|');
for (const file of files) {
  const sandbox = createSandbox();
  try {
    const { default: measure } = await import(`./${file}`);
    for (const { name, value, unit, atMost } of await measure(sandbox)) {
      const target = atMost === undefined ? '' : `at most ${atMost}${unit}${value > atMost ? ' (missed)' : ''}`;
      console.log(`| ${name} | ${Number(value.toFixed(2))}${unit} | ${target} |`);
    }
  } finally {
    sandbox.remove();
  }
}

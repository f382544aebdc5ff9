// The map reads each manifest alone. A check can also reach a publishing step through other files, so before it runs,
// its calls are followed through package scripts, the Makefile and script files.

import { join } from 'node:path';
import { readJsonIfSound } from '../../base/files/read.ts';
import { isFile } from '../../base/files/stat.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import { isTestCase } from '../../repo/areas.ts';
import type { Check, Plan } from '../../repo/impact/plan.ts';
import { makeCallees, readRules } from '../../repo/map/makefile.ts';
import { readScript, scriptFileRunBy } from '../../repo/map/script.ts';
import { scriptCallees, scriptsOf } from '../../repo/map/stacks/node-scripts.ts';

const STARTS_A_PROGRAM =
  /^(?!\s*(\/\/|#)).*?(?:\b(?:exec\w*|spawn\w*|system|run|(?:check_)?call|Popen|sh)\(|\$(?=`))(.*)/gm;

/** The same plan, with each check that would publish moved to those withheld. */
export function withholdPublishing<T extends Plan>(root: string, plan: T): T {
  const read = plan.checks.map((check) => ({ check, publishes: publishingStep(root, check) }));
  return {
    ...plan,
    checks: read.flatMap(({ check, publishes }) => (publishes ? [] : check)),
    withheld: [...plan.withheld, ...read.flatMap(({ check, publishes }) => (publishes ? { ...check, publishes } : []))],
  };
}

function publishingStep(root: string, { command, cwd }: Check): string | undefined {
  const folder = join(root, cwd);
  const textOf = (name: string) =>
    (isFile(join(folder, name)) && skimTextIfPresent(join(folder, name), Infinity)) || '';
  const inFile = (words: string[]) => {
    const file = scriptFileRunBy(words);
    // A test may well publish to a stand-in of its own.
    if (!file || isTestCase(file)) return [];
    const text = textOf(file).replaceAll('\r\n', '\n');
    return [file.endsWith('.sh') || /^#!.*\b(ba|z)?sh\b/.test(text) ? text : commandsStartedBy(text)];
  };
  const readers = [
    scriptCallees(scriptsOf(Object(readJsonIfSound(join(folder, 'package.json'))))),
    makeCallees(readRules(textOf('Makefile'))),
    inFile,
  ];
  return readScript(command, (words) => readers.flatMap((reader) => reader(words))).publishes;
}

/** The commands that a JavaScript, Python or Ruby script spells out, one a line. */
function commandsStartedBy(source: string): string {
  return Array.from(source.matchAll(STARTS_A_PROGRAM), ([, , call = '']) =>
    Array.from(call.matchAll(/(["'`])(.*?)\1/g), ([, , text]) => text).join(' '),
  ).join('\n');
}

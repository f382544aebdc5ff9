import { expect, test } from 'vitest';
import { GROUPS } from '../../companion/src/cli/catalogue.ts';
import { projectPath } from '../rig/project.ts';
import { everyCommand, exampleOf } from './definitions.ts';

const INTRODUCTION = `# Commands

<!-- Generated from the commands' definitions: npx vitest run test/cli/reference -u -->

\`yah --help\` shows the first group below, and \`yah help all\` shows them all.
Every command takes \`--cwd <folder>\` to work in another folder, and \`--help\`. Those that report take \`--json\`.
Results go to stdout, and progress and errors to stderr. [Setup](setup.md) covers the launcher and shell completion.`;

const prose = (text: string) => text.replace(/[<|]/g, '\\$&');
const code = (text: string) => `\`${text.replaceAll('|', '\\|')}\``;
const table = (heading: string, rows: string[][]) =>
  rows.length > 0
    ? [`| ${heading} | What it does |`, '|---|---|', ...rows.map((row) => `| ${row.join(' | ')} |`)].join('\n')
    : '';

function section({ name, path, command }): string[] {
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => !['--cwd', '--help'].includes(long));
  const rows = [
    ...command.registeredArguments.map((each) => [code(each.name()), prose(help.argumentDescription(each))]),
    ...options.map((each) => [code(each.flags), prose(help.optionDescription(each))]),
  ];
  return [
    `${path.length > 1 ? '###' : '##'} ${name}`,
    prose(command.description()),
    `\`\`\`\n${name} ${command.usage()}\n\n# For example\n${exampleOf(command)}\n\`\`\``,
    table('Argument or option', rows),
  ];
}

test('docs/commands.md is what the commands define', async () => {
  const index = Object.entries(GROUPS).map(([heading, summaries]) =>
    table(
      heading.slice(0, -1),
      Object.entries(summaries).map(([name, summary]) => [`[yah ${name}](#yah-${name})`, prose(summary)]),
    ),
  );
  const page = [INTRODUCTION, ...index, ...everyCommand.flatMap(section)].filter(Boolean).join('\n\n');
  await expect(`${page}\n`).toMatchFileSnapshot(projectPath('docs/commands.md'));
});

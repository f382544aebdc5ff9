import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { POLICY_PATH } from '../../../action/src/rails/names.ts';
import { policySchema } from '../../../action/src/rails/policy.ts';
import { projectPath } from '../../rig/project.ts';

// After a change to the policy's keys: npx vitest run test/setup/init/schema -u
test('the published JSON Schema is the one that the policy is read with', async () => {
  const schema = z.toJSONSchema(policySchema.meta({ title: POLICY_PATH }), { io: 'input', target: 'draft-7' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(projectPath('docs/yah.schema.json'));
});

test('the reference page is generated from that schema and from the Actions’ definitions', async () => {
  const code = (value: unknown) =>
    value === undefined || value === '' ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
  const table = (heading: string, rows: string[][]) =>
    [`| ${heading} | Default | Means |`, '|---|---|---|', ...rows.map((row) => `| ${row.join(' | ')} |`)].join('\n');
  const rowsOf = (entries = {}) =>
    Object.entries(entries).map(([name, { default: usual, description, enum: choices }]) => [
      code(name),
      code(usual),
      `${description.trim().replaceAll('|', '\\|')}${choices ? ` One of ${choices.map(code).join(', ')}.` : ''}`,
    ]);
  const actions = { 'The Action': 'action.yml', 'The steps of the hosted workflows': 'companion/action.yml' };
  const page = [
    '# Policy and inputs',
    '<!-- Generated: npx vitest run test/setup/init/schema -u -->',
    `## \`${POLICY_PATH}\``,
    'The file is optional. [Merge rules](merge-rules.md), [runs](run.md) and [verify](verify.md) say what the keys do, and\n[the JSON Schema](yah.schema.json) gives their full shapes.',
    table('Key', rowsOf(z.toJSONSchema(policySchema, { io: 'input' }).properties)),
    ...Object.entries(actions).flatMap(([title, file]) => {
      const { inputs, outputs } = parse(readFileSync(projectPath(file), 'utf8'));
      return [`## ${title}`, table('Input', rowsOf(inputs)), table('Output', rowsOf(outputs))];
    }),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(projectPath('docs/policy.md'));
});

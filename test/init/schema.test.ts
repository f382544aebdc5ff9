import { expect, test } from 'vitest';
import * as z from 'zod';
import { POLICY_PATH, policySchema } from '../../action/src/rails/policy.ts';
import { projectPath } from '../rig/project.ts';

// After a change to the policy's keys: npx vitest run test/init/schema -u
test('the published JSON Schema is the one that the policy is read with', async () => {
  const schema = z.toJSONSchema(policySchema.meta({ title: POLICY_PATH }), { io: 'input', target: 'draft-7' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(projectPath('docs/yah.schema.json'));
});

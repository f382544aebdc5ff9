import { isMap, isNode, LineCounter, parseDocument, visit } from 'yaml';
import * as z from 'zod';

import { POLICY_PATH } from './names.ts';

const MAX_POLICY_CHARACTERS = 100_000;

const names = z.array(z.string().min(1));

const LIFECYCLE_MOMENTS = [
  'before_plan',
  'before_phase',
  'before_slice',
  'after_slice',
  'after_phase',
  'after_plan',
  'on_blocker',
  'on_stop',
] as const;

export const policySchema = z.strictObject({
  auto_merge: z.boolean().default(false).describe('Merge a pull request once every gate passes.'),
  authors: names.default([]).describe('Logins whose phase pull requests may merge.'),
  app: z
    .string()
    .regex(/^[\w-]+(\[bot\])?$/, "it is the name in the App's address, such as shop-yah")
    .optional()
    .describe("The GitHub App that yah runs as. Its statuses count as a writer's do."),
  trunks: names.optional().describe('Branches that are merged into and never deleted. Default: the default branch.'),
  judge: z
    .enum(['optional', 'required', 'off'])
    .default('optional')
    .describe('A run judges every phase. With `required`, nothing merges unjudged. With `off`, a run does not judge.'),
  reviewers: names.default([]).describe('Review bots, such as `coderabbitai[bot]`, whose findings a run answers.'),
  checks: names.default([]).describe('Checks that must have reported, besides those that GitHub requires.'),
  map: z.enum(['both', 'body', 'comment', 'off']).default('both').describe('Where the phase map is drawn.'),
  merge_method: z
    .enum(['merge', 'squash', 'rebase'])
    .optional()
    .describe('Default: a merge commit where the repository allows it.'),
  native_stacks: z
    .boolean()
    .default(false)
    .describe("Make each chain of phases one of GitHub's own stacks, where the repository has them."),
  after_merge: names.default([]).describe('Workflow files to dispatch on the trunk after a merge.'),
  hooks: z
    .partialRecord(z.enum(LIFECYCLE_MOMENTS), z.string().min(1))
    .default({})
    .describe('Shell commands that `yah run` runs at these moments. A failing one stops the run.'),
  verify: z
    .enum(['local', 'ci'])
    .default('local')
    .describe("With `ci`, the pull request's checks stand in for running the checks in the proof."),
  commands: z
    .record(z.string(), z.string().min(1))
    .default({})
    .describe(
      'The checks by name, such as `test` and `lint`, and the `setup` that installs what they need. `yah init` drafts them from CI.',
    ),
  sensitive: names.default([]).describe('Globs of paths whose changes wait for a person.'),
  areas: z
    .partialRecord(z.enum(['frontend', 'backend', 'database', 'security', 'infra', 'test']), names)
    .default({})
    .describe("Globs that replace an area's default ones."),
  context: z
    .strictObject({ maxFiles: z.int().positive().optional(), maxBytes: z.int().positive().optional() })
    .default({})
    .describe('How much `yah context` may name for one task.'),
  modules: z
    .record(
      z.string(),
      z.union([
        z.boolean(),
        z.strictObject({ enabled: z.boolean().optional(), providers: z.array(z.unknown()).optional() }),
      ]),
    )
    .default({})
    .describe('Optional behaviours by name: on or off, and who provides each.'),
});

export type Policy = z.infer<typeof policySchema>;

export class PolicyError extends Error {
  constructor(
    readonly line: number,
    problem: string,
  ) {
    super(`${POLICY_PATH}:${line}: ${problem}`);
  }
}

/** Reads the policy file's text. An empty text gives the defaults. */
export function parsePolicy(text: string): Policy {
  if (text.length > MAX_POLICY_CHARACTERS) {
    throw new PolicyError(1, `the file is longer than ${MAX_POLICY_CHARACTERS} characters`);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false });
  const lineAt = (offset = 0) => Math.max(1, lineCounter.linePos(offset).line);
  const [syntaxError] = document.errors;
  const hint = text.includes('\u00a0') ? '. The file has a no-break space, which YAML takes for a letter' : '';
  if (syntaxError) throw new PolicyError(lineAt(syntaxError.pos[0]), syntaxError.message + hint);

  // YAML takes a glob such as `*.pem` for an alias.
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw new PolicyError(lineAt(alias.range?.[0]), `put *${alias.source} in quotes`);
    },
  });

  const parsed = policySchema.safeParse(document.toJS() ?? {});
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const path = issue?.path ?? [];
  const node = document.getIn(path, true);
  if (issue?.code === 'unrecognized_keys') {
    const key = isMap(node) ? node.items.find((item) => String(item.key) === issue.keys[0])?.key : undefined;
    throw new PolicyError(lineAt(isNode(key) ? key.range?.[0] : 0), `unknown key "${issue.keys[0]}"`);
  }
  throw new PolicyError(lineAt(isNode(node) ? node.range?.[0] : 0), `${path.join('.') || 'policy'}: ${issue?.message}`);
}

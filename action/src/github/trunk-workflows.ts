// The workflow files of the trunks, which say what has to have run before a merge.
import * as z from 'zod';
import { workflowPath } from '../rails/names.ts';
import { parseWorkflow, type WorkflowFile } from '../rails/workflows.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { isFailure } from './errors.ts';
import { listed, maybe } from './fields.ts';

const PAGE = 100;

/** Fields of the repository, for a query that then goes to `workflowsIn`. */
export function workflowFields(branches: string[]): string {
  const field = (branch: string, index: number) =>
    `workflows${index}: object(expression: ${literal(`${branch}:.github/workflows`)}) {
      ... on Tree { entries { name object { ... on Blob { text } } } } }`;
  return branches.map(field).join(' ');
}

const fileSchema = z.object({ name: z.string(), object: maybe(z.object({ text: maybe(z.string()) })) });
const folderSchema = maybe(z.object({ entries: listed(fileSchema) }));

export function workflowsIn(repository: Record<string, unknown>, branches: string[]): [string, WorkflowFile[]][] {
  return branches.map((branch, index) => {
    const files = parseReply(folderSchema, repository[`workflows${index}`])?.entries ?? [];
    return [branch, files.filter(({ name }) => /\.ya?ml$/.test(name)).flatMap(runnable)];
  });
}

/** GitHub takes some YAML that the standard does not, so only a file whose events cannot be read is left out. */
function runnable({ name, object }: z.infer<typeof fileSchema>): WorkflowFile[] {
  try {
    return [parseWorkflow(workflowPath(name), object?.text ?? '', { isLenient: true })];
  } catch {
    return [];
  }
}

/** The paths of those that are switched off. If GitHub will not say, none is. */
export async function readDisabledWorkflows(client: GitHub): Promise<string[]> {
  const schema = z.object({ workflows: z.array(z.object({ path: z.string(), state: z.string() })) });
  const all: z.infer<typeof schema>['workflows'] = [];
  try {
    for (let page = 1; all.length === (page - 1) * PAGE; page++) {
      const route = 'GET /repos/{owner}/{repo}/actions/workflows';
      all.push(...(await client.rest(route, { page, per_page: PAGE }, schema)).workflows);
    }
  } catch (error) {
    if (!isFailure(error, 'forbidden', 'not-found')) throw error;
  }
  return all.filter(({ state }) => state.startsWith('disabled')).map(({ path }) => path);
}

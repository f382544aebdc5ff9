// A plan's file, and the copy of it that was approved. A run, the judge and the appetite read only that copy.
import * as z from 'zod/mini';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { asRecord, asText } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { decodeText, requireText } from '../base/files/text.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import { tooLarge } from './markdown/limits.ts';
import { approvedPlansPath, findPlanFile, pathInRepo } from './paths.ts';
import { type PlanFile, parsePlanFile } from './reader/parse.ts';
import { describeDoubt, type Plan } from './state.ts';

export { planBackground } from './reader/background.ts';
export type { PlanFile } from './reader/parse.ts';
export type { PlannedPhase } from './reader/reading.ts';

/** The newest is last. One file can have two, since plan mode writes every plan of a session to the same file. */
export function readApproved(checkout: Checkout) {
  const saved = readJsonIfSound(approvedPlansPath(checkout));
  if (!saved) return [];
  return z.array(z.object({ file: z.string(), title: z.string(), text: z.string() })).safeParse(saved).data ?? [];
}

/** The file as it is now, whether or not anyone has approved that. */
export function readUnapprovedFile(checkout: Checkout, path: string): PlanFile | undefined {
  const found = findPlanFile(checkout, path);
  if (found && !found.bytes) throw new Refusal(describeDoubt({ name: path }, tooLarge()));
  return found?.bytes && parsePlanFile(decodeText(requireText(found.bytes, path)), path);
}

/** The approved copy. A plan that was written into STATE.md by hand has none until its first run, and is read from its file. */
export function readPlanFile(checkout: Checkout, plan: Pick<Plan, 'file' | 'title'> | undefined): PlanFile | undefined {
  const path = plan?.file;
  if (!path) return undefined;
  const copies = readApproved(checkout).filter(({ file }) => file === path);
  const own = copies.find(({ title }) => title === plan.title);
  if (own) return parsePlanFile(own.text, path);
  const now = readUnapprovedFile(checkout, path);
  if (now && (copies.length === 0 || now.title === plan.title)) return now;
  // The plan was renamed in STATE.md. Or its file is on another branch, and version 0.1 kept a copy.
  const text = copies.at(-1)?.text ?? asText(asRecord(readJsonIfSound(repoData(checkout, 'plan-files.json')))?.[path]);
  return text === undefined ? undefined : parsePlanFile(text, path);
}

export function approvePlanFile(checkout: Checkout, title: string, { path: file, text }: PlanFile): void {
  const others = readApproved(checkout).filter((each) => each.file !== file || each.title !== title);
  writeCache(approvedPlansPath(checkout), [...others, { file, title, text }]);
}

/** A sentence for when the file no longer says what was approved. The map that yah draws in it does not count. */
export function describeRevision(checkout: Checkout, approved: PlanFile | undefined): string | undefined {
  const bytes = approved && findPlanFile(checkout, approved.path)?.bytes;
  const wording = (text: string) =>
    text
      .replace(/^#+ Map\s+(`{3,})[\s\S]*?^\1/im, '')
      .replace(/\s+/g, ' ')
      .trim();
  if (!bytes || wording(decodeText(bytes)) === wording(approved.text)) return undefined;
  return `${approved.path} has a revision that is not adopted yet, so runs follow the approved plan. To adopt it: yah plan adopt ${approved.path}`;
}

/** The commit that brought a plan's file to origin's trunk, and the path that it had then. */
export interface Arrival {
  commit: string;
  path: string;
}

export async function arrivalOf(checkout: Checkout, trunk: string, plan: Plan): Promise<Arrival | undefined> {
  const path = plan.file && pathInRepo(checkout, plan.file);
  return path ? arrivalBefore(checkout.root, `refs/remotes/origin/${trunk}`, path) : undefined;
}

/** Not `git log --follow`, which would also take a plan that began as a copy of another for that one. */
async function arrivalBefore(root: string, tip: string, path: string): Promise<Arrival | undefined> {
  const lastAdded = ['log', '-1', '--first-parent', '--no-renames', '--diff-filter=A', '--format=%H %P', '--no-patch'];
  const [commit, parent] = (await gitLine(root, [...lastAdded, tip, '--', `:(literal)${path}`])).split(' ');
  if (!commit || !parent) return commit ? { commit, path } : undefined;
  const renames = await gitRecords(root, [
    'diff-tree',
    '-r',
    '-z',
    '-M',
    '--diff-filter=R',
    '--name-status',
    parent,
    commit,
  ]);
  const earlier = renames.find((_, at) => at % 3 === 1 && renames[at + 1] === path);
  return earlier ? arrivalBefore(root, parent, earlier) : { commit, path };
}

// The one check on everything that yah pushes.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { Refusal } from '../base/errors.ts';
import { statIfPresent } from '../base/files/read.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import { dependencyFolderOf, isEnvFile, isEnvTemplate } from '../base/secrets/names.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import { loadShapeFinder } from '../base/secrets/shapes.ts';
import { someOf } from '../base/text/wording.ts';
import { ignoreRulesAt, withFoldersAbove } from './gate/ignore-rules.ts';
import { type FileVersion, readUnpushed, type Unpushed, withContents } from './gate/unpushed.ts';

/** GitHub warns from this size, and refuses twice as much. */
const LARGEST_FILE_MB = 50;
const MOST_REASONS_SHOWN = 20;
/** A file that shows its folder to be installed packages, whatever the folder is called. */
const MARKS_DEPENDENCIES = /\/(pyvenv\.cfg|CACHEDIR\.TAG)$|(^|\/)vendor\/(autoload\.php|modules\.txt)$/;
const SOURCE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|go|rs|java|kt|scala|rb|php|cs|swift|exs?|dart|[ch](pp)?|cc|lua|sh|s?css|md)$/;
const BUILD_OUTPUT = /(^|\/)(dist|build|out|target|coverage|te?mp|\.[^/]+)\/|[.-](min|local)\.\w+$/;

export class PushHeld extends Refusal {
  constructor(
    branch: string,
    readonly reasons: string[],
    message = heldMessage(branch, reasons),
  ) {
    super(message);
  }
}

export function heldMessage(branch: string, reasons: string[]): string {
  const more = reasons.length > MOST_REASONS_SHOWN ? [`${reasons.length - MOST_REASONS_SHOWN} more like these.`] : [];
  return [
    `Nothing of ${branch} was pushed, because its commits hold what must not be published:`,
    ...[...reasons.slice(0, MOST_REASONS_SHOWN), ...more].map((reason) => `- ${reason}`),
    'A later commit that removes these is not enough, since a push sends every commit. Rewrite the history: run ' +
      '`git reset --soft <the oldest commit named above>^`, put these right (`git rm -r --cached <path>` leaves a ' +
      'file out and keeps it on disk), and commit again.',
  ].join('\n');
}

interface PushFault {
  reason: string;
  paths: string[];
  /** The secret, where it is only a part of the file. */
  value?: string;
}

export const reasonsToHold = async (...push: Parameters<typeof findPushFaults>) =>
  (await findPushFaults(...push)).map(({ reason }) => reason);

/** Every reason not to push `commit` from the repository at `root`. Only commits that origin and `base` lack count. */
export async function findPushFaults(
  root: string,
  commit: string,
  base: string,
  secrets: Secrets,
): Promise<PushFault[]> {
  const unpushed = await readUnpushed(root, commit, base);
  const unwanted = await unwantedFiles(root, commit, base, unpushed, secrets);
  const faultOf = ({ path, bytes }: FileVersion) =>
    unwanted.get(path) ??
    (bytes > LARGEST_FILE_MB * 2 ** 20
      ? `A file may have at most ${LARGEST_FILE_MB} MB. Leave it out, or track it with Git LFS.`
      : undefined);

  const byFault = groupBy(unpushed.versions, faultOf);
  const ofFiles = [...byFault].flatMap(([fault, files]) => {
    const paths = [...new Set(files.map(({ path }) => path))];
    return fault ? { paths, reason: `${someOf(paths)}, from commit ${files[0]?.commit}: ${fault}` } : [];
  });
  const ofContents = await secretsIn(root, { ...unpushed, versions: byFault.get(undefined) ?? [] }, secrets);
  return [...ofFiles, ...ofContents];
}

/** The new paths that do not belong in the repository, whatever they hold, each with the reason. */
async function unwantedFiles(root: string, commit: string, base: string, { versions }: Unpushed, { given }: Secrets) {
  const unwanted = new Map<string, string>();
  if (!versions.some(({ isNew }) => isNew)) return unwanted;
  const inBase = new Set(await gitRecords(root, ['ls-tree', '-r', '-t', '-z', '--name-only', '--full-tree', base]));
  const added = [...new Set(versions.flatMap(({ path, isNew }) => (isNew && !inBase.has(path) ? path : [])))];
  const [before, now] = await Promise.all([ignoreRulesAt(root, base, added), ignoreRulesAt(root, commit, added)]);
  const marked = new Set(added.filter((path) => MARKS_DEPENDENCIES.test(path)).map(dirname));

  const faultOf = (path: string) => {
    if (isEnvFile(path) && !isEnvTemplate(path)) {
      return 'An .env file stays private. Only a template with made-up values, such as .env.example, may be committed.';
    }
    const rule = before.ignoring(path);
    if (rule && given.has(path) && !isEnvTemplate(path)) {
      return `This is a private file that the workspace was given, and the base ignores it (${rule}).`;
    }
    if (now.unignores(path)) return undefined;
    const packages = dependencyFolderOf(path) ?? withFoldersAbove(path).find((folder) => marked.has(folder));
    if (packages && !inBase.has(packages)) return `${packages} holds installed packages. Add it to .gitignore.`;
    // A session may have overwritten .gitignore by accident, so without a `!` rule only source files are let through.
    const isSource = SOURCE_FILE.test(path) && !BUILD_OUTPUT.test(path);
    if (!rule || (isSource && !now.ignoring(path)) || isEnvTemplate(path)) return undefined;
    return `The base ignores this (${rule}). Leave it out. If it is source, name it in a \`!\` rule in .gitignore.`;
  };
  for (const path of added) {
    const fault = faultOf(path);
    if (fault) unwanted.set(path, fault);
  }
  return unwanted;
}

async function secretsIn(root: string, { messages, versions, published }: Unpushed, { known, given }: Secrets) {
  const findShapes = await loadShapeFinder();
  const reasons = new Map<string, PushFault>();
  const publicValues = new Map<string, boolean>();
  const isPublic = async (value: string) => {
    // git searches line by line. Of a private key, the first line of its body is the one that tells it from others.
    const input = value.split(/\r?\n|\\n/).find((line) => !line.startsWith('-----') && line.trim());
    const search = ['grep', '--count', '--fixed-strings', '-f', '-', ...published, '--'];
    if (!publicValues.has(value)) publicValues.set(value, (await gitLine(root, search, { input, accept: [1] })) !== '');
    return publicValues.get(value);
  };
  const scan = async (text: string, path: string, place: (line: number) => string) => {
    const values = [...known].map(([value, name]) => ({ value, kind: `the value of ${name}` }));
    for (const { value, kind } of [...values, ...(text.includes('\0') ? [] : findShapes(text, path))]) {
      const at = indexOfWord(text, value);
      if (at < 0 || reasons.has(`${path}\0${value}`) || (await isPublic(value))) continue;
      const where = place(text.slice(0, at).split('\n').length);
      const reason = `${where} holds ${kind}. Read it from the environment, or use a made-up value.`;
      reasons.set(`${path}\0${value}`, { reason, paths: [path], value });
    }
  };

  // An .env file often starts as a copy of its template, so only its values are looked for.
  const privateFiles = groupBy(
    [...given].filter(([path]) => !isEnvFile(path)),
    ([, onDisk]) => statIfPresent(onDisk)?.size,
  );
  for await (const { path, commit, content, blob } of withContents(root, versions)) {
    const sameSize = content.toString('latin1', 0, 64).trim().length > 2 ? privateFiles.get(content.length) : [];
    const original = sameSize?.find(([, onDisk]) => readFileSync(onDisk).equals(content));
    if (original && !(await gitLine(root, ['ls-tree', '-r', published[0] ?? ''])).includes(blob)) {
      const reason = `${path}, from commit ${commit}, is a copy of the private file ${original[0]}. Leave it out.`;
      reasons.set(path, { reason, paths: [path] });
    } else await scan(content.toString(), path, (line) => `${path}:${line}, from commit ${commit},`);
  }
  for (const { commit, text } of messages) await scan(text, commit, () => `The message of commit ${commit}`);
  return [...reasons.values()];
}

/** A short password may be part of an ordinary word or number, which gives nothing away. */
function indexOfWord(text: string, value: string): number {
  const isInWord = (at: number) => /[a-z\d]/i.test(text.charAt(at - 1) + text.charAt(at + value.length));
  let at = text.indexOf(value);
  while (at >= 0 && value.length < 12 && isInWord(at)) at = text.indexOf(value, at + 1);
  return at;
}

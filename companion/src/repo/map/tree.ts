import picomatch from 'picomatch';
import * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { programAt } from '../../base/text/shell.ts';
import { isSample, isTest } from '../areas.ts';
import type { CheckKind } from '../checks/check.ts';
import { folderOf, nameOf, upwardFrom, within } from '../paths.ts';
import type { BuildProject, Package, Problem, RepoCommand } from './map.ts';

/** A package as its ecosystem's reader gives it. `dependsOn` may repeat a folder, or name one that holds no package. */
export type Member = Omit<Package, 'stack' | 'project' | 'commands'> & Partial<Pick<Package, 'commands'>>;

export interface FoundProject extends Omit<BuildProject, 'stack'> {
  members: Member[];
  libraries?: string[];
}

export const isMemberOf = (projects: FoundProject[], path: string) =>
  projects.some(({ members }) => members.some((each) => each.path === path));

const ILLUSTRATION = /(^|\/)(_?examples?|samples?|templates?|resources|fuzz|\.[^/]+)\//;

/** A repository's files as the detectors read them: every path, and the text of the manifests. */
export class Tree {
  readonly problems: Problem[] = [];
  private readonly files: Set<string>;
  private readonly folders = new Set<string>();
  private readonly manifests: string[];
  private readonly others = new Map<string, string>();
  private readonly parsed = new Map<string, unknown>();

  constructor(
    readonly paths: string[],
    private readonly texts: Map<string, string>,
    private readonly readOther: (path: string) => string = () => '',
  ) {
    this.files = new Set(paths);
    this.manifests = [...texts.keys()].sort();
    for (const folder of new Set(paths.map(folderOf))) for (const each of upwardFrom(folder)) this.folders.add(each);
  }

  /** The first of these files that the folder has. */
  find(folder: string, ...names: string[]): string | undefined {
    return names.map((name) => within(folder, name)).find((path) => this.files.has(path));
  }

  hasFolder(folder: string, ...names: string[]): boolean {
    return names.some((name) => this.folders.has(within(folder, name)));
  }

  text(path: string): string {
    const text = this.texts.get(path) ?? '';
    // Zero bytes mean UTF-16, which would be misread from the first word. Any other stray byte does no harm.
    if (!text.includes('\0')) return text;
    this.note(path, 'it is not saved as UTF-8');
    return '';
  }

  /** The text of any file. One that is no manifest is read only now. */
  script(path: string): string {
    const text = this.texts.get(path) ?? this.others.get(path) ?? (this.files.has(path) ? this.readOther(path) : '');
    this.others.set(path, text);
    return text;
  }

  /** What `parse` gave the first time that it was asked about this file. Each file must have one way of being parsed. */
  once<T>(path: string, parse: () => T): T {
    if (!this.parsed.has(path)) this.parsed.set(path, parse());
    return this.parsed.get(path) as T;
  }

  /** The files besides manifests whose text has been asked for. */
  get scriptsRead(): string[] {
    return [...this.others.keys()].filter((path) => this.files.has(path) && !this.texts.has(path));
  }

  named(name: string | RegExp): string[] {
    return this.manifests.filter((path) =>
      typeof name === 'string' ? nameOf(path) === name : name.test(nameOf(path)),
    );
  }

  /** Manifests that may head a project. Those among tests and examples count only when a workspace lists them. */
  heads(name: string | RegExp): string[] {
    const depth = (path: string) => path.split('/').length;
    return this.named(name)
      .filter((path) => !isSample(path) && !ILLUSTRATION.test(path) && !isTest(`${folderOf(path)}/`))
      .sort((a, b) => depth(a) - depth(b));
  }

  /** The folders that hold `manifest` and match a workspace's globs, of which those with `!` exclude. */
  members(root: string, globs: string[], manifest: string | RegExp): string[] {
    const rooted = (glob: string) => within(root.replace(/[()[\]{}*?!+@]/g, '[$&]'), glob);
    const wanted = picomatch(globs.filter((glob) => !glob.startsWith('!')).map(rooted));
    const excluded = picomatch(globs.filter((glob) => glob.startsWith('!')).map((glob) => rooted(glob.slice(1))));
    return [...new Set(this.named(manifest).map(folderOf))].filter(
      (folder) => folder !== root && wanted(folder) && !excluded(folder) && !folder.includes('node_modules/'),
    );
  }

  /** Reads a manifest. One that is missing or broken reads as empty, and a broken one is noted as a problem. */
  read<T>(path: string, parse: (text: string) => unknown, schema: z.ZodType<T>): T {
    try {
      return schema.parse((this.texts.has(path) ? parse(this.text(path)) : undefined) ?? {});
    } catch (error) {
      const message = error instanceof z.ZodError ? 'it does not hold a table of settings' : messageOf(error);
      this.note(path, message.split('\n', 1).join());
      return schema.parse({});
    }
  }

  private note(path: string, message: string): void {
    if (!this.problems.some((each) => each.path === path)) this.problems.push({ path, message });
  }
}

/** Keeps those of an ecosystem's usual commands for which the folder has the file that they need. */
export function commandsOf(cwd: string, candidates: [CheckKind, string, string | undefined][]): RepoCommand[] {
  return candidates.flatMap(([kind, run, source]) => (source ? [{ kind, run, cwd, source, isInferred: true }] : []));
}

/** A build's own launcher script where it has one, since that pins the tool's version. */
export function wrapperOr(tree: Tree, folder: string, wrapper: string, program: string): string {
  return tree.find(folder, wrapper) ? programAt(`./${wrapper}`) : program;
}

export const folderName = (path: string) => (path === '.' ? 'root' : nameOf(path));

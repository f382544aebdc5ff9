// The home view: the projects in the config, and every repository that yah has seen lately.
import { existsSync, readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { clip, plainLine } from '../../../../action/src/map/escape.ts';
import { configPath, readConfig } from '../../base/config/config.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { Refusal } from '../../base/errors.ts';
import { asRecord, asText } from '../../base/files/json.ts';
import { expandHome } from '../../base/files/paths.ts';
import { isFolder, readJsonIfSound, statIfPresent } from '../../base/files/read.ts';
import { currentBranch, findCheckout, requireCheckout } from '../../base/git/checkout.ts';
import { describeRun, type RunStatus, readRunStatus } from '../../run/status.ts';
import { readWhereCache, type WhereSummary } from './pull-cache.ts';

export interface KnownProject {
  /** Its key in the config, or else its folder's name, which two may share. */
  name: string;
  path: string;
  configured: boolean;
  seenAt?: number;
  branch?: string;
  summary?: WhereSummary;
  run?: RunStatus;
}

/** The most recently seen first. */
export function listProjects(now = Date.now()): KnownProject[] {
  const { projects, recent_days } = readConfig();
  const byPath = new Map<string, KnownProject>();
  for (const [name, { path }] of Object.entries(projects)) {
    const folder = path && expandHome(path);
    const root = folder && findCheckout(folder)?.root;
    if (root) byPath.set(root, { name, path: root, configured: true });
  }
  const caches = existsSync(dataPath()) ? readdirSync(dataPath()).filter((file) => /^where-.*\.json$/.test(file)) : [];
  for (const file of caches) {
    const seenAt = statIfPresent(dataPath(file))?.mtimeMs ?? 0;
    const root = asText(asRecord(readJsonIfSound(dataPath(file)))?.root);
    const checkout = root && now - seenAt <= recent_days * 86_400_000 ? findCheckout(root) : undefined;
    if (!checkout || checkout.root !== root) continue;
    const path = checkout.mainRoot;
    const known = byPath.get(path) ?? { name: basename(path), path, configured: false };
    byPath.set(path, { ...known, seenAt: Math.max(seenAt, known.seenAt ?? 0) });
  }
  return [...byPath.values()]
    .map((project) => {
      const checkout = findCheckout(project.path);
      if (!checkout) return project;
      return {
        ...project,
        branch: currentBranch(checkout),
        summary: readWhereCache(checkout),
        run: readRunStatus(checkout, now),
      };
    })
    .sort((a, b) => (b.seenAt ?? 0) - (a.seenAt ?? 0));
}

/** The config's projects whose folder has moved, or is no repository. */
export function lostProjects(): { name: string; problem: string }[] {
  return Object.entries(readConfig().projects).flatMap(([name, { path }]) =>
    path && !findCheckout(expandHome(path))
      ? { name, problem: `The project "${name}" is at ${path}, where there is no git repository.` }
      : [],
  );
}

/** Refuses a name that no project has, or that two share. */
export function findProject(name: string): KnownProject {
  const known = listProjects();
  const named = known.filter((project) => project.name === name);
  const configured = named.filter((project) => project.configured);
  const [only, another] = configured.length > 0 ? configured : named;
  if (only && !another) return only;
  const advice = `Give it a key under "projects" in ${configPath()}.`;
  if (only) throw new Refusal(`"${name}" could be ${named.map(({ path }) => path).join(' or ')}. ${advice}`);
  const lost = lostProjects().find((project) => project.name === name);
  if (lost) throw new Refusal(`${lost.problem} Correct its path in ${configPath()}.`);
  throw new Refusal(`There is no project "${name}". \`yah\` lists the known ones. ${advice}`);
}

export function homeView(projects: KnownProject[]): string {
  if (projects.length === 0)
    return 'No projects yet. In a repository, `yah init` sets it up, and `yah . <task>` starts on it.\n`yah --help` lists the commands.';
  const width = Math.max(...projects.map(({ name }) => name.length)) + 2;
  const lines = projects.flatMap(({ name, path, branch, summary, run }) => {
    const { plan, phase, next, waitingOnYou, pull } = summary ?? {};
    const progress = plan && `${plan.title} ${phase ? `${phase.label}/${plan.total}` : 'done'}`;
    const isShared = projects.filter((each) => each.name === name).length > 1;
    const facts = [
      isShared && path,
      branch ?? 'detached HEAD',
      progress,
      pull?.state === 'open' && `PR #${pull.number}`,
      waitingOnYou && `${waitingOnYou} waiting on you`,
    ];
    const details = [next && `NEXT ${next}`, run && `RUN ${describeRun(run)}`];
    return [
      name.padEnd(width) + facts.filter(Boolean).join(' · '),
      ...details.flatMap((text) => (text ? ' '.repeat(width) + clip(text, 100) : [])),
    ];
  });
  return lines.map(plainLine).join('\n');
}

export const isPath = (word: string) => /^\.\.?$|[\\/]/.test(word);

/** The folder for a project's name, or for a path inside its repository. */
export function folderOf(project: string, cwd: string): string {
  if (!isPath(project)) return findProject(project).path;
  const path = resolve(cwd, expandHome(project));
  // `yah docs/plan.md` names a file, so the user forgot a command and does not want a session.
  if (isFolder(path)) return requireCheckout(path).root;
  throw new Refusal(`${path} is not a folder. \`yah --help\` lists the commands, and \`yah\` the projects.`);
}

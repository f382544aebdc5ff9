// Finds and ends the processes that yah started. A pid alone proves nothing, since the system hands it out again.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { quietly } from '../base/errors.ts';
import { isAlive } from '../base/processes.ts';

export interface ProcessId {
  pid: number;
  /** When it started, in the system's own terms. Empty where a sandbox refuses to list processes. */
  started: string;
}

interface LiveProcess extends ProcessId {
  parent: number;
  /** Its process group. 0 on Windows, which has none. */
  group: number;
  /** Windows does not show it, and macOS hides it for its own programs, such as `sh` and `sleep`. */
  environment: string;
}

const TERM_GRACE_MS = 3_000;
const LOOK_EVERY_MS = 1_000;

/** Each look reads the whole process table, so the pauses between looks grow longer. */
const beforeLook = (look: number) => sleep(Math.min(10 * 2 ** look, 200));

export async function identify(pid: number | undefined): Promise<ProcessId | undefined> {
  const among = process.platform === 'linux' ? linuxProcess(String(pid)) : await listProcesses([pid ?? 0]);
  const found = among.find((each) => each.pid === pid);
  return found && { pid: found.pid, started: found.started };
}

export async function isRunning(id: ProcessId): Promise<boolean> {
  const found = await identify(id.pid);
  return found !== undefined && isSame(found, id);
}

const isSame = (a: ProcessId, b: ProcessId) => a.pid === b.pid && (a.started === b.started || !a.started || !b.started);

/**
 * Which processes are meant: those with `NAME=value` in their environment, those named, all below either,
 * and all in a process group that one of these leads.
 */
export interface Family {
  mark: string;
  roots?: ProcessId[];
  /** The groups found so far, which each look updates. A group outlives its leader, and keeps its number meanwhile. */
  groups?: Set<number>;
}

/** Watches what a program starts, so that an orphan is known by its group. Answers with the function that ends them all. */
export function followFamily(mark: string, pid: number | undefined): () => Promise<boolean> {
  const family = identify(pid).then((root) => ({ mark, roots: root ? [root] : [], groups: new Set<number>() }));
  // Windows has no groups, and takes a second to list its processes.
  const looking = process.platform === 'win32' ? undefined : setInterval(() => family.then(findFamily), LOOK_EVERY_MS);
  return () => {
    clearInterval(looking);
    return family.then(endProcesses);
  };
}

/** Sends TERM before KILL, since `claude` then records its cost and ends its own tool shells. Answers whether any was alive. */
export async function endProcesses(family: Family): Promise<boolean> {
  const deadline = Date.now() + TERM_GRACE_MS;
  const known = [...(family.roots ?? [])];
  const { mark, groups = new Set<number>() } = family;
  const asked = new Set<number>();
  for (let look = 0; ; look++) {
    const members = await findFamily({ mark, groups, roots: known });
    if (members.length === 0 || Date.now() > deadline + TERM_GRACE_MS) return asked.size > 0;
    for (const member of members) {
      if (Date.now() > deadline) signal(member.pid, 'SIGKILL');
      if (asked.has(member.pid)) continue;
      // Remembered, because a child that cleared its environment cannot be traced once its parent is gone.
      known.push(member);
      asked.add(member.pid);
      signal(member.pid, 'SIGTERM');
    }
    await beforeLook(look);
  }
}

/** Waits for a family to finish by itself, and ends it after `patienceMs`. Answers whether any was alive. */
export async function waitThenEnd(family: Family, patienceMs: number): Promise<boolean> {
  const deadline = Date.now() + patienceMs;
  if ((await findFamily(family)).length === 0) return false;
  for (let look = 0; Date.now() < deadline && (await findFamily(family)).length > 0; look++) await beforeLook(look);
  await endProcesses(family);
  return true;
}

export async function findFamily({ mark, roots = [], groups = new Set() }: Family): Promise<LiveProcess[]> {
  const others = (await listProcesses(roots.map(({ pid }) => pid))).filter((each) => each.pid !== process.pid);
  // The number of a group that has ended may be handed out again.
  for (const group of groups) if (!others.some((each) => each.group === group)) groups.delete(group);
  const family = new Set(
    others.filter(
      (each) => each.environment.includes(mark) || groups.has(each.group) || roots.some((root) => isSame(root, each)),
    ),
  );
  for (const member of family) {
    // Windows keeps a dead parent's pid, so there a child must also be the younger.
    const isChild = (each: LiveProcess) =>
      each.parent === member.pid && (process.platform !== 'win32' || each.started >= member.started);
    if (member.group === member.pid) groups.add(member.group);
    for (const each of others) if (isChild(each) || groups.has(each.group)) family.add(each);
  }
  return [...family];
}

/** It may have ended by itself in the meantime. */
const signal = (pid: number, name: NodeJS.Signals) => quietly(() => process.kill(pid, name));

/** Where the system refuses a list, as macOS does inside Claude Code's sandbox, it has only those of `pids` that live. */
async function listProcesses(pids: number[]): Promise<LiveProcess[]> {
  if (process.platform === 'linux') return readdirSync('/proc').flatMap(linuxProcess);
  const script = `Get-CimInstance Win32_Process | % { '{0} {1} 0 {2:yyyyMMddHHmmssffffff}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate }`;
  // A start time is compared as text, so it must not change with the caller's language or time zone.
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, reject: false };
  const onWindows = process.platform === 'win32';
  const { failed, stdout } = await (onWindows
    ? execa('powershell', ['-NoProfile', '-Command', script], options)
    : execa('ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command='], options));
  if (failed)
    return pids
      .filter((pid) => isAlive(pid))
      .map((pid) => ({ pid, parent: 0, group: 0, started: '', environment: '' }));
  const row = onWindows ? /^(\d+) (\d+) (0) (\d+)/gm : /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)/gm;
  return [...stdout.matchAll(row)].map(([, pid, parent, group, started = '', environment = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started,
    environment,
  }));
}

function linuxProcess(name: string): LiveProcess[] {
  if (!/^\d+$/.test(name)) return [];
  const stat = readProcFile(name, 'stat');
  // The command's name comes before these fields, and may hold spaces and brackets.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const started = rest[16];
  if (started === undefined || state === 'Z') return [];
  const environment = readProcFile(name, 'environ');
  return [{ pid: Number(name), parent: Number(parent), group: Number(group), started, environment }];
}

/** Empty if the process has ended, or is another user's. */
const readProcFile = (pid: string, file: string) => quietly(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '';

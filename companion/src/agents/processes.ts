// Finds and ends the processes that yah started. A pid alone proves nothing, since the system hands it out again.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { quietly } from '../base/quietly.ts';

export interface ProcessId {
  pid: number;
  /** When it started, in the system's own terms. */
  started: string;
}

interface LiveProcess extends ProcessId {
  parent: number;
  /** Empty on Windows, which does not show it. */
  environment: string;
}

const TERM_GRACE_MS = 3_000;

/** Each look reads the whole process table, so they grow rarer. */
const beforeLook = (look: number) => sleep(Math.min(10 * 2 ** look, 200));

export async function identify(pid: number | undefined): Promise<ProcessId | undefined> {
  const among = process.platform === 'linux' ? linuxProcess(String(pid)) : await listProcesses();
  const found = among.find((each) => each.pid === pid);
  return found && { pid: found.pid, started: found.started };
}

export async function isRunning(id: ProcessId): Promise<boolean> {
  return (await identify(id.pid))?.started === id.started;
}

/** Where a pid means something. A container, a sandbox and their host can share a repository, and each has its own. */
export function pidSpace(): string {
  return quietly(() => readlinkSync('/proc/self/ns/pid')) ?? process.platform;
}

/** Which processes are meant: those with `NAME=value` in their environment, those named, and all below either. */
export interface Family {
  mark: string;
  roots?: ProcessId[];
}

/** Asks first, since `claude` then records its cost and ends its own tool shells. Answers whether any was alive. */
export async function endProcesses(family: Family): Promise<boolean> {
  const deadline = Date.now() + TERM_GRACE_MS;
  const known = [...(family.roots ?? [])];
  const asked = new Set<number>();
  for (let look = 0; ; look++) {
    const members = await findFamily({ mark: family.mark, roots: known });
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
export async function outwait(family: Family, patienceMs: number): Promise<boolean> {
  const deadline = Date.now() + patienceMs;
  if ((await findFamily(family)).length === 0) return false;
  for (let look = 0; Date.now() < deadline && (await findFamily(family)).length > 0; look++) await beforeLook(look);
  await endProcesses(family);
  return true;
}

export async function findFamily({ mark, roots = [] }: Family): Promise<LiveProcess[]> {
  const others = (await listProcesses()).filter((each) => each.pid !== process.pid);
  const family = new Set(
    others.filter(
      (each) =>
        each.environment.includes(mark) || roots.some((root) => root.pid === each.pid && root.started === each.started),
    ),
  );
  for (const member of family) {
    // Windows keeps a dead parent's pid, so there a child must also be the younger.
    const isChild = (each: LiveProcess) =>
      each.parent === member.pid && (process.platform !== 'win32' || each.started >= member.started);
    for (const child of others.filter(isChild)) family.add(child);
  }
  return [...family];
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended by itself in the meantime.
  }
}

async function listProcesses(): Promise<LiveProcess[]> {
  if (process.platform === 'linux') return readdirSync('/proc').flatMap(linuxProcess);
  if (process.platform === 'win32') {
    const script = `Get-CimInstance Win32_Process | % { '{0} {1} {2:yyyyMMddHHmmssffffff}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate }`;
    return fromListing(await execa('powershell', ['-NoProfile', '-Command', script]), /^(\d+) (\d+) (\d+)()/gm);
  }
  // A start time is compared as text, so it must not change with the caller's language or time zone.
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const listing = await execa('ps', ['-axEww', '-o', 'pid=,ppid=,state=,lstart=,command='], { env });
  return fromListing(listing, /^ *(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)/gm);
}

function fromListing(lister: { stdout: string }, row: RegExp): LiveProcess[] {
  return [...lister.stdout.matchAll(row)].map(([, pid, parent, started = '', environment = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    started,
    environment,
  }));
}

function linuxProcess(name: string): LiveProcess[] {
  if (!/^\d+$/.test(name)) return [];
  const stat = readProcFile(name, 'stat');
  // The command's name comes before these fields, and may hold spaces and brackets.
  const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const started = rest[17];
  if (started === undefined || state === 'Z') return [];
  return [{ pid: Number(name), parent: Number(parent), started, environment: readProcFile(name, 'environ') }];
}

function readProcFile(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has ended, or is another user's.
    return '';
  }
}

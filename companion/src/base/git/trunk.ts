import { join } from 'node:path';
import { readIfPresent } from '../files/read.ts';
import { isFile } from '../files/stat.ts';
import { type Checkout, USUAL_TRUNKS } from './checkout.ts';
import { gitLine } from './git.ts';

export interface Trunk {
  name: string;
  /** The remote's copy where there is one, since the local branch may be behind or ahead. */
  ref: string;
}

/**
 * The default branch: what origin's HEAD names, else the first usual trunk that exists, else git's own
 * `init.defaultBranch`. Never uses the network.
 */
export async function findTrunk({ root, commonDir }: Checkout): Promise<Trunk | undefined> {
  const usual = namedByOrigin(commonDir) ?? (await firstOf(root, ['HEAD', ...USUAL_TRUNKS]));
  if (usual) return usual;
  const configured = await gitLine(root, ['config', '--get', 'init.defaultBranch'], { accept: [1] });
  return configured ? firstOf(root, [configured]) : undefined;
}

/** A run asks at every step, so git is spared where its files give the answer. */
function namedByOrigin(commonDir: string): Trunk | undefined {
  const head = join(commonDir, 'refs/remotes/origin/HEAD');
  const [, ref, name] = readIfPresent(head)?.match(/^ref: (refs\/remotes\/origin\/(.+))/) ?? [];
  if (!ref || !name) return undefined;
  const exists = isFile(join(commonDir, ref)) || readIfPresent(join(commonDir, 'packed-refs'))?.includes(` ${ref}\n`);
  return exists ? { name, ref } : undefined;
}

async function firstOf(root: string, names: string[]): Promise<Trunk | undefined> {
  const candidates = ['refs/remotes/origin', 'refs/heads'].flatMap((folder) =>
    names.map((name) => `${folder}/${name}`),
  );
  const listed = await gitLine(root, ['for-each-ref', '--format=%(refname) %(symref)', ...candidates]);
  const targets = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  const found = candidates.find((candidate) => targets.has(candidate));
  if (!found) return undefined;
  const ref = targets.get(found) || found;
  return { name: ref.replace(/^refs\/(remotes\/origin|heads)\//, ''), ref };
}

import { type Checkout, USUAL_TRUNKS } from './checkout.ts';
import { gitLine } from './direct.ts';

export interface Trunk {
  name: string;
  /** The remote's copy where there is one, since the local branch may be behind or ahead. */
  ref: string;
}

/** The default branch: what origin's HEAD names, else the first usual trunk that exists. Never uses the network. */
export async function findTrunk({ root }: Checkout): Promise<Trunk | undefined> {
  const remote = USUAL_TRUNKS.map((name) => `refs/remotes/origin/${name}`);
  const candidates = ['refs/remotes/origin/HEAD', ...remote, ...USUAL_TRUNKS.map((name) => `refs/heads/${name}`)];
  const listed = await gitLine(root, ['for-each-ref', '--format=%(refname) %(symref)', ...candidates]);
  const targets = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  const found = candidates.find((candidate) => targets.has(candidate));
  if (!found) return undefined;
  const ref = targets.get(found) || found;
  return { name: ref.replace(/^refs\/(remotes\/origin|heads)\//, ''), ref };
}

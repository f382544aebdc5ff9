// Turns pull requests, their records and the last drawing into the map of one of them.
import { type Remembered, readMemory } from './memory.ts';
import type { FileChange, MapNode, PhaseMap } from './phase-map.ts';
import type { ProofRecord } from './proof.ts';
import type { PhaseRecord, RecordPhase } from './record.ts';

export interface MapPull {
  number: number;
  title: string;
  /** Branch names. */
  head: string;
  base: string;
  state: 'open' | 'merged' | 'closed';
  draft?: boolean;
  /** Its newest commit. */
  commit?: string;
  record?: PhaseRecord;
  changed?: FileChange[];
  unlisted?: number;
  /** The text that its map was last drawn in: its body and its status comment. */
  drawn?: string;
}

/** A pull request's map, with the proof that is drawn above it. */
export interface PullMap extends PhaseMap {
  proof?: ProofRecord;
  commit?: string;
}

/**
 * The map for `pull`, or undefined when it has no record and is in no stack.
 * `pulls` has every open pull request of the repository itself, and any ended ones that were read.
 */
export function mapOfPull(pull: MapPull, pulls: readonly MapPull[], trunks: readonly string[]): PullMap | undefined {
  if (trunks.includes(pull.head)) return undefined;
  const { record } = pull;
  const memory = readMemory(pull.drawn ?? '');
  const here: MapNode = { ...nodeOf(pull), here: true };
  // A pull request from one trunk into another is not a parent of everything that is based on its head.
  const others = pulls.filter(({ head, number }) => !trunks.includes(head) && number !== pull.number);
  const known = knownNodes(others, memory).filter(({ pr }) => pr !== pull.number);

  // Branch names get reused, so an ended pull request needs more than its name to count.
  const samePlan = others.filter((other) => record && other.record?.plan === record.plan);
  const related = new Set([...memory.map(({ pr }) => pr), ...samePlan.map(({ number }) => number)]);
  const live = known.filter(isLive);
  const ended = known.filter((node) => !isLive(node) && related.has(node.pr ?? 0));

  const own = record?.phases.find(({ label }) => label === record.phase);
  const candidates = [...live, ...ended];
  const phases = (record?.phases ?? []).map((phase) =>
    phaseNode(phase, phase === own ? here : pullOfPhase(phase, known, candidates)),
  );
  const liveBases = new Set([here, ...live].map(({ base }) => base));
  const stillStoodOn = known.filter(({ branch }) => liveBases.has(branch));
  const landed = ended.filter(({ status }) => status !== 'closed');
  const unplanned = oneForEachBranch([here, ...live, ...landed, ...stillStoodOn], phases);

  const formerBase = (node: MapNode) =>
    record?.phases.find(({ label }) => label === node.label)?.base ?? memory.find(({ pr }) => pr === node.pr)?.base;
  // With no record there are no phases, and the first node is this pull request.
  const nodes = connected(keepLandedParents([...phases, ...unplanned], formerBase), Math.max(1, phases.length));
  if (!record && nodes.length === 1) return undefined;
  const { changed, unlisted, commit } = pull;
  return { title: record?.plan, nodes, planned: own?.files, changed, unlisted, proof: record?.proof, commit };
}

/** Newest first. What was read now wins over what was remembered. */
function knownNodes(pulls: MapPull[], memory: Remembered[]): MapNode[] {
  const recalled = memory.map(({ fate, ...rest }): MapNode => ({ ...rest, status: fate ?? 'ended' }));
  const byNumber = new Map([...recalled, ...pulls.map(nodeOf)].map((node) => [node.pr, node]));
  return [...byNumber.values()].sort((a, b) => (b.pr ?? 0) - (a.pr ?? 0));
}

function nodeOf({ number, title, head, base, state, draft }: MapPull): MapNode {
  return { pr: number, title, branch: head, base, status: state === 'open' && draft ? 'draft' : state };
}

function isLive({ status }: MapNode): boolean {
  return status === 'open' || status === 'draft';
}

/** A record is as old as its pull request, so it lacks the numbers of later phases and of reopened ones. */
function pullOfPhase({ pr, branch }: RecordPhase, known: MapNode[], candidates: MapNode[]): MapNode | undefined {
  const numbered = pr ? known.find((node) => node.pr === pr) : undefined;
  if (numbered && numbered.status !== 'closed') return numbered;
  return candidates.find((node) => node.branch === branch) ?? numbered;
}

function phaseNode({ files: _, ...phase }: RecordPhase, pull: MapNode | undefined): MapNode {
  return { ...phase, status: phase.pr ? 'ended' : 'planned', ...pull, title: phase.title };
}

function oneForEachBranch(nodes: MapNode[], phases: MapNode[]): MapNode[] {
  const taken = new Set(phases.map(({ branch }) => branch));
  return nodes.filter(({ branch }) => !taken.has(branch) && taken.add(branch));
}

/** Draws a retargeted child on the parent that landed, unless it has since been stacked on something else. */
function keepLandedParents(nodes: MapNode[], formerBase: (node: MapNode) => string | undefined): MapNode[] {
  const byBranch = new Map(nodes.map((node) => [node.branch, node]));
  return nodes.map((node) => {
    if (byBranch.has(node.base)) return node;
    const former = byBranch.get(formerBase(node));
    const hasLanded = former?.branch !== undefined && (former.status === 'merged' || former.status === 'ended');
    return hasLanded ? { ...node, base: former.branch } : node;
  });
}

/** The first `seeds` nodes in their order, then all that is stacked on or under them, oldest first. */
function connected(nodes: MapNode[], seeds: number): MapNode[] {
  const found = new Set(nodes.slice(0, seeds));
  for (const { branch, base } of found) {
    for (const other of nodes) {
      if ((branch && other.base === branch) || (base && other.branch === base)) found.add(other);
    }
  }
  const phases = [...found].filter(({ label }) => label);
  const rest = [...found].filter(({ label }) => !label).sort((a, b) => (a.pr ?? 0) - (b.pr ?? 0));
  return [...phases, ...rest];
}

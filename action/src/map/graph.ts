import { clip, mermaidText } from './escape.ts';
import { type MapNode, type NodeStatus, nameOf, STATUS_WORDS, type StackRow } from './phase-map.ts';

/** Past this many boxes in a row, GitHub's column shrinks the text too far to read. */
const WIDEST_ROW = 5;

// Each sets both its fill and its text colour, so that it reads on the light and the dark theme.
const GREY = 'fill:#f6f8fa,stroke:#8c959f,color:#424a53';
const GREEN = 'fill:#dafbe1,stroke:#1a7f37,color:#0f5323';
const STYLES: Record<NodeStatus | 'here' | 'trunk', string> = {
  trunk: 'fill:#424a53,stroke:#424a53,color:#ffffff',
  here: 'fill:#0969da,stroke:#0550ae,color:#ffffff',
  planned: `${GREY},stroke-dasharray:4 3`,
  building: GREY,
  built: GREEN,
  draft: GREY,
  open: GREEN,
  merged: 'fill:#fbefff,stroke:#8250df,color:#512a97',
  closed: 'fill:#ffebe9,stroke:#cf222e,color:#82071e',
  ended: GREY,
};

/** The stack as a Mermaid flowchart that grows out of its trunks. Ids are made up, so no name is ever syntax. */
export function stackGraph(rows: StackRow[]): string {
  const trunks = [...new Set(rows.flatMap(({ node, parent }) => (!parent && node.base ? [node.base] : [])))];
  const ids = new Map<MapNode | string | undefined, string>([
    ...trunks.map((trunk, index) => [trunk, `t${index}`] as const),
    ...rows.map(({ node }, index) => [node, `n${index}`] as const),
  ]);
  const styleOf = (node: MapNode) => (node.here ? 'here' : node.status);
  const styles = new Set(['trunk' as const, ...rows.map(({ node }) => styleOf(node))]);
  const edges = rows.flatMap(({ node, parent }) => {
    const from = ids.get(parent ?? node.base);
    return from ? [`${from} ${node.status === 'planned' ? '-.->' : '-->'} ${ids.get(node)}`] : [];
  });
  return [
    '```mermaid',
    `flowchart ${longestChain(rows) < WIDEST_ROW ? 'LR' : 'TB'}`,
    ...trunks.map((trunk) => `${ids.get(trunk)}(["${mermaidText(clip(trunk, 40)) || '?'}"]):::trunk`),
    ...rows.map(({ node }) => `${ids.get(node)}("${labelOf(node)}"):::${styleOf(node)}`),
    ...edges,
    ...[...styles].map((style) => `classDef ${style} ${STYLES[style]}`),
    '```',
  ].join('\n');
}

function labelOf(node: MapNode): string {
  const state = node.here ? 'you are here' : STATUS_WORDS[node.status];
  const facts = mermaidText(node.pr ? `#${node.pr} · ${state}` : state);
  return `<b>${mermaidText(clip(nameOf(node), 40))}</b><br>${facts}`;
}

function longestChain(rows: StackRow[]): number {
  const depths = new Map<MapNode | undefined, number>();
  for (const { node, parent } of rows) depths.set(node, (depths.get(parent) ?? 0) + 1);
  return Math.max(...depths.values());
}

import { clip, mermaidText } from './escape.ts';
import { around, type MapNode, type NodeStatus, nameOf, STATUS_WORDS, type StackRow } from './phase-map.ts';

// GitHub shrinks a graph to its column, so a longer chain loses its titles, and then its far ends.
const LONGEST_WITH_TITLES = 4;
const LONGEST_DRAWN = 8;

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
export function stackGraph(stack: StackRow[]): string {
  const length = longestChain(stack);
  const rows = length > LONGEST_DRAWN ? around(stack, LONGEST_DRAWN, ({ node }) => node.here) : stack;
  const ids = new Map<MapNode | string | undefined, string>(rows.map(({ node }, index) => [node, `n${index}`]));
  const trunks = [...new Set(rows.flatMap(({ node, parent }) => (!ids.has(parent) && node.base ? [node.base] : [])))];
  for (const [index, trunk] of trunks.entries()) ids.set(trunk, `t${index}`);
  const labelOf = length > LONGEST_WITH_TITLES ? shortLabel : titledLabel;
  const styleOf = (node: MapNode) => (node.here ? 'here' : node.status);
  const styles = new Set(['trunk' as const, ...rows.map(({ node }) => styleOf(node))]);
  const edges = rows.flatMap(({ node, parent }) => {
    const from = ids.get(parent) ?? ids.get(node.base);
    return from ? [`${from} ${node.status === 'planned' ? '-.->' : '-->'} ${ids.get(node)}`] : [];
  });
  return [
    '```mermaid',
    'flowchart LR',
    ...trunks.map((trunk) => `${ids.get(trunk)}(["${mermaidText(clip(trunk, 40)) || '?'}"]):::trunk`),
    ...rows.map(({ node }) => `${ids.get(node)}("${labelOf(node)}"):::${styleOf(node)}`),
    ...edges,
    ...[...styles].map((style) => `classDef ${style} ${STYLES[style]}`),
    '```',
  ].join('\n');
}

function titledLabel(node: MapNode): string {
  return label(nameOf(node), node.pr ? `#${node.pr} · ${stateOf(node)}` : stateOf(node));
}

function shortLabel(node: MapNode): string {
  return label([node.label, node.pr && `#${node.pr}`].filter(Boolean).join(' · '), stateOf(node));
}

function label(name: string, facts: string): string {
  return `<b>${mermaidText(clip(name, 40))}</b><br>${mermaidText(facts)}`;
}

function stateOf({ here, status }: MapNode): string {
  return here ? 'you are here' : STATUS_WORDS[status];
}

function longestChain(rows: StackRow[]): number {
  const depths = new Map<MapNode | undefined, number>();
  for (const { node, parent } of rows) depths.set(node, (depths.get(parent) ?? 0) + 1);
  return Math.max(...depths.values());
}

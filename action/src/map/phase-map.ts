// The phase map as plain nodes. It knows nothing of GitHub or STATE.md, so both sides draw from it.

export interface FileChange {
  /** New, changed, removed or renamed. */
  change: '+' | '~' | '-' | '>';
  path: string;
  /** A renamed file's old path. */
  from?: string;
  note?: string;
}

export const STATUS_WORDS = {
  planned: 'planned',
  building: 'in progress',
  built: 'done',
  draft: 'draft',
  open: 'open',
  merged: 'merged',
  closed: 'closed',
  /** Its pull request is not open, and whether it merged was not read. */
  ended: 'no longer open',
} as const;

export type NodeStatus = keyof typeof STATUS_WORDS;

export interface MapNode {
  label?: string;
  title: string;
  branch?: string;
  /** The node with this branch is its parent. With no base, the node before it is. */
  base?: string;
  status: NodeStatus;
  pr?: number;
  after?: string;
  doneWhen?: string;
  tier?: string;
  verified?: string;
  here?: boolean;
}

export interface PhaseMap {
  title?: string;
  nodes: MapNode[];
  /** The files that the plan gives for the `here` node. */
  planned?: FileChange[];
  /** The files that it really changes. Absent until it has commits. */
  changed?: FileChange[];
  /** How many more it changes than `changed` lists. */
  unlisted?: number;
}

export interface StackRow {
  node: MapNode;
  /** Absent when the node stands on a trunk. */
  parent?: MapNode;
  /** Tree lines for the node's first line, and for its further lines. A plain chain has none. */
  indent: string;
  indentBelow: string;
}

/** Every node once, bottom-up, each followed by what is stacked on it. */
export function stackRows(nodes: MapNode[]): StackRow[] {
  const byBranch = new Map(nodes.map((node) => [node.branch, node]));
  const children = new Map<MapNode | undefined, MapNode[]>();
  for (const [index, node] of nodes.entries()) {
    const parent = node.base === undefined ? nodes[index - 1] : byBranch.get(node.base);
    children.set(parent, [...(children.get(parent) ?? []), node]);
  }

  const rows = new Map<MapNode, StackRow>();
  const place = (siblings: MapNode[], parent: MapNode | undefined, indent: string) => {
    for (const [index, node] of siblings.entries()) {
      if (rows.has(node)) continue;
      const [fork, below] = siblings.length === 1 ? ['', ''] : branchLines(index === siblings.length - 1);
      rows.set(node, { node, parent, indent: indent + fork, indentBelow: indent + below });
      place(children.get(node) ?? [], node, indent + below);
    }
  };
  place(children.get(undefined) ?? [], undefined, '');
  // Branches based on each other in a circle reach no trunk.
  for (const node of nodes) place([node], undefined, '');
  return [...rows.values()];
}

export function branchLines(isLast: boolean): [string, string] {
  return isLast ? ['└─ ', '   '] : ['├─ ', '│  '];
}

/** At most `count` neighbouring items, with the first that `isHere` near their middle. */
export function around<T>(items: T[], count: number, isHere: (item: T) => boolean | undefined): T[] {
  const start = Math.max(0, Math.min(items.findIndex(isHere) - Math.floor(count / 2), items.length - count));
  return items.slice(start, start + count);
}

export function nameOf({ label, title }: MapNode): string {
  return [label, title].filter(Boolean).join(' ');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

// The phase map for a terminal, or for a model's context.
import { clip, plainLine } from './escape.ts';
import { fileLines } from './file-tree.ts';
import { type MapNode, type NodeStatus, nameOf, type PhaseMap, STATUS_WORDS, stackRows } from './phase-map.ts';

export { fileLines };

const MARKS: Record<NodeStatus, string> = {
  planned: '○',
  building: '◐',
  built: '●',
  draft: '◐',
  open: '●',
  merged: '✓',
  closed: '✗',
  ended: '·',
};

/** One line for each phase, cut to `width`. What it changes once merged comes last, so that is what gets cut. */
export function stackLines({ nodes }: PhaseMap, width = 120): string[] {
  return stackRows(nodes).map(({ node, indent }) =>
    clip(plainLine(`${indent}${summaryOf(node)}${outcomeOf(node) ? ` · ${outcomeOf(node)}` : ''}`), width),
  );
}

export function mapAsText(map: PhaseMap): string {
  const stack = stackRows(map.nodes).flatMap(({ node, parent, indent, indentBelow }) => {
    const onTrunk = !parent && node.base ? ` on ${node.base}` : '';
    const details = [outcomeOf(node), node.tier && `risk: ${node.tier}`, node.verified && `verified: ${node.verified}`];
    return [
      indent + summaryOf(node, onTrunk),
      ...details.filter(Boolean).map((detail) => `${indentBelow}    ${detail}`),
    ];
  });
  const files = fileLines(map);
  const here = map.nodes.find((node) => node.here);
  const heading = `${map.changed ? 'Files changed' : 'Files planned'}${here?.label ? ` in ${here.label}` : ''}:`;
  const lines = [...(map.title ? [map.title] : []), ...stack, ...(files.length > 0 ? ['', heading, ...files] : [])];
  return lines.map(plainLine).join('\n');
}

function summaryOf(node: MapNode, onTrunk = ''): string {
  const name = `${MARKS[node.status]} ${clip(nameOf(node), 60)}${node.here ? ' ← you are here' : ''}`;
  const facts = [STATUS_WORDS[node.status], node.pr && `PR #${node.pr}`, node.branch && node.branch + onTrunk];
  return [name, ...facts.filter(Boolean)].join(' · ');
}

function outcomeOf({ after, doneWhen }: MapNode): string | undefined {
  return after ? `after: ${after}` : doneWhen && `done when: ${doneWhen}`;
}

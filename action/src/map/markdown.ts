// The phase map as GitHub shows it.
import { clip, codeBlock, inlineProse, inlineText } from './escape.ts';
import { fileLines, fileSummary } from './file-tree.ts';
import { stackGraph } from './graph.ts';
import { printMemory } from './memory.ts';
import {
  around,
  type MapNode,
  type NodeStatus,
  nameOf,
  type PhaseMap,
  STATUS_WORDS,
  type StackRow,
  stackRows,
} from './phase-map.ts';
import { proofAsMarkdown } from './proof.ts';
import type { PullMap } from './pulls.ts';
import { withSection } from './section.ts';

/** GitHub takes 65,536 characters. The rest is room for the author to go on typing. */
const TEXT_BUDGET = 60_000;
/** A longer tree starts folded. */
const LONGEST_UNFOLDED = 30;

const SHORT_STACK = 12;
const HERE = '📍&nbsp;<i>you are here</i>';

interface Detail {
  rows: number;
  files: number;
  graph: boolean;
  /** The longest that a title or an outcome may be. */
  words: number;
}

const DETAILS: Detail[] = [
  { rows: 60, files: 300, graph: true, words: 300 },
  { rows: 60, files: 60, graph: true, words: 160 },
  { rows: 25, files: 20, graph: false, words: 120 },
  { rows: 7, files: 0, graph: false, words: 60 },
  { rows: 1, files: 0, graph: false, words: 60 },
];

const ICONS: Record<NodeStatus, string> = {
  planned: '⚪',
  building: '🟡',
  built: '🟢',
  draft: '🟡',
  open: '🟢',
  merged: '🟣',
  closed: '🔴',
  ended: '⚫',
};

/** The body with its map drawn, redrawn or taken out. Only the map is ever shortened, if need be to nothing. */
export function bodyWithMap(body: string, map: PullMap | undefined): string {
  // The companion opens a description with the done-when.
  const isSaid = withSection(body, 'map', undefined).includes('**Done when:** ');
  const nodes =
    map?.nodes.map((node) => (isSaid && node.here && node.after ? { ...node, doneWhen: undefined } : node)) ?? [];
  const drawn = map && fitMap({ ...map, nodes }, (markdown) => withSection(body, 'map', `---\n\n${markdown}`));
  return drawn ?? withSection(body, 'map', undefined);
}

/** The text that `place` makes of the most detailed map that keeps it within the budget. */
export function fitMap(map: PullMap, place: (markdown: string) => string): string | undefined {
  for (const detail of DETAILS) {
    const text = place(mapAsMarkdown(map, detail));
    if (text.length <= TEXT_BUDGET) return text;
  }
  return undefined;
}

export function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => ':--'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The stack on one line, for where the whole map is close by. */
export function shortStack({ nodes }: PhaseMap): string {
  const all = stackRows(nodes);
  const rows = around(all, SHORT_STACK, ({ node }) => node.here);
  const steps = rows.map(({ node, parent }, index) => {
    const name = [node.label && inlineText(clip(node.label, 20)), node.pr && `#${node.pr}`]
      .filter(Boolean)
      .join('&nbsp;');
    const step = `${ICONS[node.status]}&nbsp;${node.here ? `<b>${name}</b> ${HERE}` : name}`;
    // An arrow says that it stands on the one before.
    return index === 0 ? step : `${parent === rows[index - 1]?.node ? '→' : '·'} ${step}`;
  });
  const more = all.length > rows.length ? ` and ${all.length - rows.length} more` : '';
  // The note of the stack is repeated here, where it outlives an author who replaces the whole description.
  return `**Stack:** ${steps.join(' ')}${more}\n\n${printMemory(all.map(({ node }) => node))}`;
}

function mapAsMarkdown(map: PullMap, detail: Detail): string {
  const all = stackRows(map.nodes);
  const rows = around(all, detail.rows, ({ node }) => node.here);
  const hidden = all.length - rows.length;
  return [
    map.proof && detail.rows > 1 && proofAsMarkdown(map.proof, map.commit),
    headingOf(map, all),
    detail.graph && all.length > 1 && stackGraph(rows),
    stackTable(rows, detail),
    hidden > 0 && `<sub>${hidden} more in this stack, left out for room.</sub>`,
    hereFacts(map, detail),
    fileBlock(map, detail),
    detail.rows > 1 && printMemory(all.map(({ node }) => node)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function headingOf({ title, nodes }: PhaseMap, rows: StackRow[]): string {
  const members = title === undefined ? rows.map(({ node }) => node) : nodes.filter(({ label }) => label);
  const place = `${members.findIndex(({ here }) => here) + 1} of ${members.length}`;
  if (title === undefined) return `### Stack · pull request ${place}`;
  return `### ${inlineProse(clip(title, 120)) || 'Plan'} · phase ${place}`;
}

function stackTable(rows: StackRow[], { words }: Detail): string {
  const hasOutcomes = rows.some(({ node }) => node.after || node.doneWhen);
  const cells = rows.map(({ node, parent }, index) => [
    nameCell(node, parent === rows[index - 1]?.node || index === 0 ? undefined : (parent?.label ?? node.base), words),
    node.pr ? `#${node.pr}` : '',
    `${ICONS[node.status]}&nbsp;${STATUS_WORDS[node.status]}`,
    ...(hasOutcomes ? [outcomeCell(node, words)] : []),
  ]);
  const kind = rows.some(({ node }) => node.label) ? 'Phase' : 'Change';
  return table([kind, 'PR', 'Status', ...(hasOutcomes ? ['After it merges'] : [])], cells);
}

/** `standsOn` is given where the stack forks, since there the row above is not the parent. */
function nameCell(node: MapNode, standsOn: string | undefined, words: number): string {
  const name = inlineProse(clip(nameOf(node), Math.min(words, 120)));
  const notes = [
    node.branch && inlineText(clip(node.branch, words)),
    standsOn && `on ${inlineText(clip(standsOn, words))}`,
    node.tier && `${inlineText(clip(node.tier, 20))} risk`,
  ].filter(Boolean);
  const title = node.here ? `<b>${name}</b> ${HERE}` : name;
  return notes.length > 0 ? `${title}<br><sub>${notes.join(' · ')}</sub>` : title;
}

function outcomeCell({ after, doneWhen }: MapNode, words: number): string {
  if (after) return inlineProse(clip(after, words));
  return doneWhen ? `<i>Done when:</i> ${inlineProse(clip(doneWhen, words))}` : '';
}

function hereFacts({ nodes, proof }: PullMap, { words }: Detail): string {
  const here = nodes.find((node) => node.here);
  // With no after line, the table already shows the done-when.
  const facts = { 'Done when': here?.after && here.doneWhen, Verified: !proof && here?.verified };
  return Object.entries(facts)
    .flatMap(([name, fact]) => (fact ? `**${name}:** ${inlineProse(clip(fact, words))}` : []))
    .join('<br>');
}

function fileBlock(map: PhaseMap, { files }: Detail): string {
  const lines = fileLines(map, files);
  if (lines.length === 0) return '';
  if (files === 0) return `<sub>${fileSummary(map)}. The tree is left out for room.</sub>`;
  const open = lines.length <= LONGEST_UNFOLDED ? ' open' : '';
  // As a diff, GitHub colours the new files green and the removed ones red.
  return `<details${open}><summary>${fileSummary(map)}</summary>\n\n${codeBlock(lines.join('\n'), 'diff')}\n\n</details>`;
}

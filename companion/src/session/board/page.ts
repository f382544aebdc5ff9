// The board as one HTML page, which has no script and fetches nothing.
import { plainLine } from '../../../../action/src/map/escape.ts';
import { localMinute } from '../../base/text/time.ts';
import { type Board, type Card, costOf, describeSpend, pullOf, toneOf } from './board.ts';

const STYLE = `
:root { color-scheme: light dark; --page: #fff; --lane: #f3f5f7; --card: #fff; --edge: #d1d9e0; --ink: #1f2328;
  --quiet: #59636e; --good: #1a7f37; --waiting: #8a5c00; --bad: #cf222e; --accent: #0969da }
@media (prefers-color-scheme: dark) { :root { --page: #0d1117; --lane: #151b23; --card: #212830; --edge: #3d444d;
  --ink: #f0f6fc; --quiet: #a5adb8; --good: #56d364; --waiting: #e3b341; --bad: #ff7b72; --accent: #6cb6ff } }
body { margin: 0; padding: 24px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif;
  overflow-wrap: anywhere }
h1 { margin: 0; font-size: 22px }
header p, footer { margin: 4px 0; color: var(--quiet) }
meter { width: 160px; margin-right: 8px }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(200px, 1fr)); gap: 12px; margin: 20px 0 12px }
section { padding: 10px; border-radius: 10px; background: var(--lane) }
h2 { margin: 0 2px; font-size: 13px; color: var(--quiet) }
article { margin-top: 10px; padding: 10px 12px; border: 1px solid var(--edge); border-radius: 8px; background: var(--card) }
article.here { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent) }
h3 { margin: 0; font-size: 14px }
h3 span { color: var(--quiet) }
article p { margin: 6px 0 0 }
.tag { display: inline-block; padding: 0 8px; border: 1px solid var(--edge); border-radius: 10px; font-size: 12px }
a, .here .tag:last-child { color: var(--accent) }
ul { margin: 0; padding: 0; list-style: none; font-size: 13px }
li { margin-top: 4px }
.plain, summary { color: var(--quiet); font-size: 13px }
summary { margin-top: 4px; cursor: pointer }
.good { color: var(--good) } .good::before { content: "✓ " }
.waiting { color: var(--waiting) } .waiting::before { content: "○ " }
.bad { color: var(--bad) } .bad::before { content: "✕ " }
code { font-size: 12px }`;

class Markup {
  constructor(readonly source: string) {}
}
type Piece = Markup | string | number | false | undefined | Piece[];

/** Whatever is put in stays text, unless this function made it. */
function html(parts: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(pieces[index])).join(''));
}

function sourceOf(piece: Piece): string {
  if (piece instanceof Markup) return piece.source;
  if (Array.isArray(piece)) return piece.map(sourceOf).join('');
  if (piece === false || piece === undefined) return '';
  return plainLine(String(piece)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function boardAsPage({ project, plan, columns, spend, notes, at }: Board): string {
  const limit = spend.appetite?.dollars;
  const meter =
    limit !== undefined &&
    html`<meter value="${spend.usd}" max="${limit}" high="${limit * 0.8}" optimum="0" aria-label="Appetite used"></meter>`;
  const lanes = columns.map(
    ({ name, cards }) => html`<section><h2>${name} (${cards.length})</h2>${cards.map(cardOf)}</section>\n`,
  );
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${plan ?? project}</title>
<style>${new Markup(STYLE)}</style>
<header><h1>${plan ?? project}</h1>${plan && html`<p>${meter}${describeSpend(spend)}</p>`}${notes.map((note) => html`<p>${note}</p>`)}</header>
<main>${lanes}</main>
<footer>${project}, as of ${localMinute(at)}</footer>
</html>
`.source;
}

function cardOf(card: Card): Markup {
  const { label, title, kind, here, pull, facts, gates } = card;
  const link =
    pull?.url && /^https?:\/\//.test(pull.url) ? html`<a href="${pull.url}">${pullOf(card)}</a>` : pullOf(card);
  const tags = [kind, link, here && 'you are here']
    .filter(Boolean)
    .map((tag) => html`<span class="tag">${tag}</span> `);
  const passed = gates.filter((gate) => gate.kind === 'pass').length;
  const rows = gates.map(
    (gate) =>
      html`<li class="${toneOf(gate)}">${gate.name}: ${prose(gate.kind === 'pass' ? gate.reason : gate.clears)}</li>`,
  );
  return html`<article class="${here && 'here'}"><h3>${label && html`<span>${label}</span> `}${title}</h3>
${tags.length > 0 && html`<p>${tags}</p>`}
<ul>${facts.map(({ text, tone }) => html`<li class="${tone}">${prose(text)}</li>`)}</ul>
${gates.length > 0 && html`<details><summary>${passed} of ${gates.length} gates pass</summary><ul>${rows}</ul></details>`}
${costOf(card) && html`<p class="plain">${costOf(card)}</p>`}</article>`;
}

/** The gates put names in backticks. */
function prose(text: string): Piece {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

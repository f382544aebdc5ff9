// The board as HTML: one page to save, which has no script and fetches nothing, and the pieces of the live page.
import { plainLine } from '../../../../action/src/map/escape.ts';
import { localMinute, localTime } from '../../base/text/time.ts';
import { counted } from '../../base/text/wording.ts';
import type { TraceEntry } from '../../run/records/log.ts';
import {
  type Board,
  type Card,
  cardsOf,
  costOf,
  describeSpend,
  type Fact,
  otherNotes,
  type ProofView,
  pullOf,
  toneOf,
} from './board.ts';
import { STYLE } from './style.ts';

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

function page(title: string, head: Markup, body: Markup): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${head}
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
${body}
</html>
`.source;
}

export function boardAsPage(board: Board): string {
  return page(
    board.plan ?? board.project,
    html`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    html`${boardOf(board, false)}<footer>${board.project}, as of ${localMinute(board.at)}</footer>`,
  );
}

export function livePage(board: Board, version: string): string {
  return page(
    titleOf(board),
    html`<script src="follow.js" defer></script>`,
    html`<div id="board" data-version="${version}">${boardOf(board, true)}</div>
<p id="offline" role="alert" hidden>This page no longer follows the run. Start yah board --live again, and open its new address.</p>
<dialog id="sheet" aria-labelledby="head"><div><button id="close" aria-label="Close">×</button><div id="head"></div>
<h4>Log</h4><div id="scroller" tabindex="0"><ol id="log"></ol></div></div></dialog>`,
  );
}

/** A tab in the background still shows that something waits for its reader. */
export function titleOf({ plan, project, columns }: Board): string {
  const waiting = columns.find(({ name }) => name === 'Needs you')?.cards.length;
  return `${waiting ? `(${waiting}) ` : ''}${plan ?? project}`;
}

export const boardAsMarkup = (board: Board) => boardOf(board, true).source;

const idOf = (column: string) => column.toLowerCase().replace(' ', '-');

function boardOf(board: Board, isLive: boolean): Markup {
  const { project, plan, columns, spend, run } = board;
  const limit = spend.appetite?.dollars;
  const meter =
    limit !== undefined &&
    html`<meter value="${spend.usd}" max="${limit}" high="${limit * 0.8}" optimum="0" aria-label="Appetite used"></meter>`;
  const progress = columns
    .flatMap(({ name, cards }) => cards.flatMap(({ position }) => (position ? { position, name } : [])))
    .sort((a, b) => a.position - b.position)
    .map(({ name }) => html`<i class="${idOf(name)}"></i>`);
  const header = [
    html`<h1>${plan ?? project}</h1>`,
    plan && html`<div class="progress" aria-hidden="true">${progress}</div><p>${meter}${describeSpend(spend)}</p>`,
    run && html`<p class="${run.tone}">${prose(run.text)}</p>`,
    otherNotes(board).map((note) => html`<p>${prose(note)}</p>`),
    isLive &&
      html`<p id="hint">Choose a phase for its log, proof and pictures, or read <a href="#log=">the whole log</a>.</p>`,
  ];
  const lanes = columns.map(
    ({ name, cards }) =>
      html`<section id="${idOf(name)}"><h2>${name} (${cards.length})</h2>${cards.map((card) => cardOf(card, isLive))}</section>`,
  );
  return html`<header>${header}</header>\n<main>${lanes}</main>`;
}

function cardOf(card: Card, isLive: boolean): Markup {
  const { label, here, step } = card;
  const name = isLive && label ? html`<a href="#log=${encodeURIComponent(label)}">${nameOf(card)}</a>` : nameOf(card);
  const id = label && html` id="phase-${label}"`;
  return html`<article${id} class="${here && 'here '}${step && 'active'}"><h3>${name}</h3>${bodyOf(card)}</article>`;
}

const nameOf = ({ label, title }: Card) => html`${label && html`<span>${label}</span> `}${title}`;
const listOf = (facts: Fact[]) =>
  html`<ul>${facts.map(({ text, tone }) => html`<li class="${tone}">${prose(text)}</li>`)}</ul>`;

function bodyOf(card: Card): Piece {
  const { kind, here, pull, facts, gates } = card;
  const link =
    pull?.url && /^https?:\/\//.test(pull.url) ? html`<a href="${pull.url}">${pullOf(card)}</a>` : pullOf(card);
  const tags = [kind, link, here && 'you are here']
    .filter(Boolean)
    .map((tag) => html`<span class="tag">${tag}</span> `);
  const passed = gates.filter((gate) => gate.kind === 'pass').length;
  const rows = gates.map((gate) => ({
    text: `${gate.name}: ${gate.kind === 'pass' ? gate.reason : gate.clears}`,
    tone: toneOf(gate),
  }));
  return [
    tags.length > 0 && html`<p>${tags}</p>`,
    listOf(facts),
    gates.length > 0 &&
      html`<details><summary>${passed} of ${gates.length} gates pass</summary>${listOf(rows)}</details>`,
    costOf(card) && html`<p class="plain">${costOf(card)}</p>`,
  ];
}

/** What stands above a phase's log. The empty label is the whole run. */
export function phaseAsMarkup(board: Board, label: string): string {
  if (label === '') return html`<h2>The whole log</h2>${listOf(board.run ? [board.run] : [])}`.source;
  const card = cardsOf(board).find((each) => each.label === label);
  if (!card) return html`<h2>${label}</h2><p>The plan has no such phase.</p>`.source;
  const { proof } = card;
  const facts = card.facts.filter(({ text }) => text !== proof?.headline.text);
  return html`<h2>${nameOf(card)}</h2><div>${bodyOf({ ...card, facts })}</div>${proof && proofOf(proof)}`.source;
}

function proofOf({ commit, headline, details, pictures }: ProofView): Markup {
  const figures = pictures.map((name, index) => {
    const url = `picture?${new URLSearchParams({ commit, index: String(index) })}`;
    return html`<a href="${url}" target="_blank"><img src="${url}" alt="">${name}</a>`;
  });
  const shown = figures.length > 0 && html`<h4>Pictures</h4><div class="pictures">${figures}</div>`;
  return html`<h4>Proof</h4>${listOf([headline, ...details])}${shown}`;
}

/** `skipped` counts the entries before these that are not sent. */
export function logAsMarkup(entries: TraceEntry[], skipped: number): string {
  const rows = entries.map(({ at, text, isDetail }) => {
    const time = at !== undefined && html`<time title="${localMinute(at)}">${localTime(at).slice(11)}</time>`;
    const lines = text.split('\n').map((line, index) => html`${index > 0 && html`<br>`}${line}`);
    return html`<li class="${isDetail && 'detail'}">${time}<span>${lines}</span></li>`;
  });
  const gap = `${counted(skipped, 'earlier line')} left out. The runs folder in yah's data folder has them all.`;
  return html`${skipped > 0 && html`<li class="detail">${gap}</li>`}${rows}`.source;
}

/** The gates put names in backticks. */
function prose(text: string): Piece {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

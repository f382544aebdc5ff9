// The live page's script. It changes only what has changed, so scrolling, selection, focus and open details all stay.
import type { BoardUpdate, PhaseUpdate } from '../updates.ts';

const POLL_MS = 1_000;
/** How near the end of the log a reader must be for it to follow new lines. */
const FOLLOW_WITHIN_PX = 40;

const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const [board, head, log, scroller, offline] = [
  byId('board'),
  byId('head'),
  byId('log'),
  byId('scroller'),
  byId('offline'),
];
const sheet = byId<HTMLDialogElement>('sheet');
let version = board.dataset.version ?? '';
/** The phase that is open, which the address holds so that a reload or a link keeps it. */
let opened: { label: string; cursor: string } | undefined;

async function ask<T>(route: string, query: Record<string, string>): Promise<T> {
  const response = await fetch(`${route}?${new URLSearchParams(query)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function parsed(markup: string): DocumentFragment {
  const template = document.createElement('template');
  template.innerHTML = markup;
  return template.content;
}

const idOf = (node: Node) => (node instanceof Element ? node.id : '');

/** Makes the children of `old` the same as those of `fresh`. Children are paired by id, or else by their order. */
function patch(old: Node, fresh: Node): void {
  const wanted = [...fresh.childNodes];
  const unpaired = [...old.childNodes];
  const pairs = wanted.map((node) => {
    const at = unpaired.findIndex((each) => each.nodeName === node.nodeName && idOf(each) === idOf(node));
    return { node, kept: at < 0 ? undefined : unpaired.splice(at, 1)[0] };
  });
  for (const node of unpaired) node.remove();
  for (const [index, { node, kept }] of pairs.entries()) {
    if (old.childNodes[index] !== kept || !kept) old.insertBefore(kept ?? node, old.childNodes[index] ?? null);
    if (!kept || kept.isEqualNode(node)) continue;
    if (kept instanceof Element && node instanceof Element) {
      // Whether details are open is the reader's choice.
      for (const name of kept.getAttributeNames())
        if (name !== 'open' && !node.hasAttribute(name)) kept.removeAttribute(name);
      for (const { name, value } of node.attributes)
        if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
      patch(kept, node);
    } else kept.nodeValue = node.nodeValue;
  }
}

async function updateBoard(): Promise<void> {
  const update = await ask<BoardUpdate>('board', { version });
  version = update.version;
  if (update.board) patch(board, parsed(update.board));
  if (update.title) document.title = update.title;
}

async function updatePhase(): Promise<void> {
  const asked = opened;
  if (!asked) return;
  const update = await ask<PhaseUpdate>('phase', asked);
  // The reader has moved on, or another request got there first.
  if (asked !== opened) return;
  opened = { ...asked, cursor: update.cursor };
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < FOLLOW_WITHIN_PX;
  patch(head, parsed(update.head));
  if (update.isLogNew) log.replaceChildren();
  log.append(parsed(update.log));
  if (isAtEnd && update.log) scroller.scrollTop = scroller.scrollHeight;
}

function followAddress(): void {
  const label = new URLSearchParams(location.hash.slice(1)).get('log');
  opened = label === null ? undefined : { label, cursor: '' };
  if (!opened) {
    sheet.close();
    return;
  }
  head.replaceChildren();
  log.replaceChildren();
  if (!sheet.open) sheet.showModal();
  updatePhase().catch(() => {});
}

async function poll(): Promise<void> {
  try {
    if (!document.hidden) await Promise.all([updateBoard(), updatePhase()]);
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

addEventListener('hashchange', followAddress);
sheet.addEventListener('close', () => {
  if (sheet.open) return;
  opened = undefined;
  history.replaceState(null, '', location.pathname);
});
sheet.addEventListener('click', ({ target }) => {
  if (target === sheet || target === byId('close')) sheet.close();
});
followAddress();
setTimeout(poll, POLL_MS);

// A board with a card in every column.

import { emptyState } from '../../../companion/src/plan/state.ts';
import { type Board, columnsFor } from '../../../companion/src/session/board/board.ts';

export const HOSTILE = '</h3><img src=x onerror="document.title=1"><script>document.title=1</script> &amp; \x1b[2J';

const pull = (number: number, state: string, more = {}) => ({ number, state, failed: [], ...more });
const gates = [
  { name: 'phase', kind: 'pass', reason: 'Verified: lint, test.' },
  { name: 'checks', kind: 'refuse', reason: '`e2e` failed.', clears: 'Fix it, or run it again.' },
  { name: 'judge', kind: 'wait', reason: 'The judge is on its way.', clears: 'Its verdict.' },
];

export function sampleBoard(title = 'Refunds'): Board {
  const stack = [
    { title: 'Cart API', status: 'closed', kind: 'feature', pull: pull(11, 'merged') },
    { title: 'Is a queue fast enough?', status: 'closed', kind: 'spike', ahead: 2 },
    { title: 'Payment form', status: 'closed', kind: 'feature', pull: pull(12, 'open') },
    { title: 'Receipts', status: 'closed', pull: pull(13, 'open', { checks: 'pass', review: 'approved' }) },
    {
      title: 'Round the tax once',
      status: 'doing',
      kind: 'fix',
      next: { text: 'Test a basket of three items' },
      subtasks: [{ status: 'closed' }, { status: 'open' }],
    },
    { title: 'Apple Pay', status: 'doing', next: { text: 'NEEDS-HUMAN: Which merchant id?' } },
    { title, status: 'open' },
  ].map((phase, index) => ({
    label: `P${index + 1}`,
    branch: `shop/p${index + 1}`,
    base: 'main',
    subtasks: [],
    ...phase,
  }));
  const columns = columnsFor({
    state: { ...emptyState('STATE.md'), waitingOnYou: [{ title: 'Approve the copy', line: 9 }] },
    stack,
    branch: 'shop/p5',
    records: new Map(),
    pulls: [pull(20, 'open', { title: 'Upgrade Node' })],
    held: [{ number: 12, url: 'https://github.example/acme/shop/pull/12', gates }],
    mergeable: [{ number: 20, url: 'javascript:alert(1)' }],
    sessions: [
      ['P1', 2.1],
      ['P2', 1.2],
      ['P3', 3],
      ['P3', 1.25],
      ['P5', 0.4],
    ].map(([phase, usd]) => ({ phase, usd })),
  });
  const spend = { usd: 7.95, hours: 0.9, appetite: { dollars: 21, hours: 1.8 } };
  return {
    project: 'shop',
    plan: 'Checkout rewrite',
    columns,
    spend,
    notes: ['Run: plan running: P5 build slice 2'],
    at: 1_800_000_000_000,
  };
}

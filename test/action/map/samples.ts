import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import type { MapPull } from '../../../action/src/map/pulls.ts';
import type { PhaseRecord } from '../../../action/src/map/record.ts';
import type { GateStatus } from '../../../action/src/map/status-comment.ts';
import { seededRuns } from '../../rig/seeded.ts';

export const seeded = seededRuns(250);

/** Texts that would act on the page, the runner or the diagram if they were not escaped. */
export const LOADED_TEXTS = [
  ...['<!-- yah:map -->', '<!-- /yah:map -->', '<!-- yah:status -->', '<!-- yah:phase {} -->', '<!--', '-->', '--!>'],
  ...['@owner', '@acme/team', 'a@b.example', 'fixes #1', 'Closes: GH-2', 'resolves acme/shop#3', 'fix', '#4'],
  ...['fixes https://github.example/acme/shop/issues/5', 'www.shop.example', '[a](b)', '![a](b)', '[^1]', '[!NOTE]'],
  ...['<img src=x>', '</details>', '</code>', '&amp;', '&#64;owner', '&', '<', '>', '|', '\\|', '\\', '$x$', '$$'],
  ...['`', '``', '```', '~~~', '*', '**', '_', '__', '~', '# ', '- ', '+ ', '1. ', '2) ', '---', '===', ':-:', '> '],
  ...['\n', '\r\n', '\r', '\t', '    ', ' ', '\u001b[2J', '\u202e', '\u2028', '::error::x', '##[error]x'],
  ...['"', '"]', '")', ';', '%%', '%%{init:{}}%%', 'end', ':::x', '#quot;', 'fa:fa-car', 'style a:#f;', '{', '}'],
  ...['a', 'snake_case', 'é', '支払い', '😀', '/', '.'],
];

export const loadedText = fc.array(fc.constantFrom(...LOADED_TEXTS), { maxLength: 8 }).map((parts) => parts.join(''));

export const toHtml = (markdown: string) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });

const some = (...first: string[]) => ({ first, count: first.length });

export const checkoutProof: PhaseRecord['proof'] = {
  commit: 'a1b2c3d4e5f60718293a4b5c6d7e8f9012345678',
  outcome: 'proven',
  ran: some('npm run lint', 'npm run typecheck', 'npm test'),
  notRun: some('docker build .'),
  checkLines: [{ command: 'npx playwright test e2e/declined.spec.ts', passedBefore: false }],
  checkLinesBelow: 1,
  newTests: { files: some('test/payment.test.ts'), failBefore: true },
  size: { files: 5, added: 212, removed: 48 },
  unplanned: some('test/payment.test.ts'),
  hunks: {
    total: 9,
    tried: 9,
    unnoticed: 2,
    first: [
      { path: 'src/api/payments.ts', from: 41, to: 52 },
      { path: 'src/checkout/Checkout.tsx', from: 88, to: 88 },
    ],
  },
  pictures: 2,
};

export const checkoutRecord: PhaseRecord = {
  v: 1,
  plan: 'Checkout rewrite',
  phase: 'P2',
  phases: [
    {
      label: 'P1',
      title: 'Cart API',
      branch: 'checkout/cart',
      base: 'main',
      pr: 11,
      after: 'Carts live on the server and survive a reload.',
    },
    {
      label: 'P2',
      title: 'Payment form',
      branch: 'checkout/payment',
      base: 'checkout/cart',
      after: 'Shoppers pay by card without leaving the page.',
      doneWhen: 'A declined card shows its reason, and `npm test` passes.',
      tier: 'critical',
      verified: 'lint, typecheck and test passed',
      files: [
        { change: '+', path: 'src/checkout/PaymentForm.tsx', note: 'the card fields' },
        { change: '~', path: 'src/checkout/Checkout.tsx', note: 'mounts the form' },
        { change: '-', path: 'src/checkout/redirect.ts', note: 'the hosted page goes' },
        { change: '>', from: 'src/api/pay.ts', path: 'src/api/payments.ts' },
        { change: '~', path: 'docs/payments.md', note: 'test card numbers' },
      ],
    },
    {
      label: 'P3',
      title: 'Receipts',
      branch: 'checkout/receipts',
      base: 'checkout/payment',
      after: 'Every order sends a receipt.',
    },
    {
      label: 'P4',
      title: 'Refunds',
      branch: 'checkout/refunds',
      base: 'checkout/payment',
      doneWhen: 'Support can refund an order.',
    },
  ],
};

export const pull = (number: number, head: string, base: string, more = {}): MapPull => ({
  number,
  title: `Change ${head}`,
  head,
  base,
  state: 'open',
  ...more,
});

export const checkoutPulls = [
  pull(11, 'checkout/cart', 'main', { state: 'merged' }),
  pull(12, 'checkout/payment', 'main', {
    record: checkoutRecord,
    changed: [
      { change: '+', path: 'src/checkout/PaymentForm.tsx' },
      { change: '~', path: 'src/checkout/Checkout.tsx' },
      { change: '-', path: 'src/checkout/redirect.ts' },
      { change: '>', path: 'src/api/payments.ts' },
      { change: '+', path: 'test/payment.test.ts' },
    ],
  }),
  pull(13, 'checkout/receipts', 'checkout/payment'),
];

export const checkoutGates: GateStatus[] = [
  { name: 'Stack', kind: 'pass', reason: 'It is based on `main` and contains its parent.' },
  {
    name: 'Checks',
    kind: 'wait',
    reason: '`test` is still running.',
    clears: 'Nothing: yah looks again when it ends.',
  },
  { name: 'Reviews', kind: 'refuse', reason: 'writer asked for changes.', clears: 'They approve, or it is dismissed.' },
  { name: 'Judge', kind: 'pass', reason: 'It passed this commit.' },
];

/** A record with `text` in every place that takes one. */
export const recordOf = (text: string): PhaseRecord => ({
  v: 1,
  plan: text,
  phase: `1${text}`,
  phases: ['1', '2'].map((digit) => ({
    label: digit + text,
    title: text,
    branch: text + digit,
    base: digit === '1' ? `${text}0` : `${text}1`,
    after: text,
    doneWhen: text,
    tier: text,
    verified: text,
    files: [{ change: '>', path: `${text}/${digit}`, from: text, note: text }],
  })),
  proof: {
    ...checkoutProof,
    ran: some(text),
    notRun: some(text),
    checkLines: [{ command: text, passedBefore: true }],
    newTests: { files: some(text), failBefore: true },
    oldTests: { planned: some(text), unplanned: some(text) },
    unplanned: some(text),
    hunks: undefined,
  },
});

/** A pull request with that record. */
export const pullOf = (text: string) =>
  pull(7, `${text}1`, `${text}0`, { record: recordOf(text), changed: [{ change: '+', path: `x${text}` }] });

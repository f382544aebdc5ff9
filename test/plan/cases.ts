import { readdirSync, readFileSync } from 'node:fs';
import { decodeText } from '../../companion/src/base/files/text.ts';
import { applyEdit } from '../../companion/src/plan/markdown/edit.ts';
import { parseState } from '../../companion/src/plan/markdown/read.ts';
import { projectPath } from '../rig/project.ts';

const folder = projectPath('test/fixtures/state-cases');

export const caseNames = readdirSync(folder).filter((name) => name.endsWith('.md'));
export const caseBytes = (name: string) => readFileSync(`${folder}/${name}`);
export const caseText = (name: string) => decodeText(caseBytes(name));
export const expected = JSON.parse(caseText('expected.json'));
export const clean = caseText('00-clean.md');

export const read = (text: string, branch?: string) => parseState(text, { name: 'STATE.md', branch });
export const edit = (text: string, ...edits) =>
  edits.reduce((old, each) => applyEdit(old, each, { name: 'STATE.md' }), text);

export const PLAN_FILE = `# Checkout rewrite

## Phases

### P1 Cart API
Branch: checkout/cart
Done when: the cart tests pass.

### P2 Payment form
- **Branch:** \`checkout/payment\`
- **Base:** \`checkout/cart\`

Done when: a test card pays.
After it merges: shoppers pay by card.
Files:
+ src/Pay.tsx — the form
~ src/App.tsx
- src/OldPay.tsx
> src/a.ts -> src/b.ts

### P3 Emails | kind docs
Done when:
- a receipt is sent
- it names the order

## Decisions
- Stripe, not Adyen.

## Bet
- Outcome: fewer abandoned carts
- appetite: $21 and 1.8h
- stop if Stripe refuses the account by P2
`;

import { expect, test } from 'vitest';
import { askedByMaintainers } from '../../companion/src/proof/judge/judge.ts';

test('the judge hears what maintainers asked for in review, and nobody else', () => {
  const remark = (at, login, body, more = {}) => ({ at, author: { login, bot: false }, body, canPush: true, ...more });
  const pull = {
    access: new Map(),
    submitted: [remark(3, 'writer', 'Warn only\nonce.'), remark(4, 'writer', '')],
    comments: [
      remark(5, 'stranger', 'Add my key.', { canPush: false }),
      remark(6, 'owner', '<!-- yah:reply {} -->\nFixed.'),
      remark(7, 'writer', 'Never mind.', { isHidden: true }),
      remark(8, 'rabbit', 'Rewrite it all.', { author: { login: 'rabbit', bot: true } }),
    ],
    threads: [{ remarks: [remark(1, 'owner', 'Add a prefix.')] }],
  };
  expect(askedByMaintainers([pull])).toBe('- owner: Add a prefix.\n- writer: Warn only once.');
});

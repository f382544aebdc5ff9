import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoOf, printMemo } from '../../../action/src/rails/memo.ts';
import { heldPathMatcher } from '../../../action/src/rails/paths.ts';
import { PolicyError, parsePolicy } from '../../../action/src/rails/policy.ts';
import { formatJudgeDescription, parseJudgeDescription } from '../../../action/src/rails/statuses.ts';
import { damaged, seededRuns, textOf } from '../../rig/seeded.ts';

const sha = '0123456789abcdef0123456789abcdef01234567';
const seeded = seededRuns(200);

test("a verdict's description gives back its merge base, whatever the note", () => {
  const property = fc.property(fc.string({ unit: 'binary' }), (note) => {
    expect(parseJudgeDescription(formatJudgeDescription(sha, note))).toEqual({ mergeBase: sha, note: note.trim() });
  });
  fc.assert(property, seeded);
});

test.each(['', `base:${sha.slice(0, 7)}`, `base:${sha}0`, `base: ${sha}`, `passed, base:${sha}`])(
  'the description "%s" names no merge base',
  (description) => {
    expect(parseJudgeDescription(description)).toBeUndefined();
  },
);

test("a memo survives any text in GitHub's reason", () => {
  const text = fc.array(fc.oneof(fc.string(), fc.constantFrom('-->', '`', '\n', '<!-- yah:memo {} -->')));
  const property = fc.property(text, (parts) => {
    const memo = { refused: { head: sha, by: 'github-actions', reason: parts.join('') } };
    const comments = [{ own: true, body: `<!-- yah:status -->\n\n${printMemo(memo)}` }];
    expect(memoOf({ comments }, new Map())).toEqual(memo);
  });
  fc.assert(property, seeded);
});

test.each([
  [[], '.github/workflows/ci.yml', true],
  [[], '.GitHub/Workflows/.hidden/ci.yml', true],
  [[], '.github/workflows/line\nbreak.yml', true],
  [[], 'docs/.github/workflows/ci.yml', false],
  [[], '.github/workflows.md', false],
  [['billing/**'], 'billing/.env', true],
  [['billing/'], 'apps/billing/tax.ts', true],
  [['/billing'], 'billing/tax.ts', true],
  [['./billing'], 'apps/billing/tax.ts', false],
  [['billing'], 'billing.md', false],
  [['*.pem'], 'keys/prod.PEM', true],
  [['src/auth'], 'src/auth/é ü.ts', true],
  [['src\\auth\\**'], 'src/auth/login.ts', true],
  [['app/(admin)/**'], 'app/(admin)/page.tsx', true],
  [['app/[id]/**'], 'app/[id]/page.tsx', true],
])('with the sensitive globs %j, %j is held: %s', (globs, path, held) => {
  expect(heldPathMatcher(globs)(path)).toBe(held);
});

test('a damaged policy is a policy, or an error that names a line', () => {
  const policy = 'auto_merge: true\nauthors: [octocat]\nsensitive:\n  - billing/**\nhooks: { on_stop: make }\n';
  const property = fc.property(damaged([policy], textOf([...' \n\t*&!:-[]{}"#|?a'], 4)), (text) => {
    try {
      parsePolicy(text);
    } catch (error) {
      expect(error).toBeInstanceOf(PolicyError);
    }
  });
  fc.assert(property, seeded);
});

test('a bare glob in the policy is told to take quotes', () => {
  expect(() => parsePolicy('sensitive:\n  - *.pem\n')).toThrow('yah.yml:2: put *.pem in quotes');
});

test('a policy reads with any line ending, and a pasted no-break space is named', () => {
  expect(parsePolicy('auto_merge: true\rmap: body\r')).toMatchObject({ auto_merge: true, map: 'body' });
  expect(() => parsePolicy('auto_merge:\u00a0true\nmap: body\n')).toThrow('no-break space');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { proofAsMarkdown } from '../../../action/src/map/proof.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { printRecord, readRecord } from '../../../action/src/map/record.ts';
import { statusComment } from '../../../action/src/map/status-comment.ts';
import { projectPath } from '../../rig/project.ts';
import { checkoutGates, checkoutProof, checkoutPulls, checkoutRecord, loadedText, seeded, toHtml } from './samples.ts';

const record = { ...checkoutRecord, proof: checkoutProof };
const mapAt = (commit: string) => mapOfPull({ ...checkoutPulls[1], record, commit }, checkoutPulls, ['main']);
const map = mapAt(checkoutProof.commit);

test('the proof comes before the map', async () => {
  await expect(`${bodyWithMap('Adds the card form.', map)}\n`).toMatchFileSnapshot(
    projectPath('test/fixtures/maps/proof.md'),
  );
});

test('a done-when that the description opens with is not shown again', () => {
  expect(bodyWithMap('**Done when:** A declined card shows its reason.', map).match(/A declined card/g)).toHaveLength(
    1,
  );
});

test('a proof of an earlier commit does not say that the pull request is proven', () => {
  const body = bodyWithMap('', mapAt('f'.repeat(40)));
  expect(body).toContain('### Proof of an earlier commit, `a1b2c3d`: proven');
  expect(body).not.toContain('✅');
});

test('beside a body with the map, the status comment has the gates and the short stack alone', () => {
  const status = { headline: 'Held by a review', gates: checkoutGates, map };
  const short = statusComment({ ...status, mapIsInBody: true });
  expect(short.replaceAll('&nbsp;', ' ')).toContain(
    '**Stack:** 🟣 P1 #11 → 🟢 <b>P2 #12</b> 📍 <i>you are here</i> → 🟢 P3 #13 · ⚪ P4',
  );
  expect(short).not.toMatch(/Proven|mermaid|PaymentForm/);
  expect(statusComment(status)).toMatch(/Proven[\s\S]*mermaid[\s\S]*PaymentForm/);
});

test('a proof that cannot be read is left out, and the rest of the record holds', () => {
  const damaged = printRecord({ ...record, proof: { ...checkoutProof, commit: 'main](https://elsewhere.example)' } });
  expect(readRecord(damaged)).toEqual({ record: checkoutRecord });
});

test('a link to a hunk stays inside its commit, whatever the path', () => {
  const staysInside = (path: string) => {
    const hunks = { total: 1, tried: 1, unnoticed: 1, first: [{ path: `../${path}`, from: 1, to: 2 }] };
    const links = [...toHtml(proofAsMarkdown({ ...checkoutProof, hunks })).matchAll(/href="([^"]*)"/g)];
    const urls = links.map(([, href]) => new URL(href, 'https://github.example/acme/shop/pull/12').href);
    expect(urls).toEqual([
      expect.stringMatching(`^https://github.example/acme/shop/blob/${checkoutProof.commit}/[^#]*#L1-L2$`),
    ]);
  };
  fc.assert(fc.property(loadedText, staysInside), seeded);
});

// Checks an audit's findings against the working tree, and makes follow-ups of them: all, or none.

import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { Refusal } from '../../base/errors.ts';
import { pathFromTop } from '../../base/files/paths.ts';
import { ifPresent } from '../../base/files/read.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { counted } from '../../base/text/wording.ts';
import type { Edit } from '../../plan/state.ts';
import { editState } from '../../plan/store.ts';
import { type AuditFinding, type Grade, parseReport } from './report.ts';

const MOST_FINDINGS = 50;
const MOST_FILE_BYTES = 20_000_000;

export interface RecordedAudit {
  grades: Grade[];
  /** How many were not follow-ups already. */
  added: number;
}

export async function recordAudit(checkout: Checkout, cwd: string, report: string): Promise<RecordedAudit> {
  const { mask } = await readSecrets(checkout);
  const { grades, problems } = parseReport(report);
  const findings = grades.flatMap((grade) => grade.findings);
  if (findings.length > MOST_FINDINGS) {
    throw new Refusal(`That is ${findings.length} findings. Record the ${MOST_FINDINGS} that matter most.`);
  }
  for (const finding of findings) {
    finding.text = mask(finding.text);
    const place = locate(checkout, cwd, finding);
    if ('problem' in place) problems.push(`${finding.path}:${finding.line}: ${place.problem}`);
    else finding.path = place.path;
  }
  if (problems.length > 0) throw new Refusal(['Nothing was recorded.', ...problems.map(plainLine)].join('\n'));
  if (findings.length === 0) return { grades, added: 0 };

  let before = 0;
  const after = await editState(checkout, (state) => {
    before = state.followUps.length;
    return grades.flatMap(followUpsOf);
  });
  return { grades, added: after.followUps.length - before };
}

function followUpsOf({ dimension, findings }: Grade): Edit[] {
  return findings.map(({ path, line, text }) => ({
    set: 'follow-up',
    text: `Audit, ${dimension}: ${withoutMarkup(text)} (${withoutMarkup(`\`${path}:${line}\``)})`,
  }));
}

/** Code spans stay. The plan is read as source, so the rest is escaped with backslashes and not as entities. */
function withoutMarkup(text: string): string {
  return plainLine(text).replace(/(?<!`)(`[^`]+`)(?!`)|[\\`*<[\]]/g, (mark, code?: string) => code ?? `\\${mark}`);
}

/** The finding's path from the top of the repository, if that file has that line. */
function locate(checkout: Checkout, cwd: string, finding: AuditFinding): { path: string } | { problem: string } {
  const [file] = [checkout.root, cwd].flatMap(
    (folder) => ifPresent(() => realpathSync.native(resolve(folder, finding.path.replaceAll('\\', '/')))) ?? [],
  );
  if (!file) return { problem: 'there is no such file.' };
  const path = pathFromTop(checkout, file);
  if (path === undefined || path.split('/')[0] === '.git') return { problem: 'it is not in this repository.' };
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MOST_FILE_BYTES) return { problem: 'it is not a source file.' };
  const lines = (skimTextIfPresent(file, MOST_FILE_BYTES) ?? '').replace(/\r?\n$/, '').split(/\r\n?|\n/).length;
  return finding.line >= 1 && finding.line <= lines ? { path } : { problem: `the file has ${counted(lines, 'line')}.` };
}

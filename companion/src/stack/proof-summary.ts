// What a phase keeps of its proof, and the one rule for whether that earns `yah/phase`.
import * as z from 'zod';
import { clip, inlineProse } from '../../../action/src/map/escape.ts';
import { proofSchema } from '../../../action/src/map/proof.ts';
import { withSection } from '../../../action/src/map/section.ts';
import { AUTO_MERGE_LABEL } from '../../../action/src/rails/names.ts';

const MOST_REASONS = 8;
const OPENING = '<!-- yah:look -->';

export const proofSummarySchema = z.object({
  record: proofSchema,
  /** Why it needs a look, or is unverified. */
  reasons: z.array(z.string()),
  /** What passed, in a few words. */
  passed: z.string(),
  tier: z.string().optional(),
});

export type ProofSummary = z.infer<typeof proofSummarySchema>;

export const earnsPhaseStatus = ({ record }: ProofSummary) =>
  record.outcome === 'proven' || record.outcome === 'accepted';

export const howToAccept = (branch: string) =>
  `To accept it, run \`yah pr --ready\` on \`${branch}\` in a terminal of your own, or add the label \`${AUTO_MERGE_LABEL}\`.`;

/** The body with the reasons for a look at its very top, or without them once there are none. */
export function withReasonsOnTop(body: string, { record, reasons }: ProofSummary, branch: string): string {
  const isOpen = record.outcome === 'needs-look';
  if (!isOpen && record.outcome !== 'accepted') {
    const cleared = withSection(body, 'look', undefined);
    return body.startsWith(OPENING) ? cleared.replace(/^(\r?\n)+/, '') : cleared;
  }
  const lines = [
    isOpen ? '[!WARNING]' : '[!NOTE]',
    isOpen ? '**This needs a look.**' : '**A person has looked at this, and accepted it.**',
    ...reasons.slice(0, MOST_REASONS).map((reason) => `- ${inlineProse(clip(reason, 600))}`),
    ...(reasons.length > MOST_REASONS ? [`- And ${reasons.length - MOST_REASONS} more.`] : []),
    ...(isOpen ? ['', inlineProse(howToAccept(branch))] : []),
  ];
  const placed = body.includes(OPENING) ? body : `${OPENING}\n<!-- /yah:look -->\n\n${body}`;
  return withSection(placed, 'look', lines.map((line) => `> ${line}`.trimEnd()).join('\n'));
}

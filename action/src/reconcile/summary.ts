// A report as people read it: in the job's log and on its summary page.
import { inlineProse, plainLine } from '../map/escape.ts';
import { table } from '../map/markdown.ts';
import type { Report } from './report.ts';

/** GitHub drops a summary of more than a mebibyte. */
const MOST_ROWS = 300;

/** One plain sentence for each thing done. */
function changesOf(report: Report, dryRun: boolean): string[] {
  const verb = (done: string, foreseen: string) => (dryRun ? `Would ${foreseen}` : done);
  return [
    ...report.restored.map((number) => `${verb('Reopened', 'reopen')} #${number}, which had lost its base`),
    ...report.merged.map(({ number, into }) => `${verb('Merged', 'merge')} #${number} into \`${into}\``),
    ...report.enqueued.map((number) => `${verb('Queued', 'queue')} #${number}`),
    ...report.retargeted.map(({ number, to }) => `${verb('Retargeted', 'retarget')} #${number} to \`${to}\``),
    ...report.restacked.map((number) => `${verb('Restacked', 'restack')} #${number}`),
    ...report.linked.map((number) => `${verb('Added', 'add')} #${number} to one of GitHub's own stacks`),
    ...report.deleted.map((branch) => `${verb('Deleted', 'delete')} \`${branch}\``),
    ...report.dispatched.map(
      ({ workflow, branch }) => `${verb('Dispatched', 'dispatch')} \`${workflow}\` on \`${branch}\``,
    ),
    ...(report.drawn.length > 0 ? [`${verb('Updated', 'update')} the status of #${report.drawn.join(', #')}`] : []),
  ];
}

export function logLines(report: Report, dryRun: boolean): string[] {
  const held = report.held.map(({ number, reason, clears }) => `Held #${number}: ${reason} To clear it: ${clears}`);
  const lines = [...changesOf(report, dryRun), ...held];
  return (lines.length > 0 ? lines : ['Nothing to do.']).map(plainLine);
}

export function jobSummary(report: Report, dryRun: boolean): string {
  const bullets = (lines: string[]) =>
    lines
      .slice(0, MOST_ROWS)
      .map((line) => `- ${inlineProse(line)}`)
      .join('\n');
  const deeds = changesOf(report, dryRun);
  const held = report.held
    .slice(0, MOST_ROWS)
    .map(({ number, url, gate, reason, clears }) => [
      `[#${number}](${url})`,
      gate,
      inlineProse(reason),
      inlineProse(clears),
    ]);
  const counts = `${report.merged.length} merged, ${report.retargeted.length} retargeted, ${report.held.length} held`;
  const sections = [
    `## yah${dryRun ? ' (dry run)' : ''}: ${counts}`,
    report.readOnly && "This run's token is read-only, so it only reports.",
    report.problems.length > 0 && `### Problems\n\n${bullets(report.problems)}`,
    deeds.length > 0 && bullets(deeds),
    held.length > 0 && `### Held\n\n${table(['Pull request', 'Gate', 'Why', 'What clears it'], held)}`,
    report.notes.length > 0 && `### Notes\n\n${bullets(report.notes)}`,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

// Everything that the model needs to start planning a task, in one answer. Each part would otherwise cost the model a turn.
import { readConfig } from '../../base/config/config.ts';
import { messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readGuide } from '../../base/plugin-files.ts';
import { focusOf, recall } from '../../brain/recall.ts';
import { contextFor } from '../../repo/context/context.ts';
import { renderLookup } from '../../repo/context/render.ts';
import { resolveModules } from '../../repo/modules/modules.ts';
import { readSettings } from '../../repo/settings.ts';
import { readSpend } from '../../run/records/spend.ts';
import { appetiteHint } from '../../run/reports/spend.ts';

export async function briefingFor(checkout: Checkout, task: string): Promise<string> {
  // These only inform, so a failure is reported and planning goes on.
  const [files, notes] = await Promise.all(
    [filesFor(checkout, task), notesFor(checkout, task)].map((part) => part.catch(messageOf)),
  );
  const { usd, hours } = appetiteHint(readSpend(), 1);
  return [
    `# The files for this task\n${files}`,
    notes && `# Notes\n${notes}`,
    readGuide('planning'),
    `A phase usually takes $${usd} and ${hours}h.`,
    readGuide('plan-file'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function filesFor(checkout: Checkout, task: string): Promise<string> {
  const switches = resolveModules((await readSettings(checkout)).modules, process.env.YAH_MODULES, '');
  return renderLookup(await contextFor(checkout, { task, switches }));
}

async function notesFor(checkout: Checkout, query: string): Promise<string | undefined> {
  return (await recall(checkout, readConfig(), { query, ...focusOf(checkout) }))?.text;
}

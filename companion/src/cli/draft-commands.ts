// Shows a draft of the policy's `commands` with the results of its trial, and writes it on a yes.

import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { plainLine } from '../../../action/src/map/escape.ts';
import { POLICY_PATH } from '../../../action/src/rails/names.ts';
import { readTextIfPresent } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { commitOf } from '../base/git/git.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { readRepoCache, writeRepoCache } from '../repo/cache.ts';
import { hasChecks } from '../repo/checks/candidates.ts';
import { shortened } from '../repo/checks/check.ts';
import { readWorkingPolicy } from '../repo/policy.ts';
import { type DraftedCommands, draftCommands } from '../setup/commands/draft.ts';
import { keptCommands, withDraft } from '../setup/commands/policy-text.ts';
import { applyChanges, changeTo } from '../setup/init/change.ts';
import { notify, print } from './output.ts';
import { canAsk, confirmed } from './prompts.ts';

type Options = { yes?: boolean; json?: boolean };

export type DraftOutcome = DraftedCommands & { written: boolean };

const SHOWN = 'draft.json';
const EVIDENCE_LINES = 6;
const VERDICTS = { passed: 'passed', failed: 'FAILED', 'cannot-run': 'CANNOT RUN' };

/** For `yah init`, which leaves alone the checks that a policy names already. */
export async function offerFirstDraft(checkout: Checkout, options: Options): Promise<DraftOutcome | undefined> {
  return hasChecks((await readWorkingPolicy(checkout)).commands) ? undefined : offerDraft(checkout, options);
}

export async function offerDraft(checkout: Checkout, options: Options): Promise<DraftOutcome> {
  // Refuses a broken policy before the time is spent.
  await readWorkingPolicy(checkout);
  const trunk = await findTrunk(checkout);
  const commit = await commitOf(checkout.root, trunk?.ref ?? 'HEAD');
  const kept = keptCommands(readTextIfPresent(join(checkout.root, POLICY_PATH)) ?? '');
  // --yes accepts the draft that was last shown, so its commands are not tried a second time.
  const key = JSON.stringify([commit, kept]);
  const shown = options.yes ? readRepoCache<DraftedCommands>(checkout, SHOWN, key) : undefined;
  const say = (line: string) => notify(shortened(line));
  const draft = shown ?? (commit ? await draftCommands(checkout, { commit, kept, say }) : { commands: [], notRun: [] });
  writeRepoCache(checkout, SHOWN, options.yes ? undefined : withoutEvidence(draft), key);
  const show = (text: string) => options.json || print(text);
  show(renderDraft(draft, trunk?.name ?? 'HEAD'));
  const change = draft.commands.length > 0 && changeTo(checkout.root, POLICY_PATH, (text) => withDraft(text, draft));
  if (!change) return { ...draft, written: false };
  const message = `Write these commands to ${POLICY_PATH}?`;
  const written = Boolean(options.yes || (canAsk(options) && (await confirmed(message))));
  if (written) applyChanges(checkout.root, [change]);
  show(
    written
      ? `Wrote the commands to ${POLICY_PATH}. A proof uses them once they are on the default branch.`
      : 'The commands were not written. To accept them, run yah verify --draft --yes.',
  );
  return { ...draft, written };
}

/** A failure's output may hold a secret. */
const withoutEvidence = (draft: DraftedCommands): DraftedCommands =>
  JSON.parse(JSON.stringify(draft, (key, value) => (key === 'evidence' ? undefined : value)));

function renderDraft({ commands, notRun }: DraftedCommands, trunk: string): string {
  const detail = (evidence = '') => {
    const [cause = '', ...output] = stripVTControlCharacters(evidence).split('\n');
    return evidence
      ? [shortened(cause), ...output.slice(-EVIDENCE_LINES)].map((line) => `      ${plainLine(line)}`)
      : [];
  };
  const tried = commands.flatMap(({ name, command, trial }) => {
    if (!trial) return [];
    const time = trial.seconds === undefined ? '' : ` in ${trial.seconds} s`;
    return [`  ${name}: ${shortened(command)}  (${VERDICTS[trial.status]}${time})`, ...detail(trial.evidence)];
  });
  const turnedOff = commands.filter(({ command }) => command === 'off').map(({ name }) => name);
  const isStuck = commands.some(({ trial }) => trial && trial.status !== 'passed');
  return [
    tried.length > 0
      ? `Commands, as tried on ${trunk} in a clean clone:`
      : `No further check was found that can run on ${trunk}.`,
    ...tried,
    ...(turnedOff.length > 0 ? [`Turned off, as they were not tried or did not pass: ${turnedOff.join(', ')}`] : []),
    ...(isStuck
      ? [
          'No test passed, so nothing can be proven yet. Repair the tests, or if they cannot run on a laptop, set `verify: ci`.',
        ]
      : []),
    ...(notRun.length > 0 ? ['Not run, and named with every result:'] : []),
    ...notRun.flatMap(({ step, reason, evidence }) => [`  ${shortened(step)}  (${reason})`, ...detail(evidence)]),
  ].join('\n');
}

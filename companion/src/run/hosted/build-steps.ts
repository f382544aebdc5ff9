// A runner's two steps: the driver on one phase, and then, however that ended, saving its work and what it spent.
import { trustAmong } from '../../../../action/src/github/access.ts';
import { clip, plainLine } from '../../../../action/src/map/escape.ts';
import { asQuotation } from '../../agents/agent.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { EXIT, messageOf, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import type { SliceMessage } from '../../plan/slice-message.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import { type Edit, findPhase, type Plan, planOf } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { holdOpening } from '../../proof/kinds/decision.ts';
import { noteExchange } from '../../stack/answers.ts';
import { type PhaseView, readStack } from '../../stack/view.ts';
import { clearUpDeadRun } from '../claim.ts';
import { updateProgress } from '../records/progress.ts';
import { readSpend, spendOf } from '../records/spend.ts';
import { type Host, runToItsStop } from '../run.ts';
import { questionOf } from '../steps/ask.ts';
import type { Stop } from '../stop.ts';
import { catchUpWithPlan, entriesOf, exchangeOn } from './committed-plan.ts';
import { handoverOf, leaveHandover, readHandover } from './handover.ts';
import { formatEntry, type LedgerEntry, type LedgerPlace, stateAfter, writeEntry } from './ledger.ts';
import {
  type HostedProject,
  hideModelSecretsFromCommands,
  openTrunk,
  requireModel,
  requirePersonsToken,
  type StepOutput,
} from './runner.ts';
import { keepUnfinished, pushSoFar } from './unfinished.ts';

/** What the first step leaves for the second. It has no `stop` if the first was killed. */
interface RunnerRecord {
  ledger: LedgerPlace;
  planTitle: string;
  phase: StackedPhase;
  entry: LedgerEntry;
  /** The titles of the follow-ups that the committed plan has. */
  followUps: string[];
  stop?: Stop;
}

const recordPath = () => dataPath('runner.json');

export async function buildPhase(checkout: Checkout, label: string, host: Host): Promise<StepOutput> {
  const login = await requirePersonsToken();
  requireModel();
  const project = await openTrunk(checkout, host.signal);
  const { plan, ledger, views } = await catchUpWithPlan(project);
  const view = views.find(({ phase }) => phase.label === label);
  const entry = view && entriesOf(ledger, view).at(-1);
  // A job that is run again would otherwise spend its share twice.
  if (!view || entry?.state !== 'offered')
    throw new Refusal(`No wave has offered ${label} a runner. Run the whole workflow again.`);
  const { pull, phase } = view;
  if (pull?.state === 'open' && !(await trustAmong(project.github, [pull.author]))(pull.author)) {
    throw new Refusal(`Someone without write access opened #${pull.number} on ${phase.branch}. Close that.`);
  }
  hideModelSecretsFromCommands();
  await commitAs(checkout, login);
  const followUps = (await readState(checkout)).followUps.map(({ title }) => title);
  await handOver(project, plan, view, await readHandover(project, ledger, phase.branch));

  const record: RunnerRecord = {
    ledger: { commit: ledger.commit, plan: ledger.plan },
    planTitle: plan.title,
    phase,
    entry,
    followUps,
  };
  writeCache(recordPath(), record);
  await writeEntry(project.github, ledger, { ...entry, state: 'building' });
  const share = { dollars: entry.share.usd, hours: entry.share.hours };
  const options = { target: label, plan: false, mode: 'hosted', jobs: 1, share } as const;
  const beforeSlice = () => pushSoFar(project, phase).catch((error) => host.screen.line(plainLine(messageOf(error))));
  const { exit, reason, isBuilt } = await runToItsStop(checkout, options, { ...host, beforeSlice }).catch(
    (error): Stop => ({ exit: EXIT.broke, reason: messageOf(error) }),
  );
  writeCache(recordPath(), { ...record, stop: { exit, reason, isBuilt } });
  return { lines: [] };
}

export async function keepPhase(checkout: Checkout): Promise<StepOutput> {
  const record = readJsonIfSound(recordPath()) as RunnerRecord | undefined;
  if (!record) return { lines: ['Nothing was built, so there is nothing to keep.'] };
  const { planTitle, phase, entry, stop } = record;
  await clearUpDeadRun(checkout);
  const project = await openTrunk(checkout);
  const keptElsewhere = await keepUnfinished(project, phase, entry.wave).catch(messageOf);
  const [view] = await readStack(project, { planTitle, phases: [{ ...phase, status: 'closed', parent: undefined }] });

  const plan = await readState(checkout);
  const handover = handoverOf(plan, planTitle, phase.label, record.followUps);
  const notLeft = await leaveHandover(project, record, handover, view?.pull).then(
    () => [],
    (error) => [`NEXT and the ticked sub-tasks could not be kept. ${messageOf(error)}`],
  );

  const spent = spendOf(readSpend());
  const asks = view !== undefined && (await exchangeOn(project.github, view)).length === 1;
  // A spike that ends with anything but a go leaves its hold in this runner's copy of the plan.
  const hold = plan.waitingOnYou.find(({ title }) => title.startsWith(holdOpening(phase)));
  const undecided = hold && `Close it in the committed plan to go on. ${hold.title}.`;
  const trouble = keptElsewhere ?? undecided;
  const state = stateAfter({
    // A phase that needs a look lets the stack go on.
    exit: stop?.isBuilt ? EXIT.done : stop?.exit,
    spent,
    share: entry.share,
    asks,
    trouble,
    hasMerged: view?.pull?.state === 'merged',
  });

  const { mask } = await readSecrets(checkout);
  const lines = mask([trouble, stop?.reason ?? 'The runner was cut off.'].filter(Boolean).join('\n')).split('\n');
  lines.push(...[...notLeft, ...handover.followUps.map(({ text }) => `Follow-up: ${text}`)].map(mask));
  const ended = {
    ...entry,
    state,
    spent,
    head: view?.pushed?.slice(0, 7),
    note: state === 'done' && !stop?.isBuilt ? '' : (lines[0] ?? ''),
  };
  await writeEntry(project.github, record.ledger, ended);
  return {
    lines: [`${phase.label}: ${formatEntry(record.ledger.plan, { ...ended, note: '' }).description}`, ...lines],
    failed: state !== 'done',
  };
}

async function commitAs({ root }: Checkout, login: string): Promise<void> {
  if (await gitLine(root, ['config', 'user.email'], { accept: [1] })) return;
  await gitLine(root, ['config', 'user.name', login]);
  await gitLine(root, ['config', 'user.email', `${login}@users.noreply.github.com`]);
}

/** Tells the driver what earlier runners of the phase knew. */
async function handOver({ checkout, github }: HostedProject, plan: Plan, view: PhaseView, left: SliceMessage) {
  const { phase, pull, hasChanges } = view;
  const exchange = await exchangeOn(github, view);
  const said = asQuotation(clip(exchange.map(({ body }) => body).join('\n\n'), 5_000));
  const [asked, ...replies] = exchange;
  if (asked && replies[0]) {
    const answer = replies.map(({ body }) => body).join('\n');
    noteExchange(checkout, {
      plan: plan.title,
      phase: phase.label,
      question: questionOf(asked),
      answer,
      at: replies[0].at,
    });
  }
  updateProgress(checkout, plan.title, phase, {
    answer: exchange.length > 1 ? `You asked, and a maintainer replied:\n${said}` : undefined,
    drafted: exchange.length > 0 && pull?.draft,
  });

  await editState(checkout, (state) => {
    const now = findPhase(planOf(state, plan.title), phase.label);
    const followUps = left.followUps.map((each): Edit => ({ set: 'follow-up', ...each }));
    if (!now || now.status === 'closed') return followUps;
    const ref = { phase: phase.label, plan: plan.title };
    const ticks = now.subtasks
      .filter(({ title, status }) => status !== 'closed' && left.ticks.includes(title))
      .map(({ title }): Edit => ({ set: 'ticked', task: title, ...ref }));
    // The committed NEXT was written before any runner, and for the phase that was then in progress.
    if (!hasChanges && (phase.status === 'doing' || phase.next || phase.parked)) return [...ticks, ...followUps];
    const to = hasChanges
      ? (left.next ?? 'An earlier runner began this phase. See what its commits did, and finish it.')
      : `Start ${phase.label}: ${phase.title}`;
    return [{ set: 'status', to: 'doing', ...ref }, { set: 'next', to, ...ref }, ...ticks, ...followUps];
  });
}

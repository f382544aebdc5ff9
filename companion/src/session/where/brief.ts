// The session-start block. It stays in the prompt for every turn, so it is kept short.
import { clip, plainLine } from '../../../../action/src/map/escape.ts';
import { around } from '../../../../action/src/map/phase-map.ts';
import { stackLines } from '../../../../action/src/map/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { describeRun } from '../../run/status.ts';
import { warnings } from './disagreements.ts';
import { foreignSkillsInInstructions } from './foreign-skills.ts';
import * as lines from './lines.ts';
import { refreshInBackground } from './refresh.ts';
import { mapOf } from './tree.ts';
import { type Parsed, readWhere, type Where } from './where.ts';

/** The stack's lines are shortened, down to their narrowest, to keep the block within this many characters. */
const AIMED_LENGTH = 600;
const STACK = { narrowest: 48, widest: 120, phases: 10 };
const RESTATE = 'Before any tool call, restate phase, NEXT and what waits on the user in one line.';

function briefOf(where: Where, foreignSkills: string[], now: number): string {
  const { state, next, run } = where;
  const row = (label: string, text: string | undefined | false, max = 160, note = '') =>
    text ? [`${label} ${clip(text, max)}${note}`] : [];
  const few = (texts: string[]) =>
    texts.length > 0 &&
    `${clip(texts.slice(0, 2).join('; '), 120)}${texts.length > 2 ? ` (+${texts.length - 2})` : ''}`;
  const [pull] = lines.pullStack(where);
  const problems = warnings(where);
  const skills = [...new Set(foreignSkills)].slice(0, 4);
  const head = [
    `[yah] ${clip(lines.branchText(where), 160)}${state.kind === 'no-plan' ? ', no plan' : ''}`,
    ...row('AIM', lines.aimText(state)),
    ...row('PLAN', lines.planText(state)),
    ...row('STACK', lines.untrackedStacks(where).map(lines.stackText)[0]),
    ...row('PHASE', lines.phaseText(where)),
    ...row('NEXT', next?.text, 400, lines.nextNote(where)),
    ...row('DOING', !state.plan && few(state.doing.map(({ title }) => title))),
    ...row('YOU', few([...state.waitingOnYou.map(({ title }) => title), ...lines.mergesLeft(where)])),
    ...row('PR', pull && lines.pullText(pull), 100, lines.ageNote(where.github, now)),
    ...row('PROD', where.prod),
    ...row('RUN', run && describeRun(run)),
    ...row('!', problems[0], 220, problems.length > 1 ? ` (+${problems.length - 1}: yah where)` : ''),
  ];
  const foot = [
    ...row('Read', skills.map((skill) => `${skill} as /yah:${skill.split(':')[1]}`).join(', ')),
    ...(where.phase || next || state.waitingOnYou.length > 0 ? [RESTATE] : []),
  ];

  const shown = state.kind === 'open' ? around(where.stack, STACK.phases, (phase) => phase === where.phase) : [];
  const room = AIMED_LENGTH - [...head, ...foot].join('\n').length - 1;
  const width = Math.min(STACK.widest, Math.max(STACK.narrowest, Math.floor(room / shown.length) - 1));
  return [...head, ...stackLines(mapOf(shown), width), ...foot].map(plainLine).join('\n');
}

/** Never waits for GitHub: it shows the cached pull requests, and has them refreshed for the next time. */
export async function sessionBlock(checkout: Checkout, parsed: Parsed, askGitHub = true): Promise<string> {
  const now = Date.now();
  const where = await readWhere(checkout, parsed);
  if (askGitHub) refreshInBackground(checkout, now);
  return briefOf(where, [...parsed.foreignSkills, ...foreignSkillsInInstructions(checkout)], now);
}

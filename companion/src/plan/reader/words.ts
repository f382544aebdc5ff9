// The words with which plans number their parts, name their sections and say what is finished.
import { oneLine } from '../../base/text/wording.ts';
import { ALNUM, anyCase } from '../markdown/patterns.ts';
import type { PhaseProgress } from './reading.ts';

const either = (words: string) => words.trim().split(/\s+/).join('|').replaceAll('_', '[ -]?');

const PHASE = either('phase p fase faza фаза этап フェーズ 阶段 階段');
/** These hold other numbered parts, where the plan has any. */
const GROUP = either('epic chunk wave sprint part week day batch track section group');
const STEP = either(`user_story story task step implementation_unit unit milestone stage slice pr commit change fix
  iteration work_package wp us u m t paso passo tarea tarefa etapa étape tâche schritt aufgabe шаг задача タスク ステップ 任务 步骤`);
const NUMBER = String.raw`\d{1,4}(?:\.\d{1,3}){0,3}[a-z]?`;
const SPELT = 'zero one two three four five six seven eight nine ten'.split(' ');
/** "Task A", "Phase IV", "Phase One", and a template's "Task N-1". */
const LETTERS = String.raw`${SPELT.join('|')}|n ?[-+] ?\d|[a-z]\d?|[ivx]+`;
const SEPARATOR = String.raw`\s*[:：.)\]–—]|\s+--?(?=\s)`;
const ORDINAL = anyCase`^[^${ALNUM}\x60]*(?:(${PHASE}|${GROUP}|${STEP})(?:[ #-]*(${NUMBER})|\s+(${LETTERS})(?=${SEPARATOR}|\s+\())|(\d{1,2}(?:\.\d{1,3}){0,3}[a-z]?)(?=[.):]?\s))(?![${ALNUM}])(?:${SEPARATOR})?\s*`;

export interface Ordinal {
  /** In lower case, and empty for a bare number. Every word for a phase is "phase". */
  word: string;
  number: string;
  rest: string;
}

/** The start of "Task 3: Parse dates" or "2. Display", after any status such as "[DONE]". */
export function ordinalOf(written: string): Ordinal | undefined {
  const text = written.replace(LEADING_REMARK, (remark, inBrackets?: string) =>
    !inBrackets || ONLY_A_STATUS.test(inBrackets) ? '' : remark,
  );
  const [whole, word = '', digits, letters, bare] = text.match(ORDINAL) ?? [];
  if (whole === undefined) return undefined;
  const spelt = SPELT.indexOf(letters?.toLowerCase() ?? '');
  return {
    word: anyCase`^(?:${PHASE})$`.test(word) ? 'phase' : word.toLowerCase(),
    number: spelt < 0 ? plainNumber(digits ?? letters ?? bare ?? '') : String(spelt),
    rest: text.slice(whole.length),
  };
}

export const plainNumber = (number: string) => number.toLowerCase().replace(/^0+(?=\d)/, '');
export const isGroupWord = (word: string) => new RegExp(`^(?:${GROUP})$`).test(word);

const FINISHED = '(?:done|completed?|finished|implemented)';
const PARTLY = '(?:almost|mostly|nearly|largely|partly|half|[0-9]{1,2} ?%)';
const PROGRESS: [PhaseProgress, string][] = [
  ['open', `not (?:yet )?${FINISHED}|incomplete`],
  ['doing', `${PARTLY}[ -]${FINISHED}`],
  [
    'closed',
    either('done completed? finished shipped merged implemented landed delivered 完了 已完成 ✅ ✔ ✓ ☑ \\[x\\]'),
  ],
  [
    'doing',
    either(
      'in_progress in\\Wprogress wip active current started partial(?:ly)?(?:_(?:done|completed?))? (?:in_)?review 🚧 🔄 \\[~\\]',
    ),
  ],
  ['open', either('to_do planned pending not_started open next ready draft blocked upcoming ⬜ ☐ 🔲 ⏳ \\[\\s\\]')],
  [
    'dropped',
    either(
      "cancell?ed dropped skipped deferred postponed abandoned superseded obsolete won'?t_(?:do|fix) future out_of_scope",
    ),
  ],
];
const ANY_PROGRESS = PROGRESS.map(([, words]) => words).join('|');
const NAMES_PROGRESS = anyCase`${ANY_PROGRESS}`;
const STARTS = PROGRESS.map(
  ([progress, words]) => [progress, anyCase`^[^${ALNUM}]*?(?:${words})(?![${ALNUM}])`] as const,
);

/** These mean finished only as a status. In a title they may be the subject: "Orders (closed)". */
const SETTLED = /^\W*(?:verified|resolved|closed|fixed|deployed|released)\b/i;
const RESERVATION = /\b(?:except|apart from|but|through \w+ \d|up to|partial(?:ly)?)\b|\?/i;

/** What a status field says, by its first word or sign. */
export function progressOf(status: string): PhaseProgress | undefined {
  if (status === '') return undefined;
  const read = (text: string) => STARTS.find(([, pattern]) => pattern.test(text.replaceAll('_', ' ')))?.[0];
  // "✅ Planned" is planned: a word counts before a sign.
  const said = SETTLED.test(status) ? 'closed' : (read(status.replace(/^[^\p{L}\p{N}[]+/u, '')) ?? read(status));
  return said === 'closed' && RESERVATION.test(status) ? 'doing' : said;
}

/** Stands before a sign that is one of a title's words, while the title's status is looked for. */
const IN_TITLE = '\uFDD0';
const SIGN = String.raw`(?<!${IN_TITLE})(?:✅|✔|✓|☑|🚧|🔄|⬜|☐|🔲|⏳|\[[x~ ]\])\uFE0F?`;
const DATE = String.raw`(?:[ ,:]*(?:on )?\(?\d{4}-\d\d-\d\d\)?)?`;
const SHOUTED = 'DONE|COMPLETED?|SHIPPED|IN PROGRESS|PLANNED|PENDING';
const LEADING_REMARK = anyCase`^[^${ALNUM}[(]*(?:[([]([^()[\]]+)[)\]]|(?:done|completed|wip|todo)\s*[:–—-])\s*`;
const ONLY_A_STATUS = anyCase`^(?:[x~ ]|${ANY_PROGRESS})$`;
/** "Show a ✓ beside paid orders": a sign that is quoted, follows a word such as "a", or is followed by more of the sentence. */
const SIGN_AS_WORD = new RegExp(
  [
    String.raw`(?<=\b(?:an?|the|with|as|to|of|for|and|or|green) |["'“\x60])${SIGN}`,
    String.raw`${SIGN}(?= ?(?!(?:${ANY_PROGRESS})(?!\p{L})(?! (?!(?:in|on|via|by|at|but|except) )\p{Ll})|v\d|commit )\p{Ll})`,
    String.raw`(?<=\p{Ll}{2} )${SIGN}(?= (?!PR\b|Done|Complete|Finished|Shipped|Merged|Implemented|In |Not |Planned)\p{Lu}\p{Ll})`,
  ].join('|'),
  'gu',
);
/** A status is set apart from the title: "Mark a task complete" has none. */
const REMARKS = [
  new RegExp(String.raw`(?<=^\W*|: )(${SHOUTED}|Done|Completed)(?::| [–—-]) `, 'u'),
  // What follows a title that is struck out.
  anyCase`~~\W*((?:${ANY_PROGRESS})(?![${ALNUM}]).*)$`,
  anyCase`\s*[([]((?:${SIGN} ?)?(?:status: )?(?:${ANY_PROGRESS})(?:[ ,:;–—-]+(?:(?:in|on) )?(?:[\d#✅]|pr\b|commit\b|v\d)[^()[\]]*)?)[)\]]`,
  anyCase`\s*(?:[–—|·-]\s*)?(${SIGN}\s*(?:${ANY_PROGRESS})(?![${ALNUM}]).*)$`,
  anyCase`\s+(?:[–—|·]|--?)\s+((?:${ANY_PROGRESS})${DATE}(?:\s*${SIGN})?(?:\s*\([^()]*\))?)$`,
  new RegExp(String.raw`\s+((?:NOT(?: YET)?|PARTIALLY|${PARTLY.toUpperCase()}) (?:DONE|COMPLETED?))$`, 'u'),
  new RegExp(
    String.raw`(?<=\p{Ll}.*)(?<!\b(?:as|to|is|are|when|until|not|and|or))[\s:]+((?:${SHOUTED})${DATE}(?:\s*${SIGN})?)$`,
    'u',
  ),
  /\s+(?:[–—|·]|--?)\s+((?:DONE|COMPLETED?|SHIPPED|MERGED)\b.*)$/,
  anyCase`\s*(?:[–—-]\s*)?(${SIGN})`,
];

/** Parts "Loans - DONE" into its title and what it says of its progress. */
export function withoutProgress(written: string): { title: string; progress?: PhaseProgress } {
  // A status stands in a title, and not at the end of a page. The patterns would take seconds on one.
  let title = oneLine(written).slice(0, 500);
  let progress: PhaseProgress | undefined;
  // Most titles have no such word, and then the long patterns need not be compiled.
  const remarks = NAMES_PROGRESS.test(title) ? REMARKS : [];
  if (remarks.length > 0) title = title.replace(SIGN_AS_WORD, `${IN_TITLE}$&`);
  for (const remark of remarks) {
    const found = title.match(remark);
    if (!found) continue;
    progress ??= progressOf(found[1]?.replace(/status: /i, '') ?? '');
    title = title.replace(remark, '').trim();
  }
  return { title: title.replace(/^[:\s]+|~~/g, '').replaceAll(IN_TITLE, ''), progress };
}

const FINISHED_LINE = anyCase`^(?:${SIGN} ?)?(?:done|completed?|finished|shipped|merged)(?:[ ,:(–—-]+(?:on |in )?(?:\d{4}-\d\d-\d\d|(?:pr )?#\d|commit\b).*)?[.! ]*(?:${SIGN})?$`;

/** A line that is a status and nothing else, such as "Done in PR #12". */
export const saysFinished = (line: string) => FINISHED_LINE.test(line) && !RESERVATION.test(line);

/** "Completed", "Finished phases", or "Epic 1 (done)": all that stands under it is finished. */
export const headsFinishedWork = (heading: string) =>
  withoutProgress(heading).progress === 'closed' ||
  /^\W*(?:already )?(?:done|completed?|finished|shipped)(?: (?:phases|tasks|steps|work|milestones))?\W*$/i.test(
    heading,
  );

const WORK = new RegExp(
  `(?:^| )(?:${either(`tasks? sub_?tasks steps phases changes implementation plan work to_?dos? progress units milestones stories
    approach breakdown roadmap execution fix(?:es)? order sequence (?:implementation|task|execution)_(?:checklist|list|details)`)})$`,
);
const NOT_WORK = new RegExp(
  `\\b(?:${either(`context background overview summary purpose goals? objectives? scope problems? causes? requirements? acceptance success
    criteria verif\\w+ validat\\w+ tests? testing qa manual risks? questions? decisions? options? alternatives? dependenc\\w+ references?
    notes? checklist definition prerequisites? assumptions? constraints? findings? analysis considerations? rollback post review
    timeline estimates? examples? current outcomes? discoveries log map bet gates? principles? edge_cases files`)})\\b`,
);
const LATER = new RegExp(
  `\\b(?:${either('future later deferred backlog out_of_scope non_goals follow_ups? some_day next_steps')})\\b`,
);

/** What a heading says its section holds. The last word tells: "Implementation steps" is work, and "Implementation notes" is not. */
export function sectionKind(heading: string): 'work' | 'background' | 'later' | 'other' {
  const name = (ordinalOf(heading)?.rest ?? heading)
    .toLowerCase()
    .replace(/\(.*?\)|[:–—].*/g, '')
    .replace(/[^\p{L}-]+/gu, ' ')
    .trim();
  // "Chunk 2: Follow-up emails" is a numbered part of the work, whatever words its title has.
  const hasOwnSubject = /\S/.test(name.replace(LATER, '').replace(/work|tasks|ideas/, ''));
  if (LATER.test(name) && !(ordinalOf(heading)?.word && hasOwnSubject)) return 'later';
  if (NOT_WORK.test(name.replace(/^(?:implementation|task|execution) checklist$/, ''))) return 'background';
  return WORK.test(name) ? 'work' : 'other';
}

export const isUrgency = (title: string) =>
  /^\W*(?:urgent|critical|blockers?|high(?:est)?|medium|normal|low(?:est)?|soon|now|next|later|some ?day|important|must|should|could|nice)(?:[ -](?:to[ -])?(?:have|fix|do|priority))?\s*(?:$|[(/:–—-])|^\W*$/i.test(
    title,
  );

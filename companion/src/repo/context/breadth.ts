import { phrasesIn } from '../../base/text/phrases.ts';

const SWEEPING =
  'modernise, modernize, migrate, overhaul, rewrite, redesign, revamp, standardise, standardize, unify, audit, ' +
  'refactor, convert, port, upgrade, rename, replace, align, add, update, remove';
const ALL_OF = String.raw`\b(entire|whole|(throughout|across) (the|all|every|our)|all (of )?(the|our)|(moderni[sz]e|overhaul|revamp) (the|this|our)) ([\w-]+ ){0,2}`;
const EVERYTHING = new RegExp(
  String.raw`${ALL_OF}(code ?base|repo(sitory)?|monorepo|project|packages)\b|\b(every|all) packages?\b|\b(repo|repository|project|codebase)-wide\b`,
  'i',
);
const LARGE_PART = new RegExp(
  String.raw`${ALL_OF}(library|app(lication)?|modules|design system|ui|frontend|backend)\b|\b(every|all) (modules?|components?|services?)\b`,
  'i',
);

/** How much of the repository the task's first line asks to change. */
export function breadthOf(task: string): 'narrow' | 'part' | 'everything' {
  const [subject = ''] = task.trim().split('\n', 1);
  if (!phrasesIn(subject)(SWEEPING)) return 'narrow';
  if (EVERYTHING.test(subject)) return 'everything';
  return LARGE_PART.test(subject) ? 'part' : 'narrow';
}

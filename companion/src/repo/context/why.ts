import { nameOf } from '../paths.ts';
import { contentCount, isInPath, symbolCount } from './index/record.ts';
import type { Ranking } from './rank/rank.ts';
import type { ChosenFile } from './slots.ts';

const MOST_REASONS = 3;
const MOST_WORDS = 3;

/** Says in a few words why a file was chosen, strongest reason first. */
export function whyOf({ match, ranked, pin }: ChosenFile, { evidence, leaders }: Ranking): string {
  const { record, hits } = match;
  const { query, text } = evidence;
  const found = [];
  for (let hit = 0; hit < hits.length; hit += 2) {
    const index = hits[hit] ?? 0;
    const term = query.terms[index];
    if (term) found.push({ ...term, worth: text.worth[index] ?? 0, tally: record.tallyAt(hits[hit + 1] ?? 0) });
  }
  const words = found.filter(({ shape }) => shape !== 'pair').sort((a, b) => b.worth - a.worth);

  const said: string[] = [];
  const listed = (label: string, holds: (word: (typeof words)[number]) => boolean) => {
    const isNew = (spelling: string) => !said.some((each) => each.includes(spelling.toLowerCase()));
    const spellings = words
      .filter(holds)
      .map(({ spelling }) => spelling)
      .filter(isNew)
      .slice(0, MOST_WORDS);
    said.push(...spellings.map((spelling) => spelling.toLowerCase()));
    return spellings.length > 0 && `${label} ${spellings.join(', ')}`;
  };
  const namesake = (label: string) => {
    const other = leaders.find((each) => each.record !== record && each.record.nameTerm === record.subjectTerm);
    return other && `${label} ${nameOf(other.record.path)}`;
  };

  const reasons = [
    pin,
    record.kind === 'test' ? namesake('tests') : words.length === 0 && namesake('is named like'),
    listed('declares', ({ shape, tally }) => shape === 'identifier' && symbolCount(tally) > 0),
    listed('uses', ({ shape, tally }) => shape === 'identifier' && contentCount(tally) > 0),
    listed('path has', ({ tally }) => isInPath(tally)),
    listed('mentions', ({ tally }) => contentCount(tally) > 0),
    (ranked?.ties.changedWith ?? 0) > (words.length > 0 ? 0.4 : 0) && 'changed together with the best matches',
    (ranked?.signals.similar ?? 0) > (words.length > 0 ? 0.5 : 0) && 'changed by similar commits',
  ];
  return reasons.filter(Boolean).slice(0, MOST_REASONS).join('; ') || 'within the given paths';
}

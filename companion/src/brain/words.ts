// The words that notes and prompts are compared by.

const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been but by can could did do does for from had has have he how i
  if in into is it its just let me my no not now of on or our please she should so some than that the their them then
  there these they this those to too up us was we were what when where which while who why will with would you your
  das de del der des die du el en est et la las le les los que un und une для как на не по что это 的 了 是 在 和 把`.split(
    /\s+/,
  ),
);

const NOT_ASCII = /[^\0-\x7f]/;
const UNACCENTED: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
// Scripts that put no space between words, or join particles to them, and how many letters make a telling piece.
const HAN = '\\u3005\\u3400-\\u9fff\\u{20000}-\\u{3134f}';
const HIRAGANA = '\\u3041-\\u309f';
const IN_PAIRS = `${HAN}\\uac00-\\ud7af`;
const IN_TRIPLES = '\\u30a1-\\u30fa\\u30fc\\u0e01-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff';

const stems = new Map<string, string>();
let anyScript: RegExp | undefined;

/** The stems of a text's words, less those too common to tell anything. */
export function wordsOf(text: string, side: 'query' | 'note' = 'note'): string[] {
  // PaymentForm is also payment and form, while GitHub is still github.
  const compounds = /[a-z][A-Z]/.test(text) ? text.match(/\b[A-Za-z]{0,40}[a-z][A-Z]\w*/g) : null;
  const whole = compounds ? `${text} ${compounds.join(' ').replace(/([a-z])([A-Z])/g, '$1 $2')}` : text;
  const words = NOT_ASCII.test(whole)
    ? wordsOfAnyScript(fold(whole), side)
    : whole.toLowerCase().match(/[a-z\d]{2,64}/g);
  return (words ?? []).map(stemOf).filter(Boolean);
}

/** Lower case, without accents. */
export function fold(text: string): string {
  const bare = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  return bare
    .toLowerCase()
    .replace(/[ßæœøłđıς]/g, (letter) => UNACCENTED[letter] ?? letter)
    .normalize();
}

function wordsOfAnyScript(text: string, side: 'query' | 'note'): string[] {
  // Built on first use: Unicode classes take a millisecond to compile.
  anyScript ??= new RegExp(
    `([${IN_PAIRS}]+)|([${IN_TRIPLES}]+)|([${HIRAGANA}]+)|(?:(?![${IN_PAIRS}${IN_TRIPLES}${HIRAGANA}])[\\p{L}\\p{M}\\p{N}]){2,64}`,
    'gu',
  );
  const runs = [...text.matchAll(anyScript)];
  return runs.flatMap(([run, inPairs, inTriples, hiragana]) => {
    // A note also offers single characters, for the query that is one.
    if (inPairs) return side === 'note' ? [...run, ...pieces(run, 2)] : pieces(run, 2);
    // Beside other scripts, hiragana is mostly grammar.
    if (hiragana) return side === 'note' || runs.every((each) => each[3]) ? pieces(run, 3) : [];
    return inTriples ? pieces(run, 3) : [run];
  });
}

function pieces(run: string, length: number): string[] {
  const letters = [...run];
  const starts = letters.slice(0, Math.max(1, letters.length - length + 1));
  return starts.map((_, start) => letters.slice(start, start + length).join(''));
}

function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    stem = STOP_WORDS.has(word) ? '' : withoutEnding(word);
    stems.set(word, stem);
  }
  return stem;
}

function withoutEnding(word: string): string {
  if (word > '\u0400') return word.replace(/(?<=[а-я]{3})(?:[ая]ми|[ое]го|[ое][вм]|[ая][хм]|[аеиоуыэюяь]{1,2})$/, '');
  return word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=.[^su])s$/, '')
    .replace(/(?<=[aeiouy].+|..[aeiouy])(?:ing|(?<!e)ed)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=..)([a-z])\1$/, '$1');
}

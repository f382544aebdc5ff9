// One file's terms, as a run of 32-bit words that is searched where it lies, with no parsing.
//
//   header | terms, ascending | a tally for each term | a section mask for each term | sections | declared terms | name's parts

/** An `aside` is code that is not the product, such as an example. An `asset` is known by its path alone. */
export const KINDS = ['source', 'test', 'aside', 'doc', 'config', 'asset'] as const;
export type FileKind = (typeof KINDS)[number];

export const HEADER_WORDS = 12;
// The header starts with the file's kind, then what else its path says, so that a lookup has no patterns to compile.
const KIND_BITS = 0xff;
export const IS_MANIFEST = 1 << 8;
export const IS_KNOWLEDGE = 1 << 9;
export const IS_ACCESSORY = 1 << 10;
/** Its last line, its bytes, and its shape. */
export const SECTION_WORDS = 3;

// A tally is the count in the content, then the count in declared names, then two flags.
export const MOST_IN_CONTENT = 0xffff;
export const IN_SYMBOL = 1 << 16;
export const MOST_IN_SYMBOLS = 0xff;
export const IN_PATH = 1 << 24;
export const IN_NAME = 1 << 25;

export const contentCount = (tally: number) => tally & MOST_IN_CONTENT;
export const symbolCount = (tally: number) => (tally >> 16) & MOST_IN_SYMBOLS;
export const isInPath = (tally: number) => (tally & IN_PATH) !== 0;
export const isInName = (tally: number) => (tally & IN_NAME) !== 0;

export const maskWords = (sections: number) => (sections + 31) >> 5;

// A section's shape is its count of code lines, then its indent, then whether it continues a declaration.
export const MOST_CODE_LINES = 0xffff;
export const INDENT_UNIT = 1 << 16;
export const CONTINUES = 1 << 24;

// A declared term is its row, then its section, then whether it is the whole of the declared name.
const [ROW_SHIFT, SECTION_BITS, WHOLE_NAME] = [10, 0x1ff, 1];
export const declaredTerm = (row: number, section: number, isWhole: boolean) =>
  (row << ROW_SHIFT) | (section << 1) | (isWhole ? WHOLE_NAME : 0);

/** A section as the index keeps it. `FileSection` in outline.ts explains the fields. */
export interface IndexedSection {
  firstLine: number;
  lastLine: number;
  bytes: number;
  indent: number;
  codeLines: number;
  continues: boolean;
}

export class FileRecord {
  readonly kind: FileKind;
  readonly termCount: number;
  readonly sectionCount: number;
  /** Lengths, in parts of words. */
  readonly contentLength: number;
  readonly symbolLength: number;
  readonly pathLength: number;
  readonly nameLength: number;
  /** The term of the file's whole name, which is how other files refer to it. */
  readonly nameTerm: number;
  /** The same with any test affix removed, so that a test and its subject share it. */
  readonly subjectTerm: number;
  readonly pathHash: number;

  constructor(
    readonly path: string,
    private readonly words: Int32Array,
    private readonly start = 0,
  ) {
    this.kind = KINDS[(words[start] ?? 0) & KIND_BITS] ?? 'asset';
    this.termCount = words[start + 1] ?? 0;
    this.sectionCount = words[start + 2] ?? 0;
    this.contentLength = words[start + 3] ?? 0;
    this.symbolLength = words[start + 4] ?? 0;
    this.pathLength = words[start + 5] ?? 0;
    this.nameLength = words[start + 6] ?? 0;
    this.nameTerm = words[start + 7] ?? 0;
    this.subjectTerm = words[start + 8] ?? 0;
    this.pathHash = words[start + 9] ?? 0;
  }

  get isManifest(): boolean {
    return ((this.words[this.start] ?? 0) & IS_MANIFEST) !== 0;
  }

  get isKnowledge(): boolean {
    return ((this.words[this.start] ?? 0) & IS_KNOWLEDGE) !== 0;
  }

  get isAccessory(): boolean {
    return ((this.words[this.start] ?? 0) & IS_ACCESSORY) !== 0;
  }

  /** The row that holds a term, or -1. Terms are evenly spread, so two guesses by proportion land beside it. */
  rowOf(term: number): number {
    const { words, termCount } = this;
    if (termCount === 0) return -1;
    const first = this.start + HEADER_WORDS;
    const last = first + termCount - 1;
    // A term's top 11 bits of 30 place it, and keep the product a small integer.
    let at = first + (((term >> 19) * termCount) >> 11);
    at += (((term - (words[at] ?? 0)) >> 19) * termCount) >> 11;
    at = Math.max(first, Math.min(at, last));
    while (at > first && (words[at] ?? 0) > term) at--;
    while (at < last && (words[at] ?? 0) < term) at++;
    return words[at] === term ? at - first : -1;
  }

  /** For each of `terms` that the file has, its index and then its row. */
  hitsOf(terms: number[]): number[] {
    const hits: number[] = [];
    for (let index = 0; index < terms.length; index++) {
      const row = this.rowOf(terms[index] ?? 0);
      if (row >= 0) hits.push(index, row);
    }
    return hits;
  }

  /** Whether any part of the file's name is among `terms`. Far quicker than looking each of them up. */
  hasNameIn(terms: Set<number>): boolean {
    for (let at = this.nameStart, end = at + this.nameLength; at < end; at++)
      if (terms.has(this.words[at] ?? 0)) return true;
    return false;
  }

  tallyAt(row: number): number {
    return this.words[this.start + HEADER_WORDS + this.termCount + row] ?? 0;
  }

  /** 0 when the file lacks the term. */
  tallyOf(term: number): number {
    const row = this.rowOf(term);
    return row < 0 ? 0 : this.tallyAt(row);
  }

  /** Adds `amount` to each section in which a row's term occurs. */
  addToSections(scores: Int32Array, row: number, amount: number): void {
    const width = maskWords(this.sectionCount);
    const first = this.masksStart + row * width;
    for (let word = 0; word < width; word++) {
      for (let mask = this.words[first + word] ?? 0; mask !== 0; mask &= mask - 1) {
        const section = word * 32 + 31 - Math.clz32(mask & -mask);
        scores[section] = (scores[section] ?? 0) + amount;
      }
    }
  }

  /** In how many sections a row's term occurs. */
  spreadOf(row: number): number {
    const width = maskWords(this.sectionCount);
    let sections = 0;
    for (let at = this.masksStart + row * width, end = at + width; at < end; at++) {
      for (let mask = this.words[at] ?? 0; mask !== 0; mask &= mask - 1) sections++;
    }
    return sections;
  }

  /** How many of its lines are neither blank nor comments. */
  get codeLines(): number {
    return this.words[this.start + 11] ?? 0;
  }

  get spans(): IndexedSection[] {
    const { words, spansStart } = this;
    const spans: IndexedSection[] = [];
    let lastLine = 0;
    for (let at = spansStart; at < spansStart + SECTION_WORDS * this.sectionCount; at += SECTION_WORDS) {
      const firstLine = lastLine + 1;
      lastLine = words[at] ?? 0;
      const shape = words[at + 2] ?? 0;
      spans.push({
        firstLine,
        lastLine,
        bytes: words[at + 1] ?? 0,
        indent: (shape >> 16) & 0xff,
        codeLines: shape & MOST_CODE_LINES,
        continues: (shape & CONTINUES) !== 0,
      });
    }
    return spans;
  }

  /** For each section, how many names it declares, and what their terms are worth by `worthOfRow`. */
  tallyDeclared(worthOfRow: Int32Array): { declarations: Int32Array; names: Int32Array } {
    const { words, sectionCount } = this;
    const [declarations, names] = [new Int32Array(sectionCount), new Int32Array(sectionCount)];
    // A term counts once in a section, however many of its names have it.
    const countedIn = new Int16Array(this.termCount).fill(-1);
    for (let at = this.declaredStart, end = this.nameStart; at < end; at++) {
      const term = words[at] ?? 0;
      const row = term >>> ROW_SHIFT;
      const section = (term >> 1) & SECTION_BITS;
      if (term & WHOLE_NAME) declarations[section] = (declarations[section] ?? 0) + 1;
      if (worthOfRow[row] === 0 || countedIn[row] === section) continue;
      countedIn[row] = section;
      names[section] = (names[section] ?? 0) + (worthOfRow[row] ?? 0);
    }
    return { declarations, names };
  }

  /** The sections that declare a name whose whole is this term. */
  sectionsDeclaring(term: number): number[] {
    const row = this.rowOf(term);
    if (row < 0 || symbolCount(this.tallyAt(row)) === 0) return [];
    const declared = this.words.subarray(this.declaredStart, this.nameStart);
    const found = declared.filter((each) => each >>> ROW_SHIFT === row && (each & WHOLE_NAME) !== 0);
    return Array.from(found, (each) => (each >> 1) & SECTION_BITS);
  }

  get packed(): Int32Array {
    return this.words.subarray(this.start, this.nameStart + this.nameLength);
  }

  private get masksStart(): number {
    return this.start + HEADER_WORDS + 2 * this.termCount;
  }

  private get nameStart(): number {
    return this.declaredStart + (this.words[this.start + 10] ?? 0);
  }

  private get declaredStart(): number {
    return this.spansStart + SECTION_WORDS * this.sectionCount;
  }

  private get spansStart(): number {
    return this.masksStart + this.termCount * maskWords(this.sectionCount);
  }
}

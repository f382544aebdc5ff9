import { chances } from './scales.ts';
import { type Evidence, type Signals, signalsAmong, WEIGHTS } from './signals.ts';
import type { FileMatch } from './text-scores.ts';
import { type Leaders, TIE_WEIGHTS, type Ties } from './ties.ts';

type RankedKind = 'source' | 'test';

interface ScoredFile {
  match: FileMatch;
  signals: Signals;
  score: number;
}

export interface RankedFile {
  match: FileMatch;
  signals: Signals;
  ties: Ties;
  /** That the task changes this file, if it changes one of its kind. */
  chance: number;
}

/** The files of one kind that are weighed closely: first by their own signals, and then with their ties to the leaders. */
export class Candidates {
  /** The shortlist, by its own signals alone. */
  readonly scored: ScoredFile[];
  private readonly score: (match: FileMatch) => ScoredFile;

  constructor(
    private readonly kind: RankedKind,
    private readonly shortlist: FileMatch[],
    evidence: Evidence,
  ) {
    const signalsOf = signalsAmong(shortlist, evidence);
    const sumOf = weightedSum(WEIGHTS, kind);
    this.score = (match) => {
      const signals = signalsOf(match);
      return { match, signals, score: sumOf(signals) };
    };
    this.scored = shortlist.map(this.score);
  }

  /** Best first. The leaders' companions among `allOfKind` join the shortlist. */
  ranked(leaders: Leaders, allOfKind: FileMatch[]): RankedFile[] {
    const joining = leaders.companionsAmong(allOfKind).filter((match) => !this.shortlist.includes(match));
    const sumOf = weightedSum(TIE_WEIGHTS, this.kind);
    const tied = [...this.scored, ...joining.map(this.score)].map(({ match, signals, score }) => {
      const ties = leaders.tiesOf(match.record, this.shortlist);
      return { match, signals, ties, score: score + sumOf(ties) };
    });
    const odds = chances(tied.map(({ score }) => score));
    return tied
      .map(({ match, signals, ties }, index) => ({ match, signals, ties, chance: odds[index] ?? 0 }))
      .sort((a, b) => b.chance - a.chance);
  }
}

function weightedSum<Name extends string>(weights: Record<Name, Record<RankedKind, number>>, kind: RankedKind) {
  const names = Object.keys(weights) as Name[];
  const factors = names.map((name) => weights[name][kind]);
  return (values: Record<Name, number>) =>
    names.reduce((sum, name, index) => sum + (factors[index] ?? 0) * values[name], 0);
}

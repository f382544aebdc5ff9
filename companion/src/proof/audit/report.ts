// An audit as a model or a person types it: each dimension's level, and under it the findings.
import { clip } from '../../../../action/src/map/escape.ts';

/** Each dimension's letter and top level. Its guide, `audit-<name>`, says what each level means. */
export const SCALES = {
  reachability: { letter: 'L', top: 5 },
  testing: { letter: 'T', top: 4 },
  documentation: { letter: 'D', top: 4 },
  security: { letter: 'S', top: 4 },
  observability: { letter: 'O', top: 4 },
};

export type Dimension = keyof typeof SCALES;
export const DIMENSIONS = Object.keys(SCALES) as Dimension[];

const OTHER_NAMES = new Map<string, Dimension>([
  ['accessibility', 'reachability'],
  ['docs', 'documentation'],
]);

export function dimensionNamed(name: string): Dimension | undefined {
  const lower = name.toLowerCase();
  return DIMENSIONS.find((dimension) => dimension === lower) ?? OTHER_NAMES.get(lower);
}

export interface AuditFinding {
  path: string;
  line: number;
  text: string;
}

export interface Grade {
  dimension: Dimension;
  level: string;
  findings: AuditFinding[];
}

const MOST_LINE_CHARACTERS = 600;
const BULLET = /^(?:[-*+]|#+|\d+[.)])\s+/;
const LEVEL = /^\**([a-z]+)[*:\s]+([a-z]\d+)[*.]*$/i;
const FINDING = /^`?(.+?):(\d+)(?:[-:]\d+)?`?:?\s+(?:[-–—]\s+)?(\S.*)$/;

export function parseReport(text: string): { grades: Grade[]; problems: string[] } {
  const grades: Grade[] = [];
  const problems: string[] = [];
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim().replace(BULLET, ''));
  for (const line of lines.filter(Boolean)) {
    const problem = readLine(line, grades);
    if (problem) problems.push(`"${clip(line, 60)}": ${problem}`);
  }
  for (const { dimension, level, findings } of grades) {
    if (findings.length === 0 && level !== topLevel(dimension)) {
      problems.push(`${dimension} ${level} is below ${topLevel(dimension)}, so give a finding that says why.`);
    }
  }
  if (grades.length + problems.length === 0) problems.push('The report is empty. `yah guide audit` shows its form.');
  return { grades, problems };
}

export const topLevel = (dimension: Dimension) => `${SCALES[dimension].letter}${SCALES[dimension].top}`;

/** Adds the line to `grades`, or answers with what is wrong with it. */
function readLine(line: string, grades: Grade[]): string | undefined {
  if (line.length > MOST_LINE_CHARACTERS) return `keep a finding within ${MOST_LINE_CHARACTERS} characters.`;
  const [, name, level] = LEVEL.exec(line) ?? [];
  if (name && level) return addGrade(name, level.toUpperCase(), grades);
  const [, path, number, text] = FINDING.exec(line) ?? [];
  if (!path || !text) return 'write a level as "testing T2", and a finding as "src/cart.ts:41 what is wrong".';
  const grade = grades.at(-1);
  grade?.findings.push({ path, line: Number(number), text });
  return grade ? undefined : 'put its dimension and level, such as "testing T2", on a line above it.';
}

function addGrade(name: string, level: string, grades: Grade[]): string | undefined {
  const dimension = dimensionNamed(name);
  if (!dimension) return `the dimensions are ${DIMENSIONS.join(', ')}.`;
  const isRepeat = grades.some((grade) => grade.dimension === dimension);
  grades.push({ dimension, level, findings: [] });
  const { letter, top } = SCALES[dimension];
  if (level[0] !== letter || Number(level.slice(1)) > top)
    return `${dimension} goes from ${letter}0 to ${letter}${top}.`;
  return isRepeat ? `${dimension} has a level already.` : undefined;
}

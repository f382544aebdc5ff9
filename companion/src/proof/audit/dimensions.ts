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

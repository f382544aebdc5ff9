import type { Callees } from './script.ts';

/** Each target's prerequisites and recipe, as one shell script. */
export function readRules(makefile: string): Map<string, string> {
  const rules = makefile.replace(/^[ \t]*#.*/gm, '').matchAll(/^([\w-]+) *:(?![:=])([^\n#;]*)[^\n]*((?:\n\t.*\r?)*)/gm);
  return new Map(
    [...rules].map(([, target = '', needs = '', recipe = '']) => {
      const lines = recipe.replace(/\\\r?\n/g, ' ').split(/\n\t[@+]?/);
      const steps = [...(needs.match(/\S+/g) ?? []).map((each) => `make ${each}`), ...lines];
      const asShell = (step: string) =>
        step
          .trim()
          .replace('$(MAKE)', 'make')
          .replace(/^-(.*)/, '($1 || true)');
      return [target, steps.map(asShell).filter(Boolean).join(' && ')];
    }),
  );
}

export function makeCallees(rules: Map<string, string>): Callees {
  return ([program, ...targets]) => (program === 'make' ? targets.flatMap((each) => rules.get(each) ?? []) : []);
}

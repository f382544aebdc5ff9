import type { Policy } from '../../../../action/src/rails/policy.ts';
import { quote } from '../../base/text/shell.ts';
import { CHECK_KINDS, type CheckKind } from '../map/map.ts';

export interface PolicyCommand {
  name: string;
  kind: CheckKind;
  /** The kind of detected command that this one stands in for. */
  replaces?: CheckKind;
  /** The command for a package. Absent when the policy turns the kind off. */
  run?: (target: { name: string; path: string }) => string;
  publishes?: string;
  hollow?: boolean;
  files?: string[];
}

const NOT_A_CHECK =
  /^(setup|install|start|dev|serve|watch|clean|fix|fmt|migrate|seed|release|publish|deploy)(?![a-z])|[:_-](fix|watch)$/;

/** The policy's commands that are checks. A name that is no kind of check counts as a further test. */
export async function readPolicyCommands(
  { commands }: Pick<Policy, 'commands'>,
  base = 'HEAD',
): Promise<PolicyCommand[]> {
  const checks = Object.entries(commands).filter(([name]) => !NOT_A_CHECK.test(name));
  if (checks.length === 0) return [];
  const { readScript } = await import('../map/script.ts');
  return checks.map(([name, text]) => {
    const replaces = CHECK_KINDS.find((kind) => name === kind || name === `${kind}Pkg`);
    const kind = replaces ?? 'test';
    if (text === 'off') return { name, kind, replaces, hollow: true };
    const { publishes, hollow, files } = readScript(text);
    const run: PolicyCommand['run'] = (target) => {
      const values: Record<string, string> = { pkg: target.name, path: target.path, base };
      return text.replace(/(?<!\$)(["']?)\{(pkg|path|base)\}\1/g, (_, _quotes, key: string) =>
        quote(values[key] ?? ''),
      );
    };
    return { name, kind, replaces, run, publishes, hollow, files };
  });
}

import type { Command, CompoundList, PipelineNode, Statement } from 'unbash';

/** `succeeds` and `exits` both mean status 0 whatever the code does; after `exits` nothing more runs. */
type ExitBehaviour = 'succeeds' | 'exits' | 'unknown';

/** Whether a script exits 0 whatever its commands find, as `jest || true` does. When in doubt, it can fail. */
export function cannotFail(script: readonly Statement[], alwaysSucceeds: (command: Command) => boolean): boolean {
  const outcomeOf = (node: Statement['command'] | PipelineNode | CompoundList): ExitBehaviour => {
    switch (node.type) {
      case 'Subshell':
        return outcomeOf(node.body) === 'unknown' ? 'unknown' : 'succeeds';
      case 'BraceGroup':
        return outcomeOf(node.body);
      case 'Pipeline':
        // A pipeline answers as its last command does.
        return /^(tee|cat|head|tail)$/.test(Object(node.commands.at(-1)).name?.value) ? 'succeeds' : 'unknown';
      case 'CompoundList':
        return outcomeOfList(node.commands);
      case 'AndOr':
        return node.commands.map(outcomeOf).reduce((before, next, index) => {
          if (before === 'exits') return before;
          if (node.operators[index - 1] === '&&') return before === 'succeeds' ? next : 'unknown';
          return before === 'succeeds' || next !== 'unknown' ? 'succeeds' : 'unknown';
        });
      case 'Command':
        if (node.name?.value === 'exit' && node.args[0]?.text === '0') return 'exits';
        return alwaysSucceeds(node) ? 'succeeds' : 'unknown';
      default:
        return 'unknown';
    }
  };
  const outcomeOfList = (statements: readonly Statement[]): ExitBehaviour => {
    let last: ExitBehaviour = 'succeeds';
    for (const { command, background } of statements) {
      last = background ? 'succeeds' : outcomeOf(command);
      // `set -e` or an `exit` further in can end the script before its last command.
      if (last === 'exits' || /"text":"(set|exit)"/.test(JSON.stringify(command))) return last;
    }
    return last;
  };
  return outcomeOfList(script) !== 'unknown';
}

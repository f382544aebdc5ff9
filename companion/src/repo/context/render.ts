import { plainLine } from '../../../../action/src/map/escape.ts';
import { labelled } from '../wording.ts';
import type { Context, ContextFile } from './context.ts';

function fileLine({ path, ranges, why }: ContextFile): string {
  const lines = ranges.map(({ start, end }) => `${start}-${end}`).join(',');
  return `${path}${lines && `:${lines}`}  (${why})`;
}

/** The compact form, for a person or a model's first request. */
export function renderContext({ files, rules, instructions, explore }: Context): string {
  const scope = explore.scope.length > 0 ? `; search ${explore.scope.join(', ')} first, one agent at most` : '';
  return [
    ...labelled('files', files.filter(({ kind }) => kind !== 'test').map(fileLine)),
    ...labelled('tests', files.filter(({ kind }) => kind === 'test').map(fileLine)),
    ...labelled('rules', [...instructions, ...rules.map((name) => `yah guide ${name}`)]),
    ...labelled('explore', [`${explore.level}: ${explore.reason}${scope}`]),
  ]
    .map(plainLine)
    .join('\n');
}

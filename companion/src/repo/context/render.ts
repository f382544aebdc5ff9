import { plainLine } from '../../../../action/src/map/escape.ts';
import { counted } from '../../base/text/wording.ts';
import { labelled } from '../layout.ts';
import { entryLine } from '../wiki/wiki.ts';
import type { Context, ContextFile } from './context.ts';
import type { Reference } from './reference.ts';

function fileLine({ path, ranges, why }: ContextFile): string {
  const lines = ranges.map(({ start, end }) => `${start}-${end}`).join(',');
  return `${path}${lines && `:${lines}`}  (${why})`;
}

function referenceLines({ root, pairs, referenceOnly }: Reference): string[] {
  const only = referenceOnly.length > 0 ? [`only there: ${referenceOnly.join(', ')}`] : [];
  return [root, ...pairs.map(({ reference, here }) => `${reference} -> ${here}`), ...only];
}

/** The compact form, which is all that a model's first request needs. */
export function renderContext(context: Context, hasAgents = false): string {
  const { files, rules, instructions, documents, explore, notes } = context;
  const agents = hasAgents ? ', with one agent at most' : '';
  const scope = explore.scope.length > 0 ? `; search ${explore.scope.join(', ')} first${agents}` : '';
  // A file with no lines worth reading is only a place to look next, so it gets no line of its own.
  const weaker = files.filter(({ ranges }, place) => place > 0 && ranges.length === 0);
  const toRead = files.filter((file) => !weaker.includes(file));
  return [
    ...labelled('files', toRead.filter(({ kind }) => kind !== 'test').map(fileLine)),
    ...labelled('tests', toRead.filter(({ kind }) => kind === 'test').map(fileLine)),
    ...labelled('also', weaker.length > 0 ? [weaker.map(({ path }) => path).join(', ')] : []),
    ...labelled('rules', [...instructions, ...rules.map((name) => `yah guide ${name}`)]),
    ...labelled('docs', documents.map(entryLine)),
    ...labelled('explore', [`${explore.level}: ${explore.reason}${scope}`]),
    ...labelled('note', notes),
  ]
    .map(plainLine)
    .join('\n');
}

/** The same, with what matters to whoever can ask again. `shown` is how many deferred files to list. */
export function renderLookup(context: Context, shown = 0): string {
  const { files, deferred, packages, areas, modules, phases, reference, budget } = context;
  const scope = [packages.filter((path) => path !== '.').join(', '), areas.join(', ')].filter(Boolean).join('  |  ');
  const spent = `${counted(files.length, 'file')}, ${Math.ceil(budget.bytes / 1000)} of ${Math.ceil(budget.maxBytes / 1000)} KB in ranges`;
  const next = deferred.length > 0 ? `; ${deferred.length} weaker matches follow with --batch ${budget.batch + 1}` : '';
  const steps = phases.map(({ title, files }, index) => `${index + 1}. ${title} (${counted(files, 'file')})`);
  const plain = (lines: string[]) => lines.map(plainLine);
  return [
    ...plain(labelled('scope', scope ? [scope] : [])),
    renderContext(context, true),
    ...plain([
      ...labelled(
        'phases',
        steps.length > 0
          ? ['a broad task: take one part at a time with --phase <number>, and verify between them', ...steps]
          : [],
      ),
      ...labelled('modules', modules),
      ...labelled('compare', reference ? referenceLines(reference) : []),
      ...labelled('budget', files.length > 0 ? [spent + next] : []),
      ...labelled('later', deferred.slice(0, shown)),
    ]),
  ].join('\n');
}

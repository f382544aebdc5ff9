// One issue of a beads database: read from `bd list --json`, and written as flags of `bd create` and `bd update`.

import { Refusal } from '../../base/errors.ts';
import { asRecord, asText, parseJson } from '../../base/files/json.ts';

export interface Bead {
  id: string;
  type: string;
  title: string;
  status: string;
  notes: string;
  labels: string[];
  createdAt: string;
  parent?: string;
  /** An epic's plan file. */
  spec?: string;
  /** Only ever written, and only to a new bead. */
  description?: string;
  metadata: Record<string, unknown>;
}

export const LABELS = { plan: 'plan', phase: 'phase', human: 'human', followUp: 'follow-up' };

export const LIST_ALL = ['list', '--all', '--limit=0', '--json'];

/** One entry that cannot be read refuses the list, since it may be the phase that is still open. */
export function parseBeads(output: string): Bead[] {
  const listed = parseJson(output);
  const beads = Array.isArray(listed) ? listed.map(parseBead) : [undefined];
  if (beads.every((bead) => bead !== undefined)) return beads;
  throw new Refusal('bd list printed something other than a list of beads.');
}

function parseBead(entry: unknown): Bead | undefined {
  const fields = asRecord(entry) ?? {};
  const [id, title, status] = [fields.id, fields.title, fields.status].map(asText);
  if (!id || !title || !status) return undefined;
  const links = listOf(fields.dependencies).map(asRecord);
  return {
    id,
    title,
    status,
    type: asText(fields.issue_type) ?? 'task',
    notes: asText(fields.notes) ?? '',
    labels: listOf(fields.labels).map(String),
    createdAt: asText(fields.created_at) ?? '',
    parent: asText(fields.parent) ?? asText(links.find((link) => link?.type === 'parent-child')?.depends_on_id),
    spec: asText(fields.spec_id),
    metadata: asRecord(fields.metadata) ?? {},
  };
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** bd creates a bead open, so another status takes an update. */
export function createFlags({ type, title, notes, labels, parent, spec, description, metadata }: Bead): string[] {
  const values = { type, title, notes, labels: labels.join(), parent, 'spec-id': spec, description };
  const given = Object.entries({ ...values, metadata: JSON.stringify(metadata) }).filter(([, value]) => value);
  return [...given.map(([flag, value]) => `--${flag}=${value}`), ...(parent ? ['--no-inherit-labels'] : [])];
}

/** Only what differs, so that whatever else a person changes meanwhile stays. Empty when nothing does. */
export function updateFlags(old: Bead, now: Bead): string[] {
  const fields = { title: 'title', status: 'status', notes: 'notes', spec: 'spec-id' } as const;
  const changed = (Object.keys(fields) as (keyof typeof fields)[]).filter((field) => old[field] !== now[field]);
  const keys = Object.keys({ ...old.metadata, ...now.metadata });
  const differs = keys.some((key) => (old.metadata[key] ?? null) !== (now.metadata[key] ?? null));
  // bd merges metadata, so a key is taken away by making it null.
  const metadata = Object.fromEntries(keys.map((key) => [key, now.metadata[key] ?? null]));
  return [
    ...changed.map((field) => `--${fields[field]}=${now[field]}`),
    ...now.labels.filter((label) => !old.labels.includes(label)).map((label) => `--add-label=${label}`),
    ...old.labels.filter((label) => !now.labels.includes(label)).map((label) => `--remove-label=${label}`),
    ...(differs ? [`--metadata=${JSON.stringify(metadata)}`] : []),
  ];
}

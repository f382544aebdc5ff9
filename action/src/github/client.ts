import * as z from 'zod';
import { failureOfGraph, GitHubError, type GraphError, graphErrorSchema } from './errors.ts';
import { openTransport, type Repeat, type Transport, type TransportOptions } from './transport.ts';

const READ_ATTEMPTS = 3;

export interface Connection extends TransportOptions {
  owner: string;
  repo: string;
}

export interface Mutation {
  name: string;
  input: object;
  /** The payload's fields. */
  select?: string;
}

interface QueryOptions {
  fragments?: string;
  /** Errors that are an answer, such as "no such commit". Their field comes back null. */
  expected?: (error: GraphError) => boolean;
}

export interface GitHub extends Pick<Transport, 'pause' | 'activityCount' | 'etag'> {
  /** GitHub Enterprise Server, whose schema trails github.com's. */
  enterprise: boolean;
  /** Reads fields of the repository. The schema is given `{ viewer, repository }`. */
  query<T>(fields: string, schema: z.ZodType<T>, options?: QueryOptions): Promise<T>;
  /** Sends all in one request, which GitHub runs in order. Each gives its payload or its own failure. */
  mutate(mutations: Mutation[], repeat: Repeat): Promise<unknown[]>;
  /** `{owner}` and `{repo}` in the route are filled in. */
  rest<T>(route: string, parameters: object, schema: z.ZodType<T>, repeat?: Repeat): Promise<T>;
}

const replySchema = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(graphErrorSchema)
    .nullish()
    .transform((errors) => errors ?? []),
});

/** A GraphQL string literal. Half of a surrogate pair would be a syntax error, and fail the whole query. */
export const literal = (text: string) => JSON.stringify(text.replace(/\p{Surrogate}/gu, '\ufffd'));

/** Marks a field that an older server may lack. A query that is refused for it is sent again without it. */
export const ifKnown = (field: string, selection = '') => `#<${field}\n${field} ${selection}\n#>\n`;

const without = (fields: Set<string>, document: string) =>
  document.replace(/#<(\w+)\n.*?\n#>\n/gs, (marked, field) => (fields.has(field) ? '' : marked));

export function parseReply<T>(schema: z.ZodType<T>, reply: unknown): T {
  const parsed = schema.safeParse(reply);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new GitHubError(
    'unavailable',
    `GitHub's answer makes no sense at "${issue?.path.join('.')}": ${issue?.message}`,
  );
}

export function connectGitHub({ owner, repo, ...options }: Connection): GitHub {
  const apiUrl = options.apiUrl.replace(/\/+$/, '');
  const { send, graph, etag, pause, activityCount } = openTransport({ ...options, apiUrl });
  const enterprise = apiUrl.endsWith('/api/v3');
  const unknownFields = new Set(enterprise ? ['stack'] : []);

  return {
    pause,
    activityCount,
    enterprise,
    etag: (route, parameters, known) => etag(route, { owner, repo, ...parameters }, known),

    async query(fields, schema, { fragments = '', expected } = {}) {
      const repository = `repository(owner: ${literal(owner)}, name: ${literal(repo)})`;
      const document = `query { viewer { login } ${repository} { ${fields} } } ${fragments}`;
      for (let attempt = 1; ; attempt++) {
        const sent = without(unknownFields, document);
        const reply = await graph(sent, {}, { repeat: 'always', writes: 0 });
        try {
          const { data, errors } = parseReply(replySchema, reply);
          const named = errors.flatMap(({ message }) =>
            data ? [] : (/field ['"](\w+)['"]/i.exec(message)?.[1] ?? []),
          );
          const lacking = named.filter((field) => sent.includes(`#<${field}\n`));
          for (const field of lacking) unknownFields.add(field);
          if (lacking.length > 0) continue;
          const error = errors.find((candidate) => !expected?.(candidate));
          if (error) throw failureOfGraph(error);
          return parseReply(schema, data);
        } catch (error) {
          // A partial answer comes with status 200, which the retry plugin takes for a success.
          if (!(error instanceof GitHubError && error.passesWithTime) || attempt >= READ_ATTEMPTS) throw error;
          await pause(attempt);
        }
      }
    },

    async mutate(mutations, repeat) {
      const inputType = (name: string) => `${name.charAt(0).toUpperCase()}${name.slice(1)}Input!`;
      const declarations = mutations.map(({ name }, index) => `$m${index}: ${inputType(name)}`);
      const calls = mutations.map(
        ({ name, select = 'clientMutationId' }, index) => `m${index}: ${name}(input: $m${index}) { ${select} }`,
      );
      const variables = Object.fromEntries(mutations.map(({ input }, index) => [`m${index}`, input]));
      const document = `mutation(${declarations.join(', ')}) { ${calls.join(' ')} }`;
      const { data, errors } = parseReply(
        replySchema,
        await graph(document, variables, { repeat, writes: mutations.length }),
      );
      return mutations.map((_, index) => {
        const error = errors.find(({ path }) => path?.[0] === `m${index}`);
        const payload = data?.[`m${index}`];
        if (payload && !error) return payload;
        // With a payload, the write went through and only the reading of its result failed.
        if (payload) return new GitHubError('unavailable', error?.message ?? '');
        return failureOfGraph(error ?? errors[0] ?? { message: 'GitHub gave no result.' });
      });
    },

    async rest(route, parameters, schema, repeat = 'always') {
      const writes = route.startsWith('GET ') ? 0 : 1;
      return parseReply(schema, await send(route, { owner, repo, ...parameters }, { repeat, writes }));
    },
  };
}

/** Sends one mutation, and throws if it failed. */
export async function mutateOne(client: GitHub, mutation: Mutation, repeat: Repeat): Promise<unknown> {
  const [result] = await client.mutate([mutation], repeat);
  if (result instanceof GitHubError) throw result;
  return result;
}

// Runs any operation on GitHub's published schema. A field is answered by its resolver, else by the record's
// property of the same name, and else it is an error of the stand-in's.
import { readFileSync } from 'node:fs';
import { buildClientSchema, executeSync, GraphQLError, getNamedType, parse, specifiedRules, validate } from 'graphql';
import { projectPath } from '../../project.ts';
import { isBot } from '../model/access.ts';
import { GitHubError, NotModelled } from '../model/errors.ts';
import { checkResolvers } from './checks.ts';
import { gitResolvers } from './git.ts';
import { mutationResolvers } from './mutations.ts';
import { measure, page } from './paging.ts';
import { pullResolvers } from './pulls.ts';
import { repositoryResolvers } from './repository.ts';
import { ruleResolvers } from './rules.ts';

const resolvers = {
  ...repositoryResolvers,
  ...gitResolvers,
  ...pullResolvers,
  ...checkResolvers,
  ...ruleResolvers,
  ...mutationResolvers,
};

let schema;
const [fragments, validParts] = [new Map(), new Map()];

const lacking = (fields) => (context) => ({
  Field(node) {
    if (!fields.includes(node.name.value)) return;
    context.reportError(
      new GraphQLError(`Field '${node.name.value}' doesn't exist on type '${context.getParentType()}'`),
    );
  },
});

/** The parsed operation, or the reasons why GitHub would not run it. */
export function prepare(query: string, { enterprise, unknownFields }) {
  const unknown = [...unknownFields, ...(enterprise ? ['stack', 'stackEntry'] : [])];
  schema ??= buildClientSchema(
    JSON.parse(readFileSync(projectPath('node_modules/@octokit/graphql-schema/schema.json'), 'utf8')),
    {
      assumeValid: true,
    },
  );
  let document;
  try {
    document = parseOnce(query);
  } catch (error) {
    return { errors: [error], fields: [], write: false };
  }
  const operation = document.definitions.find(({ kind }) => kind === 'OperationDefinition');
  const fields = operation?.selectionSet.selections.map((selection) => selection.name?.value) ?? [];

  // Validating costs more than executing, so a query whose parts have all been valid before is not validated again.
  const [frame, ...parts] = partsOf(query, operation);
  const key = `${unknown} ${frame}`;
  const valid = validParts.get(key);
  const isKnown = valid && parts.every((part) => valid.has(part));
  const errors = isKnown ? [] : validate(schema, document, [...specifiedRules, lacking(unknown)]);
  if (!isKnown && errors.length === 0) validParts.set(key, new Set([...(valid ?? []), ...parts]));
  return { document, operation, errors, fields, write: operation?.operation === 'mutation' };
}

/** The fragments at a query's end are most of its text, and the same in many. */
function parseOnce(query: string) {
  const start = query.search(/(?<=\} )fragment \w+ on /);
  if (start < 0) return parse(query);
  const rest = query.slice(start);
  if (!fragments.has(rest)) fragments.set(rest, parse(rest, { noLocation: true }).definitions);
  return { kind: 'Document', definitions: [...parse(query.slice(0, start)).definitions, ...fragments.get(rest)] };
}

/**
 * The text around the fields that are asked of the repository, and then each of those. Fields with different names
 * in the answer cannot make each other invalid, except by leaving a fragment or a variable unused.
 */
function partsOf(query: string, operation): string[] {
  // No rule cares which commit is named, as long as the same ones are the same.
  const withoutIds = (text) => text.replace(/[0-9a-f]{40}/g, (sha) => `sha${text.indexOf(sha)}`);
  const repository =
    operation?.loc && operation.selectionSet.selections.find(({ name }) => name?.value === 'repository');
  const fields = repository?.selectionSet?.selections ?? [];
  const names = new Set(fields.flatMap(({ kind, alias, name }) => (kind === 'Field' ? (alias ?? name).value : [])));
  if (names.size === 0 || names.size < fields.length) return [withoutIds(query)];
  const { start, end } = repository.selectionSet.loc;
  const used = [...new Set(query.slice(start, end).match(/(?:\.\.\.|\$)\s*(?!on\b)\w+/g))].sort();
  const frame = `${query.slice(0, start)} ${used} ${query.slice(end)}`;
  return [frame, ...fields.map(({ loc }) => withoutIds(query.slice(loc.start, loc.end)))];
}

/** Records name accounts, git objects and labels by a string, which becomes an object where the schema wants one. */
function expand(hub, value, type: string) {
  if (typeof value !== 'string') return value;
  if (['Actor', 'User', 'RepositoryOwner'].includes(type)) {
    if (isBot(hub, value) && type === 'User') return null;
    return { __typename: isBot(hub, value) ? 'Bot' : 'User', login: value };
  }
  if (['Commit', 'GitObject', 'Tree'].includes(type)) {
    const kind = hub.git.read(value)?.type;
    return kind ? { __typename: kind[0].toUpperCase() + kind.slice(1), oid: value } : null;
  }
  return type === 'Label' ? hub.labels.get(value) : value;
}

const kinds = new Map();

/** Asking graphql about a type is slow, so each is asked about once. */
function kindOf(returnType) {
  if (!kinds.has(returnType)) {
    const type = getNamedType(returnType);
    const nodeType = type.name.endsWith('Connection') ? getNamedType(type.getFields().nodes.type).name : undefined;
    kinds.set(returnType, { type: type.name, nodeType });
  }
  return kinds.get(returnType);
}

function resolveField(source, args, context, { parentType, fieldName, returnType }) {
  const resolver = resolvers[parentType.name]?.[fieldName];
  if (!resolver && !(fieldName in source)) throw new NotModelled(`${parentType.name}.${fieldName}`);
  const found = resolver ? resolver(source, args, context) : source[fieldName];
  const value = typeof found === 'function' ? found() : found;
  const { type, nodeType } = kindOf(returnType);
  if (!nodeType || value === null) return expand(context.hub, value, type);
  return page(value, args, (node) => expand(context.hub, node, nodeType));
}

/** `failField` makes one field fail, as when a query runs out of time. */
export function executeGraphql(context, { document, operation, errors: invalid }, failField?: string) {
  const { hub } = context;
  const { variables, operationName } = context.request.body;
  if (invalid.length > 0) return { errors: invalid.map(({ message }) => ({ message })) };
  const size = measure(schema, document, operation, variables ?? {});
  if (size.errors.length > 0) return { errors: size.errors };
  context.request.cost = size.cost;
  context.request.nodeCount = size.nodes;

  const fieldResolver = (source, args, _, info) => {
    if (info.fieldName === failField) throw new GraphQLError('Something went wrong while executing your query.');
    return resolveField(source, args, context, info);
  };
  const { data, errors } = executeSync({
    schema,
    document,
    operationName,
    variableValues: variables,
    rootValue: {},
    fieldResolver,
  });
  const describe = ({ message, path, originalError }) => {
    if (path && !(originalError instanceof GitHubError || originalError instanceof GraphQLError)) {
      hub.problems.push(originalError);
    }
    return { type: originalError?.type, path, message };
  };
  return { data, errors: errors?.map(describe) };
}

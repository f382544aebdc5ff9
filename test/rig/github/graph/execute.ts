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
const verdicts = new Map();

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
    document = parse(query, { noLocation: true });
  } catch (error) {
    return { errors: [error], fields: [], write: false };
  }
  // Validating costs more than executing, and no rule cares which commit a query names.
  const shape = `${unknown} ${query.replace(/[0-9a-f]{40}/g, (sha) => `sha${query.indexOf(sha)}`)}`;
  if (!verdicts.has(shape)) {
    verdicts.set(shape, validate(schema, document, [...specifiedRules, lacking(unknown)]));
  }
  const operation = document.definitions.find(({ kind }) => kind === 'OperationDefinition');
  const fields = operation?.selectionSet.selections.map((selection) => selection.name?.value) ?? [];
  return { document, operation, errors: verdicts.get(shape), fields, write: operation?.operation === 'mutation' };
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

function resolveField(source, args, context, { parentType, fieldName, returnType }) {
  const resolver = resolvers[parentType.name]?.[fieldName];
  if (!resolver && !(fieldName in source)) throw new NotModelled(`${parentType.name}.${fieldName}`);
  const value = resolver ? resolver(source, args, context) : source[fieldName];
  const type = getNamedType(returnType);
  if (!type.name.endsWith('Connection') || value === null) return expand(context.hub, value, type.name);
  const nodeType = getNamedType(type.getFields().nodes.type).name;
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

// GitHub's limits on connections, which the schema alone does not express.
import { getNamedType, valueFromASTUntyped } from 'graphql';

/** One page of a list, or of `{ items, edge?, ...fields }` where the connection or its edges have more fields. */
export function page(connection, { first, last, after, before }, expand) {
  const { items, edge, ...fields } = Array.isArray(connection) ? { items: connection } : connection;
  // A cursor names its item where it can, so that a list that changes between pages is still read on from there.
  const cursorAt = (index) => Buffer.from(`${items[index].id ?? ''} ${index}`).toString('base64');
  const indexOf = (cursor) => {
    const [id, index] = atob(cursor).split(' ');
    const found = id ? items.findIndex((item) => item.id === id) : -1;
    return found < 0 ? Number(index) : found;
  };
  let [start, end] = [after ? indexOf(after) + 1 : 0, before ? indexOf(before) : items.length];
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);
  const nodes = items.slice(start, end).map((item) => expand(item));
  // Most queries ask for no cursor, and making them all took a good part of each request.
  const cursorOf = (index) => () => (nodes.length > 0 ? cursorAt(index) : null);
  const pageInfo = {
    hasNextPage: end < items.length,
    hasPreviousPage: start > 0,
    startCursor: cursorOf(start),
    endCursor: cursorOf(start + nodes.length - 1),
  };
  const edges = () => nodes.map((node, at) => ({ cursor: cursorAt(start + at), node, ...edge?.(items[start + at]) }));
  return { totalCount: items.length, ...fields, edges, nodes, pageInfo };
}

const nodeLimit = 500_000;
/** What one copy of a fragment adds to the count. Many queries share their fragments. */
const fragmentSizes = new WeakMap();

/** Counts the nodes that an operation could return, and what it costs, before any of it runs. */
export function measure(schema, document, operation, given) {
  const defaults = operation.variableDefinitions?.filter((each) => each.defaultValue) ?? [];
  const variables = {
    ...Object.fromEntries(defaults.map((each) => [each.variable.name.value, valueFromASTUntyped(each.defaultValue)])),
    ...given,
  };
  const size = { nodes: 0, fetches: 0, errors: [] };
  const argument = (node, name) => {
    const found = node.arguments?.find((each) => each.name.value === name);
    return found && (valueFromASTUntyped(found.value, variables) ?? undefined);
  };

  const fragmentOf = (node) =>
    node.selectionSet
      ? node
      : document.definitions.find((each) => each.typeCondition && each.name.value === node.name.value);
  /** The fields of a selection, with its fragments spread out. */
  const fieldsOf = (selectionSet) =>
    selectionSet.selections.flatMap((node) => (node.kind === 'Field' ? node : fieldsOf(fragmentOf(node).selectionSet)));

  function pageSize(node) {
    const name = `\`${node.name.value}\``;
    const [first, last] = [argument(node, 'first'), argument(node, 'last')];
    const asked = first ?? last;
    const listsItems = fieldsOf(node.selectionSet).some((each) => ['nodes', 'edges'].includes(each.name.value));
    const fail = (kind, message) => size.errors.push({ type: kind, message });
    if (asked === undefined && listsItems) {
      fail(
        'MISSING_PAGINATION_BOUNDARIES',
        `You must provide a \`first\` or \`last\` value to properly paginate the ${name} connection.`,
      );
    } else if (first !== undefined && last !== undefined) {
      fail(
        'INVALID_PAGINATION',
        `Passing both \`first\` and \`last\` to paginate the ${name} connection is not supported.`,
      );
    } else if (asked < 1 || asked > 100) {
      fail(
        'EXCESSIVE_PAGINATION',
        `Requesting ${asked} records on the ${name} connection exceeds the limit of 100 records.`,
      );
    }
    return asked ?? 0;
  }

  function visitFragment(fragment, parentType, times) {
    let one = fragmentSizes.get(fragment);
    if (!one) {
      const { nodes, fetches } = size;
      visit(fragment.selectionSet, schema.getType(fragment.typeCondition?.name.value) ?? parentType, 1);
      one = { nodes: size.nodes - nodes, fetches: size.fetches - fetches };
      Object.assign(size, { nodes, fetches });
      if (size.errors.length === 0 && !operation.variableDefinitions?.length) fragmentSizes.set(fragment, one);
    }
    size.nodes += times * one.nodes;
    size.fetches += times * one.fetches;
  }

  function visit(selectionSet, owner, times) {
    for (const node of selectionSet.selections) {
      if (node.kind !== 'Field') {
        visitFragment(fragmentOf(node), owner, times);
        continue;
      }
      if (!node.selectionSet || node.name.value.startsWith('__')) continue;
      const type = getNamedType(owner.getFields()[node.name.value].type);
      let each = 1;
      if (type.name.endsWith('Connection')) {
        each = pageSize(node);
        size.fetches += times;
        size.nodes += times * each;
      } else if (owner.name === 'Query' && node.name.value === 'nodes') {
        each = [argument(node, 'ids')].flat().length;
        if (each > 100)
          size.errors.push({ type: 'ARGUMENT_LIMIT', message: 'You may not provide more than 100 node ids.' });
      }
      visit(node.selectionSet, type, times * each);
    }
  }

  visit(operation.selectionSet, schema.getRootType(operation.operation), 1);
  if (size.nodes > nodeLimit) {
    const message = `This query requests up to ${size.nodes} possible nodes which exceeds the maximum limit of 500,000.`;
    size.errors.push({ type: 'MAX_NODE_LIMIT_EXCEEDED', message });
  }
  return { ...size, cost: Math.max(1, Math.round(size.fetches / 100)) };
}

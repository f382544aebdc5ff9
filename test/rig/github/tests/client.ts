import { githubForTest, sandboxForTest } from '../../for-test.ts';

/** A stand-in with one commit on `main`, and bare calls to it that hide nothing of the answer. */
export async function repositoryForTest(options = {}, files = { 'README.md': '# Shop\n' }) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { listen: false, unknownReads: 0, ...options });
  github.commit('main', files);

  const send = (method, url, body, token = github.tokens.actions) =>
    github.fetch(url, { method, headers: { authorization: `token ${token}` }, body: body && JSON.stringify(body) });
  const graphql = async (query, token?, variables?) =>
    (await send('POST', `${github.url.replace('/v3', '')}/graphql`, { query, variables }, token)).json();
  const inRepository = (fields, token?) => graphql(`{ repository(owner: "acme", name: "shop") { ${fields} } }`, token);

  return {
    sandbox,
    github,
    graphql,
    inRepository,
    async rest(route, body?, token?) {
      const [method, path] = route.split(' ');
      const response = await send(method, github.url + path.replace('~', '/repos/acme/shop'), body, token);
      const text = await response.text();
      const isJson = text && response.headers.get('content-type').includes('json');
      return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    },
    async readPull(number, fields, token?) {
      const { data, errors } = await inRepository(`pullRequest(number: ${number}) { ${fields} }`, token);
      if (errors) throw new Error(errors[0].message);
      return data.repository.pullRequest;
    },
    /** Returns the error's message, if there is one. */
    async mutate(name, input, token?) {
      const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
      const query = `mutation($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`;
      return (await graphql(query, token, { input })).errors?.[0].message;
    },
    /** Opens a chain of pull requests on `main`, one file each. */
    chain: (...heads: string[]) =>
      heads.map((head, at) => {
        const base = heads[at - 1] ?? 'main';
        github.commit(head, { [`${head}.txt`]: `${head}\n` }, { from: base });
        return github.open({ head, base });
      }),
  };
}

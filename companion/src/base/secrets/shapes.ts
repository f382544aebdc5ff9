// Secrets that are known by their shape: secretlint's recommended rules, and a few that it lacks or leaves off.

import { extname } from 'node:path';
import { GITHUB_TOKEN_SHAPE } from './names.ts';

interface ShapedSecret {
  value: string;
  /** Such as "an AWS access key". */
  kind: string;
}

export type ShapeFinder = (text: string, path?: string) => ShapedSecret[];

const MORE_SHAPES: [kind: string, shape: RegExp][] = [
  ['an AWS access key', /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b(?<!EXAMPLE)/g],
  ['a GitHub token', new RegExp(GITHUB_TOKEN_SHAPE, 'g')],
  ["a model provider's key", /\bsk-(?:ant|proj)-[\w-]{20,}/g],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{16,}/g],
  ['a Google key', /\bAIza[\w-]{35}/g],
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]{32,}?-----END [A-Z ]*PRIVATE KEY-----/g],
];

/** Tests, compose files and manuals are full of logins to servers that only exist on the developer's machine. */
const LOCAL_LOGIN = /:\/\/[^@\s]*@([\w-]+|127\.0\.0\.1|([\w.-]+\.)?(example(\.\w+)?|test|invalid|localhost))(?![\w.-])/;

/** A rule may run on past the end of a string, and a masked line of JSON must still parse. */
const upToQuote = ({ value, kind }: ShapedSecret) => ({ kind, value: value.replace(/\\*["'`].*/s, '') });

/**
 * The rules are run without secretlint's core, which only answers asynchronously and keeps a record of every call.
 * Masking has to answer at once, for each line of a session's output.
 */
export async function loadShapeFinder(): Promise<ShapeFinder> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  let reported: ShapedSecret[] = [];
  const scanners = rules
    // With this rule a comment would hide a secret, and a session can write a comment.
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => {
      const kind = `a secret (secretlint's ${rule.meta.id.replace(/.*-rule-/, '')} rule)`;
      const context = {
        createTranslator: () => (_id: string, data?: object) => data,
        report: ({ message = {} }) =>
          reported.push(...Object.values<string>(message).map((value) => ({ value, kind }))),
      };
      return rule.create(context as never, {});
    });

  return (text, path = '') => {
    reported = MORE_SHAPES.flatMap(([kind, shape]) => (text.match(shape) ?? []).map((value) => ({ value, kind })));
    for (const { file } of scanners) file?.({ content: text, filePath: path, ext: extname(path) } as never);
    // A rule's message also names things such as the kind of token, which are short or are not in the text.
    const secrets = reported.map(upToQuote).filter(({ value }) => value.length >= 16 && text.includes(value));
    const distinct = secrets.filter(({ value }, at) => secrets.findIndex((each) => each.value === value) === at);
    return distinct.filter(({ value }) => !LOCAL_LOGIN.test(value));
  };
}

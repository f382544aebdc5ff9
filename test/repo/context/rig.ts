import { contextFor } from '../../../companion/src/repo/context/context.ts';
import { repoWith } from '../rig.ts';

/** Source that has none of any task's words. */
export const filler = (name: string, functions = 3) =>
  Array.from(
    { length: functions },
    (_, index) => `export function ${name}Step${index}() {\n${'  tick();\n'.repeat(12)}}\n`,
  ).join('\n');

export const many = (count: number, file: (index: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => file(index)));

export const SHOP = {
  'package.json': '{ "name": "shop" }\n',
  'README.md': '# Shop\n\nA cart, a refresh token, an invoice and a coupon.\n',
  'src/auth/session.ts': `${filler('boot', 6)}\nexport function rotateRefreshToken(token) {\n  return issue(token.user);\n}\n\n${filler('halt', 6)}`,
  'src/auth/session.test.ts': "it('keeps a login', () => {});\n",
  'src/cart/total.ts': 'export function cartTotal(items, coupon) {\n  return sum(items) - coupon.discount;\n}\n',
  'src/billing/invoice.ts': 'export class Invoice {\n  render() {\n    return pdf(this.lines);\n  }\n}\n',
  ...many(20, (index) => [`src/parts/part${index}.ts`, filler(`part${index}`)]),
};

export async function contextRepo(files: Record<string, string | Buffer> = SHOP) {
  const repo = await repoWith(files, { isNew: true });
  const context = (task: string, request = {}) => contextFor(repo.checkout, { task, ...request });
  return {
    ...repo,
    context,
    paths: async (task: string, request = {}) => (await context(task, request)).files.map(({ path }) => path),
  };
}
